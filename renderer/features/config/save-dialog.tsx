import { useState, type ReactNode } from 'react';
import type { ConfigText, Saved, TextEdit } from '#shared/edits';
import { TalariaError } from '#shared/errors';
import type { Message } from '#shared/message';
import { client } from '../../stores/client';
import { sentenceOf, useT } from '../../stores/language';
import { useQuery, type Query } from '../../stores/use-query';
import { ActionButton, Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Dialog } from '../../ui/dialog';
import { Diff } from '../../ui/diff';
import { Row } from '../../ui/layout';
import { useShortcut } from '../../ui/shortcut';
import { Loading } from '../../ui/states';
import { Segmented } from '../../ui/tabs';
import { LineButton } from './line-button';
import { editable, type TextDraft } from './text-draft';

const WINNERS = ['mine', 'file'] as const;

interface SaveDialogProps {
  draft: TextDraft;
  /** The file as it is now. */
  file: ConfigText;
  onSaved: (saved: Saved, text: string) => void;
  onClose: () => void;
}

const isConflict = (preview: Query<unknown>): boolean =>
  preview.state === 'failed' && preview.error instanceof TalariaError && preview.error.code === 'conflict';

/** Shows what saving would do to the file as it is now, and saves. */
export function SaveDialog({ draft: { base, text }, file, onSaved, onClose }: SaveDialogProps): ReactNode {
  const t = useT();
  const typed = { base: base.version, text };
  const [winner, setWinner] = useState<TextEdit['winner']>();
  const preview = useQuery('config.previewText', { ...typed, winner }, file.version);
  if (!winner && isConflict(preview)) setWinner('mine');
  const [failure, setFailure] = useState<Message | null>(null);
  const answer = preview.state === 'ready' ? preview.data : undefined;
  const merged = answer?.kind === 'preview' ? answer : undefined;
  const cannotMerge = winner !== undefined && isConflict(preview);

  const save = async (edit: TextEdit, shown: string): Promise<void> => {
    try {
      const outcome = await client.call('config.saveText', edit);
      if (outcome.kind === 'saved') onSaved(outcome, shown);
      else setFailure(outcome.reason);
    } catch (error) {
      setFailure(sentenceOf(error));
    }
  };
  // A choice settles the clashes that were shown, and none that comes after.
  const saveMerged = async (): Promise<void> => {
    if (merged && !winner) await save(typed, merged.after);
    else if (merged?.before === file.text)
      await save({ base: file.version, text: merged.after }, merged.after);
  };
  useShortcut('s', () => !winner && void saveMerged());

  const footer = (
    <>
      <Button onClick={onClose}>{t('configPage:keepEditing')}</Button>
      {merged && (
        <ActionButton autoFocus={!winner} variant="primary" action={saveMerged}>
          {t('common:save')}
        </ActionButton>
      )}
      {cannotMerge && (
        <ActionButton variant="danger" action={() => save({ base: file.version, text }, text)}>
          {t('configPage:overwrite')}
        </ActionButton>
      )}
    </>
  );
  return (
    <Dialog wide title={t('configPage:review')} footer={footer} onClose={onClose}>
      {failure && <Callout tone="danger">{t(failure)}</Callout>}
      {winner && (
        <>
          <Callout tone={cannotMerge ? 'danger' : 'warning'} title={t('configPage:conflict.title')}>
            {t(cannotMerge ? 'configPage:conflict.text' : 'configPage:conflict.choose')}
          </Callout>
          <Row>
            <Segmented
              label={t('configPage:conflict.winner')}
              options={WINNERS.map((value) => ({ value, label: t(`configPage:conflict.${value}`) }))}
              value={winner}
              onChange={setWinner}
            />
          </Row>
        </>
      )}
      {preview.state === 'loading' && <Loading />}
      {preview.state === 'failed' && !isConflict(preview) && (
        <Callout tone="danger">{t(sentenceOf(preview.error))}</Callout>
      )}
      {cannotMerge && <Diff label={t('configPage:changes')} before={editable(file.text)} after={text} />}
      {merged && <Diff label={t('configPage:changes')} before={merged.before} after={merged.after} />}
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
