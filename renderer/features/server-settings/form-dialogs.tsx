import { Stethoscope } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Edit } from '#shared/edits';
import type { AttemptStep } from '#shared/server';
import { sentenceOf, useT } from '../../stores/language';
import { useAction } from '../../stores/use-action';
import { useQuery } from '../../stores/use-query';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Dialog } from '../../ui/dialog';
import { Diff } from '../../ui/diff';
import { Text } from '../../ui/layout';
import { Loaded } from '../../ui/states';
import { TestOutcome, TestProgress } from '../server/test-connection';

interface EditProps {
  edit: Edit;
  onSave: () => void;
}

/** Tries the server as the form describes it. */
export function TestDraft({ server, edit, onSave }: EditProps & { server: string }): ReactNode {
  const t = useT();
  const { status, run, reset } = useAction('config.test');
  const [begun, setBegun] = useState<AttemptStep[]>([]);
  const start = (): void => {
    setBegun([]);
    void run({ ...edit, server }, (step) => setBegun((steps) => [...new Set([...steps, step])]));
  };
  const result = status.state === 'done' ? status.result : undefined;
  const save = (): void => {
    reset();
    onSave();
  };
  const footer = (
    <>
      <Button onClick={reset}>{t(status.state === 'running' ? 'common:cancel' : 'common:done')}</Button>
      {result?.kind === 'tested' && edit.operations.length > 0 && (
        <Button variant={result.report.failure ? 'default' : 'primary'} onClick={save}>
          {t(result.report.failure ? 'serverSettings:saveAnyway' : 'common:save')}
        </Button>
      )}
    </>
  );
  return (
    <>
      <Button icon={Stethoscope} onClick={start}>
        {t('server:test.action')}
      </Button>
      {status.state !== 'idle' && (
        <Dialog title={t('server:test.title', { name: server })} footer={footer} onClose={reset}>
          <Text tone="neutral">{t('serverSettings:testAbout')}</Text>
          {status.state === 'running' && <TestProgress steps={begun} />}
          {status.state === 'failed' && <Callout tone="danger">{t(sentenceOf(status.error))}</Callout>}
          {result?.kind === 'tested' && <TestOutcome report={result.report} />}
          {result?.kind === 'refused' && (
            <Callout tone="danger">{t(result.problems[0] ?? result.reason)}</Callout>
          )}
        </Dialog>
      )}
    </>
  );
}

export function ReviewDialog({ edit, onSave, onClose }: EditProps & { onClose: () => void }): ReactNode {
  const t = useT();
  const preview = useQuery('config.preview', edit);
  const footer = (
    <>
      <Button onClick={onClose}>{t('configPage:keepEditing')}</Button>
      <Button variant="primary" onClick={onSave}>
        {t('common:save')}
      </Button>
    </>
  );
  return (
    <Dialog wide title={t('configPage:review')} footer={footer} onClose={onClose}>
      <Loaded query={preview}>
        {(answer) =>
          answer.kind === 'preview' ? (
            <Diff label={t('configPage:changes')} before={answer.before} after={answer.after} />
          ) : (
            <Callout tone="danger">{t(answer.problems[0] ?? answer.reason)}</Callout>
          )
        }
      </Loaded>
    </Dialog>
  );
}
