import { KEY_NAMES } from '#shared/config-keys';
import type { ConfigText, EntryView } from '#shared/edits';
import { TalariaError } from '#shared/errors';
import { LIMITS } from '#shared/limits';
import { say } from '#shared/message';
import { SERVERS } from './yaml/reading';
import { Source, unlessUnsplicable } from './yaml/source';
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
  const field = fieldAt(readYamlTree(text), SERVERS, server);
  if (!field) throw new TalariaError('not-found', say('editing:noSuchServer', { server }));
  if (expandedSize(field.value) > LIMITS.configBytes)
    throw new TalariaError('invalid', say('config:file.aliases'));
  return field;
}

export function viewEntry(
  { text, version }: ConfigText,
  server: string,
  masks: Masks,
): Omit<EntryView, 'variables'> {
  const field = entryIn(text, server);
  const written = masks.hide(entryOf(field.value));
  const source = unlessUnsplicable(() => new Source(text));
  const keys: EntryView['keys'] = {};
  for (const key of KEY_NAMES) {
    const path = key.split('.');
    if (!fieldAt(field.value, ...path)) continue;
    keys[key] = !source || source.slotAt([SERVERS, server, ...path]) ? 'own' : 'inherited';
  }
  const { config, problems } = readEntry(server, field);
  return { version, written, config: config && readPlainEntry(server, written).config, keys, problems };
}
