import { KEY_NAMES } from '#shared/config-keys';
import type { EntryView } from '#shared/edits';
import { TalariaError } from '#shared/errors';
import { LIMITS } from '#shared/limits';
import { say } from '#shared/message';
import { SERVERS_KEY } from '#core/config/layout';
import { YamlSource, unlessUnsplicable } from './yaml/source';
import { readEntry, readPlainEntry } from '#core/config/entry';
import { parseConfig } from '#core/config/parse';
import { expandedSize, fieldAt, type Field } from '#core/config/tree';
import { readYamlTree } from '#core/config/yaml-tree';
import type { Masks } from './secrets/masks';
import { entryOf } from './values';

export function entryIn(text: string, server: string): Field {
  const {
    parses,
    problems: [problem],
  } = parseConfig(text);
  if (!parses && problem) {
    throw new TalariaError('invalid', say('editing:unreadable', { line: problem.line, reason: problem }));
  }
  const field = fieldAt(readYamlTree(text), SERVERS_KEY, server);
  if (!field) throw new TalariaError('not-found', say('editing:noSuchServer', { server }));
  if (expandedSize(field.value) > LIMITS.configBytes)
    throw new TalariaError('invalid', say('config:file.aliases'));
  return field;
}

interface EntryField {
  field: Field;
  keys: EntryView['keys'];
}

/** An entry, and which of its keys it has through an alias or a merge. */
export function writtenEntryIn(text: string, server: string): EntryField {
  const field = entryIn(text, server);
  const source = unlessUnsplicable(() => new YamlSource(text));
  const keys: EntryView['keys'] = {};
  for (const key of KEY_NAMES) {
    const path = key.split('.');
    if (!fieldAt(field.value, ...path)) continue;
    keys[key] = !source || source.slotAt([SERVERS_KEY, server, ...path]) ? 'own' : 'inherited';
  }
  return { field, keys };
}

export function viewEntry(
  { field, keys }: EntryField,
  server: string,
  masks: Masks,
): Omit<EntryView, 'version' | 'variables'> {
  const written = masks.hide(entryOf(field.value));
  const { config, problems } = readEntry(server, field);
  return { written, config: config && readPlainEntry(server, written).config, keys, problems };
}
