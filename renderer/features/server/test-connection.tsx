import { Stethoscope } from 'lucide-react';
import type { ReactNode } from 'react';
import { serverTitle } from '#shared/server-id';
import { useT } from '../../stores/language';
import { useAction } from '../../stores/use-action';
import { Button } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { Text } from '../../ui/layout';
import { useFolderFor } from '../projects/project-chooser';
import { TestResult, type TestStatus } from './test-result';

interface TestButtonProps {
  name: string;
  about: string;
  test: { status: TestStatus; reset: () => void };
  onStart: () => void;
  /** The dialog's main button, once the test has ended. */
  next?: ReactNode;
}

/** The button that starts a trial connection, and the dialog that follows it. */
export function TestButton({ name, about, test, onStart, next }: TestButtonProps): ReactNode {
  const t = useT();
  const { status, reset } = test;
  const running = status.state === 'running';
  const footer = (
    <>
      {!running && <Button onClick={onStart}>{t('server:test.again')}</Button>}
      <Button variant={running || next ? 'default' : 'primary'} onClick={reset}>
        {t(running ? 'common:cancel' : 'common:done')}
      </Button>
      {next}
    </>
  );
  return (
    <>
      <Button icon={Stethoscope} onClick={onStart}>
        {t('server:test.action')}
      </Button>
      {status.state !== 'idle' && (
        <Dialog title={t('server:test.title', { name: serverTitle(name) })} footer={footer} onClose={reset}>
          <Text tone="neutral">{about}</Text>
          <TestResult status={status} />
        </Dialog>
      )}
    </>
  );
}

/** Tries a server as it is saved. */
export function TestConnection({ name }: { name: string }): ReactNode {
  const t = useT();
  const test = useAction('servers.test');
  const folder = useFolderFor(name);
  return (
    <TestButton
      name={name}
      about={t('server:test.about')}
      test={test}
      onStart={() => void test.run({ name, folder })}
    />
  );
}
