import { KEY_NAMES, type ConfigKey } from '#shared/config-keys';
import type { EntryView } from '#shared/edits';
import { serverTitle } from '#shared/server-id';
import { Kept, type Place } from '../../stores/kept';
import { same, type Change } from './changes';
import { specOf, unsetValue, valueIn, type Value } from './values';

export type Side = 'local' | 'remote';

/** One server's form. */
export interface Draft {
  /** The latest reading of the entry. Fields that the user has not touched follow it. */
  view: EntryView;
  changes: ReadonlyMap<ConfigKey, Change>;
  /** Set once the user turns a local server into a remote one, or the other way round. */
  side?: Side;
}

/** By the server, and the path of its file. */
export const DRAFTS = new Kept<Draft | undefined>(undefined, (draft, { server = '' }) =>
  draft?.changes.size ? (t) => t('serverSettings:unsavedName', { name: serverTitle(server) }) : undefined,
);

export function updateDraft(id: Place, update: (draft: Draft) => Draft): void {
  const draft = DRAFTS.get(id);
  if (draft) DRAFTS.set(update(draft), id);
}

export function receiveEntry(id: Place, view: EntryView): void {
  DRAFTS.set({ changes: new Map(), ...DRAFTS.get(id), view }, id);
}

export function shownValue({ view, changes }: Draft, key: ConfigKey): Value {
  return changes.get(key)?.to ?? valueIn(view, key);
}

export function withChange(draft: Draft, key: ConfigKey, change: Change): Draft {
  const changes = new Map(draft.changes).set(key, change);
  if (same(change.from, change.to)) changes.delete(key);
  return { ...draft, changes };
}

export function withValue(draft: Draft, key: ConfigKey, to: Value): Draft {
  return withChange(draft, key, { from: draft.changes.get(key)?.from ?? valueIn(draft.view, key), to });
}

const savedSide = ({ view }: Draft): Side => (view.written.url ? 'remote' : 'local');

export const sideOf = (draft: Draft): Side => draft.side ?? savedSide(draft);

/** Clears the keys of the side that is left. Coming back restores what the file has. */
export function withSide(draft: Draft, side: Side): Draft {
  const isBack = side === savedSide(draft);
  return KEY_NAMES.filter((key) => key === 'transport' || specOf(key).only).reduce<Draft>(
    (next, key) =>
      withValue(next, key, isBack || specOf(key).only === side ? valueIn(draft.view, key) : unsetValue(key)),
    { ...draft, side: isBack ? undefined : side },
  );
}
