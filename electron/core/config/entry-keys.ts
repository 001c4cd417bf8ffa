import { closest, distance } from 'fastest-levenshtein';
import { ACCEPTED_KEYS, isKeyGroup } from '#shared/config-keys';
import { say, type Message } from '#shared/message';
import { RULE_LISTS } from '#shared/sandbox';
import type { Problems } from './problems';
import { isSwitchedOff, resemblesSandbox } from './sandbox-rules';
import { fieldAt, fieldsOf, type Block, type Field, type Tree } from './tree';

/** What other apps call the same thing, which no spelling distance would find. */
const SYNONYMS = new Map([
  ['type', 'transport'],
  ['cmd', 'command'],
  ['arguments', 'args'],
  ['environment', 'env'],
  ['serverUrl', 'url'],
  ['httpUrl', 'url'],
  ['disabled', 'enabled'],
]);

const ENTRY_KEYS = [...new Set(ACCEPTED_KEYS.map((key) => key.replace(/\..*/, '')))];

export function isEntryKey(key: string): boolean {
  return ENTRY_KEYS.includes(key);
}

export function looksLikeServer(tree: Tree): boolean {
  return Boolean(fieldAt(tree, 'command') ?? fieldAt(tree, 'url'));
}

/** A key as a message may show it. A mistyped line can put its value, perhaps a secret, into the key. */
export function shownKey(key: string): string {
  const name = /^[^\s:=：]{0,40}/.exec(key)?.[0] ?? '';
  return name === key ? key : `${name}…`;
}

/** Reports the keys of an entry that are unknown, misplaced or written twice. */
export function checkKeys(entry: Block, problems: Problems): void {
  checkDuplicates(entry, '', problems);
  for (const [key, { line, value }] of fieldsOf(entry)) {
    if (key === 'sandbox') continue;
    if (!isEntryKey(key)) {
      problems.warn(line, shownKey(key), explainUnknown('', key, value));
    } else if (isKeyGroup(key)) {
      checkGroup(key, { line, value }, problems);
    } else if (value.kind === 'block') {
      checkDuplicates(value, `${key}.`, problems);
      for (const [name, field] of fieldsOf(value).filter(([inner]) => isEntryKey(inner))) {
        problems.warn(field.line, key, say('config:indent.takenAsPair', { name, key }));
      }
    }
  }
}

/** A sandbox that would be passed over, for its spelling or its indent or beside `url`, stops the server. */
export function checkSandboxIsRead(entry: Block, isRemote: boolean, problems: Problems): void {
  const own = entry.fields.get('sandbox');
  if (own && isRemote && !isSwitchedOff(own.value))
    problems.error(own.line, 'sandbox', say('sandbox:rule.remote'));
  if (own ?? isRemote) return;
  for (const [key, field] of entry.fields) {
    const found: [string, Field][] = isKeyGroup(key) ? fieldsOf(field.value) : [[key, field]];
    for (const [name, { line, value }] of found) {
      if (resemblesSandbox(name) && !isSwitchedOff(value))
        problems.error(line, 'sandbox', say('sandbox:rule.nearMiss', { key: shownKey(name) }));
    }
  }
}

function checkGroup(group: string, { line, value }: Field, problems: Problems): void {
  if (value.kind !== 'block') {
    problems.error(line, group, say('config:key.group', { key: group, keys: keysUnder(group).join(', ') }));
    return;
  }
  checkDuplicates(value, `${group}.`, problems);
  for (const [name, field] of fieldsOf(value)) {
    if (ACCEPTED_KEYS.includes(`${group}.${name}`)) continue;
    problems.warn(field.line, `${group}.${shownKey(name)}`, explainUnknown(group, name, field.value));
  }
}

function checkDuplicates({ fields }: Block, prefix: string, problems: Problems): void {
  for (const [name, { line, hides }] of fields) {
    if (!hides) continue;
    const key = prefix + shownKey(name);
    problems.warn(line, key, say('config:key.duplicate', { key, ignored: hides.line }));
  }
}

function keysUnder(group: string): string[] {
  return ACCEPTED_KEYS.filter((key) => key.startsWith(`${group}.`)).map((key) => key.slice(group.length + 1));
}

function explainUnknown(group: string, written: string, value: Tree): Message {
  const name = shownKey(written);
  if (looksLikeServer(value)) return say('config:indent.serverTooDeep', { name });
  if (group && isEntryKey(name)) return say('config:indent.keyTooDeep', { name, group });
  if (RULE_LISTS.some((list) => list === name))
    return say('config:indent.belongsUnder', { name, group: 'sandbox', child: name });
  // A bare `name` or `value` is another app's label, not a part of `identity_header` that has slipped.
  const rightKey = ACCEPTED_KEYS.find(
    (key) => key === name || (key.endsWith(`.${name}`) && !/^(name|value)$/.test(name)),
  );
  if (rightKey) {
    const [parent = '', child = ''] = rightKey.split('.');
    return say('config:indent.belongsUnder', { name, group: parent, child });
  }
  const spelling = name.toLowerCase();
  const nearest = (!group && SYNONYMS.get(name)) || closest(spelling, group ? keysUnder(group) : ENTRY_KEYS);
  const isClose = SYNONYMS.has(name) || distance(spelling, nearest) <= nearest.length / 2;
  const key = group ? `${group}.${name}` : name;
  return say(isClose ? 'config:key.misspelt' : 'config:key.unknown', { key, nearest });
}
