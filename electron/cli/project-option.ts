import { resolve } from 'node:path';
import { InvalidArgumentError, Option } from '@commander-js/extra-typings';
import type { Scope } from '#shared/config';
import { SCOPES } from '#shared/config-keys';
import type { HostClient } from '#shared/contract/client';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { ProjectView } from '#shared/projects';
import { serverId } from '#shared/server-id';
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

/** For a command that acts on running servers. */
export const inProjectOption = new Option(
  '--project <folder>',
  'work in this project; by default, that of the folder you are in',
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

/** `undefined` where the working folder has been removed. */
export function workingFolder(): string | undefined {
  try {
    return process.cwd();
  } catch {
    return undefined;
  }
}

/** The project of `--project`, which must be one, or else that of the working folder if it has one. */
export async function projectAt(client: HostClient, named: string | undefined): Promise<ProjectView | null> {
  if (named !== undefined) return client.call('projects.find', { folder: named });
  const folder = workingFolder();
  return folder === undefined ? null : client.call('projects.find', { folder }).catch(() => null);
}

export const awaitsTrust = ({ trust, servers }: ProjectView): boolean =>
  (trust === 'untrusted' || trust === 'changed') && servers.length > 0;

export function warnIfUntrusted(project: ProjectView | null): void {
  if (project && awaitsTrust(project)) warn(say('projects:notTrusted', { path: project.path }).message);
}

/** The server that `name` means in a project: its own if it has one, else the user's. */
export function idIn(project: ProjectView | null, name: string): string {
  return project?.trust === 'trusted' && project.servers.includes(name) ? serverId(name, project.path) : name;
}

/** For a command that acts on one server. With `--project`, the user's does not stand in for an untrusted one. */
export async function findServer(
  client: HostClient,
  name: string,
  named: string | undefined,
): Promise<string> {
  const project = await projectAt(client, named);
  if (project && awaitsTrust(project) && project.servers.includes(name)) {
    if (named !== undefined)
      throw new TalariaError('invalid', say('projects:notTrusted', { path: project.path }));
    warnIfUntrusted(project);
  }
  return idIn(project, name);
}
