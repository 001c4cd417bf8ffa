import { Import } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ImportPreview } from '#shared/import';
import { client } from '../../stores/client';
import { useT } from '../../stores/language';
import { toast } from '../../stores/toasts';
import { ActionButton, Button } from '../../ui/button';
import { Disclosure } from '../../ui/disclosure';
import { Text } from '../../ui/layout';
import { announceAdded } from '../add-server/announce-added';
import { editOf, isNew, NO_CHOICES } from '../add-server/choices';
import { openImport } from '../add-server/dialogs';
import { ImportNotes, notesOf } from '../add-server/import-notes';
import { WayToStart } from './way';

/** The servers that the user's other apps already run, with one button to take them all. */
export function FoundServers({ preview, primary }: { preview: ImportPreview; primary: boolean }): ReactNode {
  const t = useT();
  const drafts = preview.drafts.filter(isNew);
  const count = drafts.length;
  const paths = new Set(drafts.flatMap(({ origins }) => origins.map(({ path }) => path)));
  const apps = new Set(preview.sources.filter(({ path }) => paths.has(path)).map(({ name }) => name));
  const notes = notesOf(preview).length;

  async function importAll(): Promise<void> {
    // Only the user can say what belongs in a placeholder.
    if (drafts.some(({ blanks }) => blanks.some(({ text }) => text !== ''))) {
      openImport();
      return;
    }
    const edit = editOf(drafts, NO_CHOICES);
    const outcome = await client.call('config.submit', edit);
    if (outcome.kind === 'saved') {
      announceAdded(edit.operations, outcome);
      return;
    }
    toast({ text: outcome.reason, tone: 'danger' });
    openImport();
  }

  return (
    <WayToStart
      icon={Import}
      title={t('firstRun:found.title', { count, apps: [...apps].join(', ') })}
      action={
        <>
          <Button onClick={openImport}>{t('firstRun:found.review')}</Button>
          <ActionButton variant={primary ? 'primary' : 'default'} action={importAll}>
            {t('firstRun:found.action', { count })}
          </ActionButton>
        </>
      }
    >
      <Text truncate>{drafts.map(({ name }) => name).join(', ')}</Text>
      {drafts.some(({ secrets }) => secrets.length > 0) && (
        <Text small>{t(`firstRun:found.${preview.place}`)}</Text>
      )}
      {preview.hermesStartsToo && <Text small>{t('addServer:hermesStartsToo', { count })}</Text>}
      {notes > 0 && (
        <Disclosure label={t('firstRun:found.notes', { count: notes })}>
          <ImportNotes preview={preview} />
        </Disclosure>
      )}
    </WayToStart>
  );
}
