import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { envPathOf, parseEnv, readEnvText } from '#core/config/env-file';
import { parseConfig, unparsed, type ParsedConfig } from '#core/config/parse';
import { problemOf, UnreadableError } from '#core/config/problems';
import { readTextFile } from '#core/config/text-file';
import { versionOf } from '#core/config/version';
import type { Problem } from '#shared/config';
import { say } from '#shared/message';
import { claimOf, type Claim } from './claims';
import { PROJECT_FILE } from './project-folder';

/** A project's file and its `.env` at one moment. What is shown, trusted and run all comes from one of these. */
export interface ProjectFile {
  exists: boolean;
  /** Of the file's text. */
  version: string;
  parsed: ParsedConfig;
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

/** `text` is `null` where there is no file. */
export function projectFileOf(text: string | null, envText: string): ProjectFile {
  const parsed = parseConfig(text ?? '');
  const env = parseEnv(envText);
  const claims = new Map<string, Claim>();
  for (const [name, entry] of parsed.entries)
    if ('written' in entry) claims.set(name, claimOf(name, entry, env));
  return { exists: text !== null, version: versionOf(text ?? ''), parsed, envText, claims, problems: [] };
}

/** What is wrong is in the answer, never thrown. */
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
