import { KEY_NAMES, type ConfigKey } from '#shared/config-keys';
import type { EntryView } from '#shared/edits';
import { serverTitle } from '#shared/server-id';
import { Kept, type KeptKey } from '../../stores/kept';
import { same, type FieldChange } from './changes';
import { specOf, unsetValue, valueIn, type FieldValue } from './values';

export type EntrySide = 'local' | 'remote';

/** One server's form. */
export interface EntryDraft {
  /** The latest reading of the entry. Fields that the user has not touched follow it. */
  view: EntryView;
  changes: ReadonlyMap<ConfigKey, FieldChange>;
  /** Set once the user turns a local server into a remote one, or the other way round. */
  side?: EntrySide;
}

/** By the server, and the path of its file. */
export const DRAFTS = new Kept<EntryDraft | undefined>(undefined, (draft, { server = '' }) =>
  draft?.changes.size ? (t) => t('serverSettings:unsavedName', { name: serverTitle(server) }) : undefined,
);

export function updateDraft(id: KeptKey, update: (draft: EntryDraft) => EntryDraft): void {
  const draft = DRAFTS.get(id);
  if (draft) DRAFTS.set(update(draft), id);
}

export function receiveEntry(id: KeptKey, view: EntryView): void {
  DRAFTS.set({ changes: new Map(), ...DRAFTS.get(id), view }, id);
}

export function shownValue({ view, changes }: EntryDraft, key: ConfigKey): FieldValue {
  return changes.get(key)?.to ?? valueIn(view, key);
}

export function withChange(draft: EntryDraft, key: ConfigKey, change: FieldChange): EntryDraft {
  const changes = new Map(draft.changes).set(key, change);
  if (same(change.from, change.to)) changes.delete(key);
  return { ...draft, changes };
}

export function withValue(draft: EntryDraft, key: ConfigKey, to: FieldValue): EntryDraft {
  return withChange(draft, key, { from: draft.changes.get(key)?.from ?? valueIn(draft.view, key), to });
}

const savedSide = ({ view }: EntryDraft): EntrySide => (view.written.url ? 'remote' : 'local');

export const sideOf = (draft: EntryDraft): EntrySide => draft.side ?? savedSide(draft);

/** Clears the keys of the side that is left. Coming back restores what the file has. */
export function withSide(draft: EntryDraft, side: EntrySide): EntryDraft {
  const isBack = side === savedSide(draft);
  return KEY_NAMES.filter((key) => key === 'transport' || specOf(key).only).reduce<EntryDraft>(
    (next, key) =>
      withValue(next, key, isBack || specOf(key).only === side ? valueIn(draft.view, key) : unsetValue(key)),
    { ...draft, side: isBack ? undefined : side },
  );
}
