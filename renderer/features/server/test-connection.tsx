import { Stethoscope } from 'lucide-react';
import { useEffect, useEffectEvent, type ReactNode } from 'react';
import { serverTitle } from '#shared/server-id';
import { useServer } from '../../stores/host';
import { useT } from '../../stores/language';
import { useAction } from '../../stores/use-action';
import { Button } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { Text } from '../../ui/layout';
import { ProjectChooser, useChosenProject, useFolderFor } from '../projects/project-chooser';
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
  const server = useServer(name);
  // An unsaved edit may need a project although the saved entry does not.
  const takesProject = server?.project === null && (server.scope !== 'machine' || status.state === 'failed');
  // A result must not stand beside a project that it is not about.
  const { folder } = useChosenProject();
  const testAgain = useEffectEvent(() => {
    if (status.state !== 'idle') onStart();
  });
  useEffect(() => testAgain(), [folder]);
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
          {takesProject && <ProjectChooser />}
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
