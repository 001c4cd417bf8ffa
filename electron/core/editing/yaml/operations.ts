import { isConfigKey, isKeyGroup } from '#shared/config-keys';
import type { Operation } from '#shared/edits';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import {
  isMapReading,
  Literal,
  nameOf,
  type Path,
  readAt,
  type Reading,
  replacedAt,
  same,
  textOf,
  toReading,
} from './reading';
import { SERVERS_KEY } from '#core/config/layout';

/** What an operation comes down to. Setting `null` removes the key. */
export type YamlChange =
  | { kind: 'set'; path: Path; value: Reading }
  | { kind: 'rename'; path: Path; to: string }
  | { kind: 'append'; path: Path; pairs: [string, Reading][] };

export function pathOf(operation: Operation): Path {
  return [SERVERS_KEY, operation.server, ...('path' in operation ? operation.path : [])];
}

function itemsAt(root: Reading, path: Path): Reading[] {
  const current = readAt(root, path);
  if (current === null || Array.isArray(current)) return current ?? [];
  // A filter may be one name, but `args` as one string is a whole command line.
  if (isMapReading(current) || path.at(-1) === 'args') {
    throw new TalariaError('invalid', say('editing:notAList', { key: nameOf(path) }));
  }
  return [current];
}

/** Keeps a renamed server in the top-level toolset lists that named it. */
function renameInToolsets(root: Reading, from: string, to: string): YamlChange[] {
  return ['enabled', 'disabled'].flatMap((list): YamlChange[] => {
    const path = ['tools', list];
    const names = [readAt(root, path)].flat();
    if (!names.some((name) => same(name, from) || same(name, `mcp-${from}`))) return [];
    const value = names.map((name) => (same(name, `mcp-${from}`) ? `mcp-${to}` : name));
    // A plain name may be one of Hermes's own toolsets as well, so it stays.
    return [{ kind: 'set', path, value: value.includes(`mcp-${to}`) ? value : [...value, `mcp-${to}`] }];
  });
}

/** To Talaria an empty text is no value. Hermes takes `url: ''` for a remote server, and `ssl_verify: ''` for `false`. */
function withoutBlanks(value: Reading, path: Path): Reading {
  const key = path.join('.');
  if (typeof value === 'string') return isConfigKey(key) && value.trim() === '' ? null : value;
  if (!isMapReading(value) || (key !== '' && !isKeyGroup(key))) return value;
  const kept = [...value].map(([name, inner]) => [name, withoutBlanks(inner, [...path, name])] as const);
  return new Map(kept.filter(([, inner]) => inner !== null));
}

function requireFree(root: Reading, server: string): void {
  if (readAt(root, [SERVERS_KEY, server]) !== null) {
    throw new TalariaError('invalid', say('editing:serverExists', { server }));
  }
}

/**
 * `sandbox: true` is a block with no rules. So it can take a list, and a block that loses its last one becomes `true`
 * where any other would be removed, which would leave the server unconfined.
 */
function keepingSandbox(root: Reading, server: string, change: YamlChange): YamlChange {
  const path = [SERVERS_KEY, server, 'sandbox'];
  const isConcerned = change.path.every((step, depth) => step === (path[depth] ?? step));
  if (change.kind !== 'set' || !isConcerned) return change;
  const rules = readAt(replacedAt(root, change.path, change.value), path);
  if (!isMapReading(rules)) return change;
  const isEmpty = same(rules, null);
  const value = isEmpty ? toReading(true) : rules;
  if (change.path.length < path.length)
    return { ...change, value: replacedAt(change.value, path.slice(change.path.length), value) };
  return isEmpty || !isMapReading(readAt(root, path)) ? { kind: 'set', path, value } : change;
}

/** The changes that `operation` asks of a file that reads as `root`. */
export function changesFor(root: Reading, operation: Operation): YamlChange[] {
  return plainChangesFor(root, operation).map((change) => keepingSandbox(root, operation.server, change));
}

function plainChangesFor(root: Reading, operation: Operation): YamlChange[] {
  const { server } = operation;
  const path = pathOf(operation);
  const current = readAt(root, path);
  const set = (value: Reading): YamlChange[] => [{ kind: 'set', path, value }];
  if (operation.op !== 'add' && readAt(root, [SERVERS_KEY, server]) === null) {
    throw new TalariaError('not-found', say('editing:noSuchServer', { server }));
  }
  switch (operation.op) {
    case 'add':
      requireFree(root, server);
      return set(withoutBlanks(toReading(operation.entry), []));
    case 'rename':
      if (operation.to === server) return [];
      requireFree(root, operation.to);
      return [{ kind: 'rename', path, to: operation.to }, ...renameInToolsets(root, server, operation.to)];
    case 'remove':
    case 'unset':
      return current === null ? [] : set(null);
    case 'set': {
      const value = withoutBlanks(toReading(operation.value), operation.path);
      if (value === null) return current === null ? [] : set(null);
      // A bare `no` is a boolean to Hermes, so setting the string still has quotes to add.
      const gainsQuotes = current instanceof Literal && typeof value === 'string';
      const isSaid = same(current, value) && (current !== null || operation.path.join() !== 'sandbox');
      return isSaid && !gainsQuotes ? [] : set(value);
    }
    case 'add-item': {
      const items = itemsAt(root, path);
      const listed = path.at(-1) !== 'args' && items.some((item) => textOf(item) === operation.item);
      return listed ? [] : set([...items, operation.item]);
    }
    case 'remove-item': {
      const items = itemsAt(root, path);
      const kept = items.filter((item) => textOf(item) !== operation.item);
      return kept.length === items.length ? [] : set(kept);
    }
  }
}
