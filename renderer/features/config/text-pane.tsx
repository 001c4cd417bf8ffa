import { useCallback, useState, type ReactNode } from 'react';
import type { ConfigText } from '#shared/edits';
import { client } from '../../stores/client';
import { useSlice } from '../../stores/host';
import { useKept } from '../../stores/kept';
import { useT } from '../../stores/language';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Dialog } from '../../ui/dialog';
import { Diff } from '../../ui/diff';
import { onDemand } from '../../ui/on-demand';
import { ProblemsPane } from './problems-pane';
import { editable, TEXT_DRAFTS } from './text-draft';
import { useCheck } from './use-check';

const YamlEditor = onDemand(async () => (await import('./yaml-editor')).YamlEditor);

/** The editor. It follows the file while it shows the same text, and is never changed under the user's hands. */
export function TextPane({ file, target }: { file: ConfigText; target: { line?: number } }): ReactNode {
  const { path, problems: savedProblems } = useSlice('config');
  const [draft, setDraft] = useKept(TEXT_DRAFTS, { part: path });
  const typed = draft?.text;
  const checked = useCheck(
    useCallback(
      async (signal: AbortSignal) =>
        typed === undefined ? undefined : client.call('config.checkText', { text: typed }, { signal }),
      [typed],
    ),
  );
  const problems = (draft && checked) ?? savedProblems;
  return (
    <>
      {draft && draft.base.version !== file.version && (
        <ChangedOutside before={draft.base.text} after={file.text} />
      )}
      <YamlEditor
        key={path}
        text={typed ?? editable(file.text)}
        problems={problems}
        target={target}
        onChange={(text) =>
          setDraft(text === editable(file.text) ? null : { base: draft?.base ?? file, text })
        }
      />
      <ProblemsPane problems={problems} />
    </>
  );
}

function ChangedOutside(texts: { before: string; after: string }): ReactNode {
  const t = useT();
  const [comparing, setComparing] = useState(false);
  const compare = (
    <Button small onClick={() => setComparing(true)}>
      {t('configPage:outside.show')}
    </Button>
  );
  return (
    <>
      <Callout banner tone="warning" actions={compare}>
        {t('configPage:outside.notice')}
      </Callout>
      {comparing && (
        <Dialog wide title={t('configPage:outside.title')} onClose={() => setComparing(false)}>
          <Diff label={t('configPage:changes')} {...texts} />
        </Dialog>
      )}
    </>
  );
}
