import { useState, type ReactNode } from 'react';
import type { ConfigText, Saved } from '#shared/edits';
import { TalariaError } from '#shared/errors';
import type { Message } from '#shared/message';
import { client } from '../../stores/client';
import { sentenceOf, useT } from '../../stores/language';
import { useQuery } from '../../stores/use-query';
import { ActionButton, Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Dialog } from '../../ui/dialog';
import { Diff } from '../../ui/diff';
import { useShortcut } from '../../ui/shortcut';
import { Loading } from '../../ui/states';
import { LineButton } from './line-button';
import { editable, type TextDraft } from './text-draft';

interface SaveDialogProps {
  draft: TextDraft;
  /** The file as it is now. */
  file: ConfigText;
  onSaved: (saved: Saved, text: string) => void;
  onClose: () => void;
}

/** Shows what saving would do to the file as it is now, and saves. */
export function SaveDialog({ draft: { base, text }, file, onSaved, onClose }: SaveDialogProps): ReactNode {
  const t = useT();
  const preview = useQuery('config.previewText', { base: base.version, text }, file.version);
  const [failure, setFailure] = useState<Message | null>(null);
  const answer = preview.state === 'ready' ? preview.data : undefined;
  const isConflict =
    preview.state === 'failed' && preview.error instanceof TalariaError && preview.error.code === 'conflict';

  const save = async ({ version }: ConfigText): Promise<void> => {
    try {
      const outcome = await client.call('config.saveText', { base: version, text });
      if (outcome.kind === 'saved') onSaved(outcome, answer?.kind === 'preview' ? answer.after : text);
      else setFailure(outcome.reason);
    } catch (error) {
      setFailure(sentenceOf(error));
    }
  };
  useShortcut('s', () => answer?.kind === 'preview' && void save(base));

  const footer = (
    <>
      <Button onClick={onClose}>{t('configPage:keepEditing')}</Button>
      {answer?.kind === 'preview' && (
        <ActionButton autoFocus variant="primary" action={() => save(base)}>
          {t('common:save')}
        </ActionButton>
      )}
      {isConflict && (
        <ActionButton variant="danger" action={() => save(file)}>
          {t('configPage:overwrite')}
        </ActionButton>
      )}
    </>
  );
  return (
    <Dialog wide title={t('configPage:review')} footer={footer} onClose={onClose}>
      {failure && <Callout tone="danger">{t(failure)}</Callout>}
      {preview.state === 'loading' && <Loading />}
      {preview.state === 'failed' && !isConflict && (
        <Callout tone="danger">{t(sentenceOf(preview.error))}</Callout>
      )}
      {isConflict && (
        <>
          <Callout tone="danger" title={t('configPage:conflict.title')}>
            {t('configPage:conflict.text')}
          </Callout>
          <Diff label={t('configPage:changes')} before={editable(file.text)} after={text} />
        </>
      )}
      {answer?.kind === 'preview' && (
        <Diff label={t('configPage:changes')} before={answer.before} after={answer.after} />
      )}
      {answer?.kind === 'refused' && (
        <Callout
          tone="danger"
          title={t('configPage:refused')}
          actions={<LineButton line={answer.problems[0]?.line ?? 1} />}
        >
          {t(answer.problems[0] ?? answer.reason)}
        </Callout>
      )}
    </Dialog>
  );
}
