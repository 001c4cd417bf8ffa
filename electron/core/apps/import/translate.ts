import { readEntry, readPlainEntry } from '#core/config/entry';
import { shownKey } from '#core/config/entry-keys';
import { Problems } from '#core/config/problems';
import { fieldAt, textAt, type Field } from '#core/config/tree';
import type { Problem, ServerConfig } from '#shared/config';
import { ACCEPTED_KEYS, KEY_NAMES } from '#shared/config-keys';
import { isList, isObject, type JsonObject } from '#shared/json';
import { say } from '#shared/message';
import { dependsOnFolder, hasRelativePath, usesProject, warnAbout } from './entry-warnings';
import { ForeignEntry } from './foreign-entry';
import { mapTexts, textsIn, translateVariables, type VariableContext } from './foreign-variables';
import type { FoundServer, ServersRead } from './found';
import type { OuterSettings } from './outer-settings';
import { translateEndpoint } from './translate-endpoint';
import { COMMAND_KEYS, URL_KEYS } from './entry-shapes';
import { copyKeys, translatePolicy } from './translate-policy';

export interface ImportCandidate extends VariableContext {
  name: string;
  source: Field;
  /** The folder of the project that it belongs to. */
  project?: string;
  outer?: OuterSettings;
}

/** Labels, which change nothing about how a server runs. */
const LABELS = ['name', 'display_name', 'description', 'bundled', 'source', 'gallery', 'version'];
/** Hermes's keys that no other app uses for something else. A snippet may have them. */
const UNAMBIGUOUS = KEY_NAMES.filter(
  (key) => /[._]/.test(key) || ['protocol', 'shared', 'lazy'].includes(key),
);
const GOOSE_OWN = ['builtin', 'platform'];
const GOOSE_CODE = ['frontend', 'inline_python'];
const SHELL = /(^|[/\\])((ba|z|da|fi)?sh|pwsh|powershell)(\.exe)?$/;

export function hasEndpoint({ value }: Field): boolean {
  return [...URL_KEYS, ...COMMAND_KEYS].some((key) => fieldAt(value, ...key.split('.')));
}

/** One entry of any app as an entry of `mcp_servers`, validated, with what was left behind. */
export function translate(candidate: ImportCandidate): ServersRead {
  const { name, source, dialect } = candidate;
  const problems = new Problems(name);
  if (name.trim() === '') {
    problems.error(source.line, null, say('apps:entry.nameless'));
    return { servers: [], problems: problems.all };
  }
  if (dialect.native || source.value.kind !== 'block') {
    const { config, problems: found } = readEntry(name, source);
    const entry: JsonObject = {};
    if (config) copyKeys(new ForeignEntry(source.value), ACCEPTED_KEYS, entry);
    return finish(candidate, entry, config, found);
  }
  const type = textAt(source.value, 'type') ?? '';
  if (GOOSE_OWN.includes(type)) return { servers: [], problems: [] };
  const isExtension =
    GOOSE_CODE.includes(type) || ['settings', 'enabled'].some((key) => fieldAt(source.value, key));
  if (isExtension && !hasEndpoint(source)) {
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

/** The same server with another entry, or `null` if that is not valid. */
export function revised(server: FoundServer, entry: JsonObject): FoundServer | null {
  const { config } = readPlainEntry(server.name, entry, server.line);
  return config && { ...server, entry, config };
}

function translateForeign(candidate: ImportCandidate, problems: Problems): JsonObject {
  const { source, dialect, project, outer } = candidate;
  const foreign = new ForeignEntry(source.value);
  const entry = {
    ...translateEndpoint(foreign, dialect, outer?.passed),
    ...translatePolicy(foreign, candidate, problems),
  };
  if ('url' in entry) entry.auth ??= foreign.text('auth');
  copyKeys(foreign, UNAMBIGUOUS, entry);
  if (entry.supports_parallel_tool_calls === false) entry.supports_parallel_tool_calls = undefined;
  for (const [key, line] of foreign.leftBehind()) {
    const reason =
      key === 'envFile' ? say('apps:entry.envFileUnread') : say('apps:entry.leftBehind', { key });
    if (!LABELS.includes(key)) problems.warn(line, key, reason);
  }
  const place = { ...candidate, line: source.line, problems };
  const script = scriptOf(textsIn([entry.command, entry.args]));
  const translated = withoutEmpties(entry, (text) => translateVariables(text, place, text === script));
  // An entry that names the open project follows it. Any other stays with the project that it came from.
  const followsProject = usesProject(translated) && !hasRelativePath(translated);
  if (project !== undefined && 'command' in entry && !followsProject)
    translated.cwd = inProject(project, translated.cwd);
  return translated;
}

/** What follows a shell's `-c`. */
function scriptOf(words: string[]): string | undefined {
  const shell = words.findIndex((word) => SHELL.test(word));
  return words.find(
    (_word, at) => shell >= 0 && at > shell && /^-([a-z]*c|command)$/i.test(words[at - 1] ?? ''),
  );
}

function inProject(project: string, cwd: unknown): unknown {
  if (cwd === undefined || cwd === '.') return project;
  return typeof cwd === 'string' && !/^([/\\~$]|[A-Z]:)/i.test(cwd) ? `${project}/${cwd}` : cwd;
}

function withoutEmpties(entry: JsonObject, change: (text: string) => string): JsonObject {
  const kept = Object.entries(entry).flatMap(([key, whole]): [string, unknown][] => {
    const value = isObject(whole)
      ? Object.fromEntries(Object.entries(whole).filter(([, inner]) => inner !== undefined))
      : whole;
    const isEmpty =
      value === undefined || ((isList(value) || isObject(value)) && Object.keys(value).length === 0);
    return isEmpty ? [] : [[key, mapTexts(value, change)]];
  });
  return Object.fromEntries(kept);
}

function finish(
  { name, source: { line, value }, project }: ImportCandidate,
  entry: JsonObject,
  config: ServerConfig | null,
  problems: Problem[],
): ServersRead {
  if (!config) return { servers: [], problems };
  const notes = new Problems(name);
  warnAbout(entry, config, line, notes);
  if (project !== undefined) notes.note(line, 'scope', say('apps:entry.project', { project }));
  const projectBound = project !== undefined || dependsOnFolder(entry) || usesProject(entry);
  const envFile = config.transport === 'stdio' ? textAt(value, 'envFile') : undefined;
  // The same variable may stand in several values.
  const distinct = new Map(
    [...problems, ...notes.all].map((problem) => [`${problem.line} ${problem.message}`, problem]),
  );
  return {
    servers: [{ name, line, entry, config, projectBound, project, envFile }],
    problems: [...distinct.values()],
  };
}
