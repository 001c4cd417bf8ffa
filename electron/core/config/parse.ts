import type { Problem, ServerConfig } from '#shared/config';
import { LIMITS } from '#shared/limits';
import { say } from '#shared/message';
import { readEntry, type EntryReading } from './entry';
import { isEntryKey, looksLikeServer } from './entry-keys';
import { checkLayout, SERVERS_KEY } from './layout';
import type { BrokenEntry, Outline } from './loaded-config';
import { parseModelBlock } from './model-block';
import { byLine, problemOf, Problems, UnreadableError } from './problems';
import { rememberingRecent } from './recently';
import { tooLarge } from './text-file';
import { expandedSize, fieldAt, fieldsOf, isNothing, textsAt, type Field, type Tree } from './tree';
import { readYamlTree } from './yaml-tree';

export interface WrittenEntry {
  /** With defaults filled in and `${VAR}` in place. */
  written: ServerConfig;
  source: Field;
}

export interface ParsedConfig extends Outline {
  entries: Map<string, WrittenEntry | BrokenEntry>;
}

export const parseConfig = rememberingRecent((text): ParsedConfig => {
  try {
    if (Buffer.byteLength(text) > LIMITS.configBytes) throw tooLarge(LIMITS.configBytes);
    return readRoot(readYamlTree(text));
  } catch (error) {
    return unparsed(problemOf(error));
  }
});

export function outlineOf(text: string): Outline {
  const parsed = parseConfig(text);
  const entries = [...parsed.entries].map(
    ([name, entry]) => [name, 'source' in entry ? { source: entry.source } : entry] as const,
  );
  return { ...parsed, entries: new Map(entries) };
}

export function problemsIn(text: string): Problem[] {
  return parseConfig(text).problems;
}

export function unparsed(problem: Problem): ParsedConfig {
  const toolsets = { enabled: [], disabled: [] };
  return { parses: false, entries: new Map(), toolsets, model: null, problems: [problem] };
}

function readRoot(root: Tree): ParsedConfig {
  const layout = new Problems();
  if (root.kind === 'block') checkLayout(root, layout);
  else if (!isNothing(root)) throw new UnreadableError(root.line, say('config:layout.notABlock'));

  const entries: ParsedConfig['entries'] = new Map();
  const problems = [layout.all];
  let room = LIMITS.configBytes;
  for (const [name, source] of serverFields(root)) {
    if (isEntryKey(name) && !looksLikeServer(source.value)) {
      const problem = layout.error(source.line, name, say('config:indent.keyTooShallow', { name }));
      // The server above was meant to be confined.
      const above = name === 'sandbox' ? [...entries.keys()].at(-1) : undefined;
      if (above !== undefined) entries.set(above, { problem: { ...problem, server: above } });
      continue;
    }
    const size = expandedSize(source.value);
    const reading = size > room ? overExpanded(name, source) : readEntry(name, source);
    if (size <= room) room -= size;
    entries.set(name, reading.config ? { written: reading.config, source } : { problem: reading.error });
    problems.push(reading.problems);
  }
  return {
    parses: true,
    entries,
    toolsets: {
      enabled: textsAt(root, 'tools', 'enabled') ?? [],
      disabled: textsAt(root, 'tools', 'disabled') ?? [],
    },
    model: parseModelBlock(root),
    root,
    problems: byLine(problems.flat()),
  };
}

function serverFields(root: Tree): [string, Field][] {
  const servers = fieldAt(root, SERVERS_KEY);
  if (!servers || (servers.value.kind === 'list' && servers.value.items.length === 0)) return [];
  if (servers.value.kind !== 'block') {
    throw new UnreadableError(servers.line, say('config:layout.serversNotABlock'));
  }
  const fields = fieldsOf(servers.value);
  const [, tooMany] = fields[LIMITS.servers] ?? [];
  if (tooMany) {
    const values = { found: fields.length, limit: LIMITS.servers.toLocaleString('en') };
    throw new UnreadableError(tooMany.line, say('config:file.tooManyServers', values));
  }
  return fields;
}

function overExpanded(name: string, { line }: Field): EntryReading {
  const error = new Problems(name).error(line, null, say('config:file.aliases'));
  return { config: null, error, problems: [error] };
}
