import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { envPathOf, parseEnv, readEnvText } from '#core/config/env-file';
import { type LoadedConfig, versionOf } from '#core/config/loaded-config';
import { parseConfig, unparsed, type ParsedConfig } from '#core/config/parse';
import { problemOf, Problems, UnreadableError } from '#core/config/problems';
import { readTextFile } from '#core/config/text-file';
import { targetOf } from '#core/storage/write';
import type { Problem, ServerConfig } from '#shared/config';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { parseServerId } from '#shared/server-id';
import { claimOf, type Claim } from './claims';
import { PROJECT_FILE } from './project-folder';
import { isInside } from '#core/base/paths';

/** A project's file and its `.env` at one moment. What is shown, trusted and run all comes from one of these. */
export interface ProjectFile {
  exists: boolean;
  /** The version of the file's text. */
  version: string;
  parsed: ParsedConfig;
  /** The file's text if it does not parse, and otherwise empty. */
  unparsedText: string;
  /** The text of the project's `.env`. Empty unless the file uses a variable. */
  envText: string;
  /** What each entry that can be read asks for. */
  claims: Map<string, Claim>;
  /** What is wrong around the file: its folder or its `.env`. */
  problems: Problem[];
}

export const fileOf = (project: string): string => join(project, PROJECT_FILE);
export const envFileOf = (project: string): string => envPathOf(fileOf(project));

export const variablesOf = ({ claims }: ProjectFile): string[] =>
  [...claims.values()].flatMap(({ variables }) => variables.map(({ name }) => name));

export const isFolder = async (path: string): Promise<boolean> =>
  (await stat(path).catch(() => null))?.isDirectory() ?? false;

/** A name that reads as an id could pass for another project's server. */
function withPlainNames(parsed: ParsedConfig): ParsedConfig {
  const [entries, problems] = [new Map(parsed.entries), [...parsed.problems]];
  for (const [name, entry] of parsed.entries) {
    if (parseServerId(name).project === null) continue;
    const { line } = 'problem' in entry ? entry.problem : entry.source;
    problems.push(new Problems(name).error(line, null, say('projects:nameLikeAnId')));
    entries.delete(name);
  }
  return { ...parsed, entries, problems };
}

/** `text` is `null` where there is no file. */
export function projectFileOf(text: string | null, envText: string): ProjectFile {
  const parsed = withPlainNames(parseConfig(text ?? ''));
  const env = parseEnv(envText);
  const claims = new Map<string, Claim>();
  for (const [name, entry] of parsed.entries)
    if ('written' in entry) claims.set(name, claimOf(name, entry, env));
  const unparsedText = parsed.parses ? '' : (text ?? '');
  return {
    exists: text !== null,
    version: versionOf(text ?? ''),
    parsed,
    unparsedText,
    envText,
    claims,
    problems: [],
  };
}

/** A fault in the file is returned as a problem, never thrown. */
export async function readProjectFile(project: string): Promise<ProjectFile> {
  let text: string | null;
  try {
    text = await readTextFile(fileOf(project));
  } catch (error) {
    return { ...projectFileOf('', ''), parsed: unparsed(problemOf(error)) };
  }
  if (text === null && !(await isFolder(project))) {
    const { problem } = new UnreadableError(1, say('projects:folderGone', { path: project }));
    return { ...projectFileOf(null, ''), problems: [problem] };
  }
  const file = projectFileOf(text, '');
  if (variablesOf(file).length === 0) return file;
  try {
    return projectFileOf(text, await readEnvText(envFileOf(project)));
  } catch (error) {
    return { ...file, problems: [{ ...problemOf(error), severity: 'warning' }] };
  }
}

export function withProjectScope(config: ServerConfig): ServerConfig {
  return config.scope === 'machine' ? { ...config, scope: 'project' } : config;
}

/** The entries with no variable expanded, which takes no trust. */
export function writtenEntries({ parsed }: ProjectFile): LoadedConfig['entries'] {
  const entries: LoadedConfig['entries'] = new Map();
  for (const [name, entry] of parsed.entries) {
    if ('problem' in entry) entries.set(name, entry);
    else {
      const written = withProjectScope(entry.written);
      entries.set(name, { written, config: written, unset: [], ambient: {}, needsProject: false });
    }
  }
  return entries;
}

/** A cloned folder must not be able to aim an edit at another file of the user's. */
export async function requireEditable(project: string): Promise<void> {
  const file = fileOf(project);
  if (!(await isFolder(project)))
    throw new TalariaError('not-found', say('projects:folderGone', { path: project }));
  if (!isInside(await targetOf(file), project))
    throw new TalariaError('invalid', say('projects:linkedOutside', { file }));
}
