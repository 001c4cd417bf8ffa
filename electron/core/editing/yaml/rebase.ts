import type { EditValue, Operation } from '#shared/edits';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { pathOf } from './operations';
import { isMapReading, keysOf, nameOf, type Path, readAt, type Reading, same, toReading } from './reading';
import { SERVERS_KEY } from '#core/config/layout';

export function conflictAt(path: Path): TalariaError {
  const key = nameOf(path);
  return new TalariaError(
    'conflict',
    key ? say('editing:conflict', { key }) : say('editing:changedMeanwhile'),
  );
}

/** Only what a `set` changes from `base`, so that a form's untouched fields do not undo a hand edit. */
function narrowed(base: Reading, operation: Operation): Operation[] {
  if (operation.op !== 'set') return [operation];
  const { server, path, value } = operation;
  const before = readAt(base, pathOf(operation));
  if (same(before, toReading(value))) return [];
  if (typeof value !== 'object' || Array.isArray(value)) return [operation];
  if (before !== null && !isMapReading(before)) return [operation];
  const wanted = new Map<string, EditValue>(Object.entries(value));
  return [...new Set([...wanted.keys(), ...keysOf(before)])].flatMap((key): Operation[] => {
    const item = wanted.get(key);
    const at = { server, path: [...path, key] };
    return item === undefined ? [{ op: 'unset', ...at }] : narrowed(base, { op: 'set', ...at, value: item });
  });
}

function clashOf(base: Reading, current: Reading, operation: Operation): Path | undefined {
  const changed = (path: Path): boolean => !same(readAt(base, path), readAt(current, path));
  const entry = [SERVERS_KEY, operation.server];
  if (changed(entry) && readAt(current, entry) === null) return entry;
  const path = pathOf(operation);
  switch (operation.op) {
    case 'add':
    case 'remove':
      return changed(path) ? path : undefined;
    case 'rename':
      return changed([SERVERS_KEY, operation.to]) ? [SERVERS_KEY, operation.to] : undefined;
    case 'set':
    case 'unset': {
      const wanted = operation.op === 'set' ? toReading(operation.value) : null;
      return changed(path) && !same(readAt(current, path), wanted) ? path : undefined;
    }
    case 'add-item':
    case 'remove-item':
      // Items come and go independently, but a list that was dropped must not return with one item.
      return changed(path) && readAt(current, path) === null ? path : undefined;
  }
}

/** Operations made against `base`, for a file that now reads as `current`. Throws where the two overlap. */
export function rebase(base: Reading, current: Reading, operations: Operation[]): Operation[] {
  const touched: Path[] = [];
  return operations.flatMap((operation) => {
    const path = pathOf(operation);
    // After an earlier operation on the same key, `base` no longer tells what this one changes.
    const follows = touched.some((other) => other.every((key, depth) => (path[depth] ?? key) === key));
    touched.push(operation.op === 'rename' ? [SERVERS_KEY, operation.to] : path);
    const parts = follows ? [operation] : narrowed(base, operation);
    const clash = parts.map((part) => clashOf(base, current, part)).find(Boolean);
    if (clash) throw conflictAt(clash);
    return parts;
  });
}
