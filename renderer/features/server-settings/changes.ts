import type { ConfigKey } from '#shared/config-keys';
import type { EditValue, Operation } from '#shared/edits';
import { partsOf, WHOLE, type FieldValue } from './values';

/** `from` is what the field showed when the user began to change it. */
export interface FieldChange {
  from: FieldValue;
  to: FieldValue;
}

export const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

interface PartChange {
  name: string;
  from?: EditValue;
  to?: EditValue;
}

function changedParts(key: ConfigKey, change: FieldChange): PartChange[] {
  const [from, to] = [partsOf(key, change.from), partsOf(key, change.to)];
  return [...new Set([...from.keys(), ...to.keys()])]
    .map((name) => ({ name, from: from.get(name), to: to.get(name) }))
    .filter((part) => !same(part.from, part.to));
}

/** Only what the user changed, so that a hand edit of anything else survives. */
export function operationsOf(server: string, key: ConfigKey, change: FieldChange): Operation[] {
  return changedParts(key, change).map(({ name, to }) => {
    const at = { server, path: name === WHOLE ? key.split('.') : [key, name] };
    return to === undefined ? { op: 'unset', ...at } : { op: 'set', ...at, value: to };
  });
}

/** The parts that the user changed and that the file, which now says `current`, changed to something else. */
export function clashesOf(
  key: ConfigKey,
  change: FieldChange,
  current: FieldValue,
): { name: string; theirs?: EditValue }[] {
  const now = partsOf(key, current);
  return changedParts(key, change)
    .filter(({ name, from, to }) => !same(now.get(name), from) && !same(now.get(name), to))
    .map(({ name }) => ({ name, theirs: now.get(name) }));
}

/** The same change as if it had begun at `current`. Where the two clash, `winner` decides. */
export function settle(
  key: ConfigKey,
  change: FieldChange,
  current: FieldValue,
  winner: 'mine' | 'theirs',
): FieldChange {
  if (current.shape !== 'pairs' || change.to.shape !== 'pairs')
    return { from: current, to: winner === 'mine' ? change.to : current };
  const lost = winner === 'theirs' ? clashesOf(key, change, current).map(({ name }) => name) : [];
  const merged = new Map(current.pairs.map(({ name, value }) => [name, value]));
  for (const { name, to } of changedParts(key, change)) {
    if (lost.includes(name)) continue;
    if (typeof to === 'string') merged.set(name, to);
    else merged.delete(name);
  }
  return {
    from: current,
    to: { shape: 'pairs', pairs: [...merged].map(([name, value]) => ({ name, value })) },
  };
}
