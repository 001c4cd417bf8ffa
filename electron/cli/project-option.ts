import { resolve } from 'node:path';
import { InvalidArgumentError, Option } from '@commander-js/extra-typings';
import type { Scope } from '#shared/config';
import { SCOPES } from '#shared/config-keys';
import { say } from '#shared/message';
import type { ProjectView } from '#shared/projects';
import { warn } from './output';

export function parseFolder(text: string): string {
  // An unset shell variable would otherwise mean the working folder.
  if (text === '') throw new InvalidArgumentError('Name a folder; “.” is the one you are in.');
  return resolve(text);
}

/** For a command that acts on a file of servers. */
export const inFileOption = new Option(
  '--project <folder>',
  'use this project’s .talaria.yaml, not your config',
).argParser(parseFolder);

export const scopeOption = new Option(
  '--scope <scope>',
  'run it once for the machine, for each project, or for each agent’s session',
).choices(SCOPES);

export function requireScopeFits(
  scope: Scope | undefined,
  project: string | undefined,
  command: { error: (message: string) => never },
): void {
  if (scope === 'machine' && project !== undefined)
    command.error('error: a project’s own server has --scope project or session');
}

export const awaitsTrust = ({ trust, servers }: ProjectView): boolean =>
  (trust === 'untrusted' || trust === 'changed') && servers.length > 0;

export function warnIfUntrusted(project: ProjectView | null): void {
  if (project && awaitsTrust(project)) warn(say('projects:notTrusted', { path: project.path }).message);
}
