import type { ReactNode } from 'react';
import type { Edit } from '#shared/edits';
import { useT } from '../../stores/language';
import { useAction } from '../../stores/use-action';
import { useQuery } from '../../stores/use-query';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Dialog } from '../../ui/dialog';
import { Diff } from '../../ui/diff';
import { Loaded } from '../../ui/states';
import { useChosenProject } from '../projects/project-chooser';
import { TestButton } from '../server/test-connection';

interface EditProps {
  edit: Edit;
  onSave: () => void;
}

/** Tries the server as the form describes it. */
export function TestDraft({ server, edit, onSave }: EditProps & { server: string }): ReactNode {
  const t = useT();
  const test = useAction('config.test');
  const { folder } = useChosenProject();
  const result = test.status.state === 'done' ? test.status.result : undefined;
  const save = (): void => {
    test.reset();
    onSave();
  };
  const next = result?.kind === 'tested' && edit.operations.length > 0 && (
    <Button variant={result.report.failure ? 'default' : 'primary'} onClick={save}>
      {t(result.report.failure ? 'serverSettings:saveAnyway' : 'common:save')}
    </Button>
  );
  return (
    <TestButton
      name={server}
      about={t('serverSettings:testAbout')}
      test={test}
      onStart={() => void test.run({ ...edit, server, folder })}
      next={next}
    />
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
