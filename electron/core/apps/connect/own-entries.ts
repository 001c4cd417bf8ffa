import { isMapReading, keysOf, readAt, toReading, type Reading } from '#core/editing/yaml/reading';
import type { EditEntry } from '#shared/edits';
import { ENDPOINT_KEYS } from '../import/entry-shapes';
import type { AppDocument } from './app-document';
import type { KeyChange } from './formats/format';
import type { ConnectionRecord, EntryRoute } from './records';

export const BRIDGE_ENTRY = 'talaria';

const BEARER = /^Bearer (talaria_\S+)$/;

export function textsIn(reading: Reading): string[] {
  if (typeof reading === 'string') return [reading];
  return Array.isArray(reading) || isMapReading(reading) ? [...reading.values()].flatMap(textsIn) : [];
}

export function tokensIn(reading: Reading): string[] {
  return textsIn(reading).flatMap((text) => BEARER.exec(text)?.[1] ?? []);
}

export function runsBridge({ app }: AppDocument, entry: Reading): boolean {
  return `${textsIn(entry).join('\0')}\0`.includes(`\0stdio\0--agent\0${app.id}\0`);
}

/** Whether the entry leads to Talaria, with a token or as the agent that Connect made for this app. */
export function isOwnEntry(document: AppDocument, entry: Reading): boolean {
  return tokensIn(entry).length > 0 || runsBridge(document, entry);
}

/** An entry of this name that the user pasted in, with a token or for another agent, is not Connect's. */
export function hasBridgeEntry(document: AppDocument): boolean {
  return runsBridge(document, document.entry(BRIDGE_ENTRY));
}

/** The entries that were moved, and that the user has not removed or pointed elsewhere since. */
export function movedEntries(record: ConnectionRecord | undefined, document: AppDocument): EntryRoute[] {
  return record?.moved.filter(([name]) => isOwnEntry(document, document.entry(name))) ?? [];
}

/** Points the entry `name` at `endpoint`. The app's own rules in an existing entry stay. */
export function pointEntry(document: AppDocument, name: string, endpoint: EditEntry): KeyChange[] {
  const old = document.entry(name);
  if (!isMapReading(old))
    return [{ path: [name], value: toReading({ ...endpoint, ...document.app.shape.fresh?.(name) }) }];
  const wanted = toReading(endpoint);
  // New keys first, so that the entry is never empty on the way.
  return keysOf(wanted, old)
    .filter((key) => ENDPOINT_KEYS.has(key))
    .map((key) => ({ path: [name, key], value: readAt(wanted, [key]) }));
}
