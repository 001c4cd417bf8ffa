import { ExternalLink, Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ConfigText, Saved } from '#shared/edits';
import type { Route } from '#shared/routes';
import { useSlice } from '../../stores/host';
import { useKept } from '../../stores/kept';
import { useT } from '../../stores/language';
import { useRoute } from '../../stores/navigation';
import { perform } from '../../stores/perform';
import { toast } from '../../stores/toasts';
import { useQuery } from '../../stores/use-query';
import { Badge } from '../../ui/badge';
import { ActionButton, Button, IconButton } from '../../ui/button';
import { Page } from '../../ui/page';
import { useShortcut } from '../../ui/shortcut';
import { Loaded } from '../../ui/states';
import { Tabs } from '../../ui/tabs';
import { MoveSecretsButton } from '../move-secrets/move-secrets';
import { offerUndo, undoChange } from '../switches/undo';
import { SaveDialog } from './save-dialog';
import { TEXT_DRAFTS } from './text-draft';
import { TextPane } from './text-pane';
import { Versions } from './versions';

const NO_TARGET = {};

export function ConfigPage(): ReactNode {
  const t = useT();
  const { path, version } = useSlice('config');
  const file = useQuery('config.readText', {}, `${path} ${version}`);
  const versions = useQuery('config.versions', {}, `${path} ${version}`);
  const [draft, setDraft] = useKept(TEXT_DRAFTS, { part: path });
  const route = useRoute();
  // What is open belongs to the route, so that a jump to a line always ends in the editor.
  const [opened, setOpened] = useState<{ at: Route; view: 'text' | 'versions' | 'review' }>();
  const view = opened?.at === route ? opened.view : 'text';
  const open = (next: typeof view): void => setOpened({ at: route, view: next });
  // After a save, this is shown until the file has been read again, so that the old text never flashes back.
  const [written, setWritten] = useState<{ over: ConfigText; file: ConfigText }>();
  useShortcut('s', () => draft && open('review'));

  const discard = (): void => {
    setDraft(null);
    toast({
      text: 'configPage:discarded',
      action: { label: 'common:undo', run: () => setDraft(draft) },
    });
  };
  const onSaved = (saved: Saved, over: ConfigText, text: string): void => {
    setWritten({ over, file: { text, version: saved.version } });
    offerUndo(saved, { text: 'configPage:saved' });
    setDraft(null);
    open('text');
  };
  const list = versions.state === 'ready' ? versions.data : [];
  const actions = draft ? (
    <>
      <Button variant="ghost" onClick={discard}>
        {t('configPage:discard')}
      </Button>
      <Button variant="primary" onClick={() => open('review')}>
        {t('configPage:save')}
      </Button>
    </>
  ) : (
    <>
      <MoveSecretsButton />
      <IconButton
        icon={ExternalLink}
        label={t('configPage:openOutside')}
        onClick={() => void perform('desktop.openConfig', {})}
      />
      <ActionButton
        icon={Undo2}
        disabled={!list.some(({ undoable }) => undoable)}
        action={() => undoChange()}
      >
        {t('configPage:undoLast')}
      </ActionButton>
    </>
  );
  const summary = draft && <Badge tone="accent">{t('configPage:unsaved')}</Badge>;

  return (
    <Page title={t('configPage:title')} summary={summary} actions={actions}>
      <Tabs
        label={t('configPage:title')}
        value={view === 'versions' ? view : 'text'}
        onChange={open}
        options={[
          { value: 'text', label: t('configPage:tab.text') },
          { value: 'versions', label: t('configPage:tab.versions'), count: list.length },
        ]}
      >
        <Loaded query={file}>
          {(current) =>
            view === 'versions' ? (
              <Loaded query={versions}>{(all) => <Versions versions={all} file={current} />}</Loaded>
            ) : (
              <>
                <TextPane
                  file={written?.over === current ? written.file : current}
                  target={route.page === 'config' ? route : NO_TARGET}
                />
                {view === 'review' && draft && (
                  <SaveDialog
                    draft={draft}
                    file={current}
                    onSaved={(saved, text) => onSaved(saved, current, text)}
                    onClose={() => open('text')}
                  />
                )}
              </>
            )
          }
        </Loaded>
      </Tabs>
    </Page>
  );
}
