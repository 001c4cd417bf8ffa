import { readJsonTree } from '#core/config/json-tree';
import { byLine, UnreadableError } from '#core/config/problems';
import { expandedSize, fieldAt, fieldsOf, textAt, textsAt, type Field, type Tree } from '#core/config/tree';
import { readYamlTree } from '#core/config/yaml-tree';
import { LIMITS } from '#shared/limits';
import { say } from '#shared/message';
import { APPS, type App } from '../apps';
import { guessDialect, HERMES, IN_MILLISECONDS, IN_SECONDS, UNKNOWN, type Dialect } from './dialects';
import type { ServersRead } from './found';
import { inputDefaultsOf } from './foreign-variables';
import { guessName } from './guess-name';
import { outerSettingsOf } from './outer-settings';
import { readTomlTree } from './toml-tree';
import { hasEndpoint, translate, type ImportCandidate } from './translate';
import { COMMAND_KEYS, URL_KEYS } from './entry-shapes';

export type DocumentFormat = 'json' | 'toml' | 'yaml';

export interface DocumentHints {
  app?: App;
  project?: string;
  /** The folder that a plugin's or an extension's own variable stands for. */
  plugin?: string;
  /** The app's other settings files. */
  beside?: Tree[];
}

const READERS = { json: readJsonTree, toml: readTomlTree, yaml: readYamlTree };
/** The last three are how VS Code's general settings hold servers. */
const SECTIONS = [...new Set(APPS.map(({ serversKey }) => serversKey))]
  .map((key) => [key])
  .concat([['amp.mcpServers'], ['mcp.servers'], ['mcp', 'servers']]);
const SECTION_DIALECTS: Record<string, Dialect> = { mcp: IN_MILLISECONDS, extensions: IN_SECONDS };

/** The servers in a whole config, or in any part of one. Throws `UnreadableError`. */
export function readDocument(text: string, format: DocumentFormat, hints: DocumentHints = {}): ServersRead {
  const { app, project, plugin, beside = [] } = hints;
  const root = READERS[format](text);
  const inputs = inputDefaultsOf((fieldAt(root, 'inputs') ?? fieldAt(root, 'mcp', 'inputs'))?.value);
  const candidates = (
    entries: [string, Field][],
    key: string,
    folder = project,
    settings = root,
  ): ImportCandidate[] => {
    const shared = {
      dialect: app?.dialect ?? dialectOf(entries, key, format),
      project: folder,
      plugin,
      inputs,
    };
    const trees = key === '' ? beside : [settings, ...beside];
    return entries.map(([name, source]) => ({
      ...shared,
      name,
      source,
      outer: outerSettingsOf(name, trees),
    }));
  };
  const sections = SECTIONS.flatMap((path) => {
    const section = fieldAt(root, ...path);
    const isOuter = path.join() === 'mcp' && fieldAt(root, 'mcp', 'servers');
    return section && !isOuter && !isOneServer(section) ? [{ key: path.join('.'), section }] : [];
  });
  const inProjects = fieldsOf(fieldAt(root, 'projects')?.value).flatMap(([folder, { value }]) =>
    candidates(fieldsOf(fieldAt(value, 'mcpServers')?.value), 'mcpServers', folder, value),
  );
  const inSections = sections.flatMap(({ key, section }) => candidates(entriesOf(section.value, key), key));
  const loose = sections.length > 0 || (app && !project) ? [] : candidates(looseEntries(root), '');
  const reading = translateAll([...inSections, ...inProjects, ...loose]);
  for (const { key, section } of sections) {
    if (!section.hides) continue;
    const message = say('config:key.duplicate', { key, ignored: section.hides.line });
    reading.problems.push({ severity: 'warning', line: section.line, server: null, key: null, ...message });
  }
  return reading;
}

export function translateAll(candidates: ImportCandidate[]): ServersRead {
  if (candidates.length > LIMITS.servers) {
    const values = { found: candidates.length, limit: LIMITS.servers.toLocaleString('en') };
    throw new UnreadableError(1, say('config:file.tooManyServers', values));
  }
  if (candidates.reduce((sum, { source }) => sum + expandedSize(source.value), 0) > LIMITS.configBytes) {
    throw new UnreadableError(1, say('config:file.aliases'));
  }
  const readings = candidates.map(translate);
  return {
    servers: readings.flatMap(({ servers }) => servers),
    problems: byLine(readings.flatMap(({ problems }) => problems)),
  };
}

function dialectOf(entries: [string, Field][], key: string, format: DocumentFormat): Dialect {
  if (format === 'toml') return IN_SECONDS;
  if (key === 'mcp_servers') return HERMES;
  const guess = SECTION_DIALECTS[key] ?? guessDialect(entries.map(([, { value }]) => value));
  const isPlainYaml =
    format === 'yaml' && key === '' && !entries.some(([, { value }]) => fieldAt(value, 'type'));
  return guess ?? (isPlainYaml ? HERMES : UNKNOWN);
}

/** A fragment's only server may be called `mcp` or `servers`. */
function isOneServer({ value }: Field): boolean {
  return textAt(value, 'command') !== undefined || textAt(value, 'url') !== undefined;
}

function entriesOf(section: Tree, key: string): [string, Field][] {
  if (section.kind === 'list') return looseEntries(section);
  // Other apps keep settings of their own under these two keys.
  const isShared = key === 'mcp' || key === 'extensions';
  return fieldsOf(section).filter(([, { value }]) => !isShared || value.kind === 'block');
}

/** Entries with no section around them: by name, in a list, or a single one. */
function looseEntries(tree: Tree): [string, Field][] {
  if (tree.kind === 'list') return tree.items.filter(({ kind }) => kind === 'block').flatMap(looseEntries);
  const whole = { line: tree.line, value: tree };
  // A README's example of a call may have a `url` among its arguments.
  if (!hasEndpoint(whole))
    return fieldsOf(tree).filter(([name, field]) => name !== 'arguments' && hasEndpoint(field));
  const keys = [...URL_KEYS, ...COMMAND_KEYS, 'args', 'transport.args'];
  return [
    [textAt(tree, 'name') ?? guessName(keys.flatMap((key) => textsAt(tree, ...key.split('.')) ?? [])), whole],
  ];
}
