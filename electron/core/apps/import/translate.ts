import { readEntry, readPlainEntry } from '#core/config/entry';
import { shownKey } from '#core/config/entry-keys';
import { Problems } from '#core/config/problems';
import { fieldAt, textAt, type Field } from '#core/config/tree';
import { variablesIn, WORKSPACE_FOLDER } from '#core/config/variables';
import type { Problem, ServerConfig } from '#shared/config';
import { KEY_NAMES } from '#shared/config-keys';
import { isList, isObject, type JsonObject } from '#shared/json';
import { say } from '#shared/message';
import type { Dialect } from './dialects';
import { ForeignEntry } from './foreign-entry';
import { mapTexts, translateVariables } from './foreign-variables';
import type { Reading } from './found';
import { isPlaceholder } from '#core/secrets/placeholders';
import { COMMAND_KEYS, translateEndpoint, URL_KEYS } from './translate-endpoint';
import { copyKeys, translatePolicy } from './translate-policy';

export interface Candidate {
  name: string;
  source: Field;
  dialect: Dialect;
  /** The folder of the project that it belongs to. */
  project?: string;
}

/** Labels, which change nothing about how a server runs. */
const LABELS = ['name', 'display_name', 'description', 'bundled', 'source', 'gallery', 'version'];
/** Hermes's keys that no other app uses for something else. A snippet may have them. */
const UNAMBIGUOUS = KEY_NAMES.filter(
  (key) => /[._]/.test(key) || ['protocol', 'shared', 'lazy'].includes(key),
);
const GOOSE_OWN = ['builtin', 'platform', 'frontend', 'inline_python'];
const RELATIVE = /^\.\.?([/\\]|$)|^[\w.-][\w./\\-]*\.([cm]?[jt]s|py|jar|sh)$/;
const PROJECT_SCRIPT = /^\$\{workspaceFolder\}.*\.([cm]?[jt]s|py|jar|sh|dll|csproj)$/;

const usesProject = (entry: JsonObject): boolean =>
  textsIn(entry).flatMap(variablesIn).includes(WORKSPACE_FOLDER);

export function hasEndpoint({ value }: Field): boolean {
  return [...URL_KEYS, ...COMMAND_KEYS].some((key) => fieldAt(value, ...key.split('.')));
}

/** One entry of any app as an entry of `mcp_servers`, validated, with what was left behind. */
export function translate(candidate: Candidate): Reading {
  const { name, source, dialect } = candidate;
  const problems = new Problems(name);
  if (name.trim() === '') {
    problems.error(source.line, null, say('apps:entry.nameless'));
    return { servers: [], problems: problems.all };
  }
  if (dialect.native || source.value.kind !== 'block') {
    const { config, problems: found } = readEntry(name, source);
    const entry: JsonObject = {};
    if (config) copyKeys(new ForeignEntry(source.value), KEY_NAMES, entry);
    return finish(candidate, entry, config, found);
  }
  if (GOOSE_OWN.includes(textAt(source.value, 'type') ?? '')) return { servers: [], problems: [] };
  if (!hasEndpoint(source) && (fieldAt(source.value, 'settings') ?? fieldAt(source.value, 'enabled'))) {
    problems.warn(source.line, null, say('apps:entry.extension', { name: shownKey(name) }));
    return { servers: [], problems: problems.all };
  }
  if (source.hides) {
    const values = { name: shownKey(name), ignored: source.hides.line };
    problems.warn(source.line, null, say('config:entry.duplicate', values));
  }
  const entry = translateForeign(candidate, problems);
  const { config, problems: found } = readPlainEntry(name, entry, source.line);
  return finish(candidate, entry, config, [...problems.all, ...found]);
}

function translateForeign({ source, dialect, project }: Candidate, problems: Problems): JsonObject {
  const foreign = new ForeignEntry(source.value);
  const entry = { ...translateEndpoint(foreign, dialect), ...translatePolicy(foreign, dialect, problems) };
  if ('url' in entry) entry.auth ??= foreign.text('auth');
  copyKeys(foreign, UNAMBIGUOUS, entry);
  if (entry.supports_parallel_tool_calls === false) entry.supports_parallel_tool_calls = undefined;
  for (const [key, line] of foreign.leftBehind()) {
    if (!LABELS.includes(key)) problems.warn(line, key, say('apps:entry.leftBehind', { key }));
  }
  const place = { dialect, line: source.line, problems };
  const translated = withoutEmpties(entry, (value) =>
    mapTexts(value, (text) => translateVariables(text, place)),
  );
  // An entry that names the open project follows it. Any other stays with the project that it came from.
  const followsProject = usesProject(translated) && !textsIn(translated).some((text) => RELATIVE.test(text));
  if (project !== undefined && 'command' in entry && !followsProject)
    translated.cwd = inProject(project, translated.cwd);
  return translated;
}

function inProject(project: string, cwd: unknown): unknown {
  if (cwd === undefined || cwd === '.') return project;
  return typeof cwd === 'string' && !/^([/\\~$]|[A-Z]:)/i.test(cwd) ? `${project}/${cwd}` : cwd;
}

function withoutEmpties(entry: JsonObject, change: (value: unknown) => unknown): JsonObject {
  const kept = Object.entries(entry).flatMap(([key, whole]): [string, unknown][] => {
    const value = isObject(whole)
      ? Object.fromEntries(Object.entries(whole).filter(([, inner]) => inner !== undefined))
      : whole;
    const isEmpty =
      value === undefined || ((isList(value) || isObject(value)) && Object.keys(value).length === 0);
    return isEmpty ? [] : [[key, change(value)]];
  });
  return Object.fromEntries(kept);
}

function finish(
  { name, source: { line }, project }: Candidate,
  entry: JsonObject,
  config: ServerConfig | null,
  problems: Problem[],
): Reading {
  if (!config) return { servers: [], problems };
  const notes = new Problems(name);
  for (const [key, value] of Object.entries(entry)) {
    if (textsIn(value).some(isPlaceholder)) {
      notes.warn(line, key, say('apps:entry.placeholder', { key }));
    }
  }
  const isRelative = config.transport === 'stdio' && hasRelativePath(config.command, config.args, config.cwd);
  if (isRelative) notes.warn(line, null, say('apps:entry.relative'));
  if (config.transport === 'stdio' && runsProjectCode(config.command, config.args))
    notes.warn(line, null, say('apps:entry.projectCode'));
  if (project !== undefined) notes.note(line, null, say('apps:entry.project', { project }));
  const projectBound = isRelative || project !== undefined || usesProject(entry);
  // The same variable may stand in several values.
  const distinct = new Map(
    [...problems, ...notes.all].map((problem) => [`${problem.line} ${problem.message}`, problem]),
  );
  return {
    servers: [{ name, line, entry, config, projectBound, project }],
    problems: [...distinct.values()],
  };
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return isList(value) || isObject(value) ? Object.values(value).flatMap(textsIn) : [];
}

function runsProjectCode(command: string, args: string[]): boolean {
  return variablesIn(command).includes(WORKSPACE_FOLDER) || args.some((arg) => PROJECT_SCRIPT.test(arg));
}

function hasRelativePath(command: string, args: string[], cwd: string | null): boolean {
  return cwd === null ? [command, ...args].some((word) => RELATIVE.test(word)) : /^[\w.](?!:)/.test(cwd);
}
