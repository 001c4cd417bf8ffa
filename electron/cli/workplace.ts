import { Option } from '@commander-js/extra-typings';
import type { HostClient } from '#shared/contract/client';
import type { Workplace } from '#shared/contract/declare';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { ProjectView } from '#shared/projects';
import type { ServerView } from '#shared/server';
import { serverId } from '#shared/server-id';
import type { Common } from './command';
import { describeProblem, warn } from './output';
import { awaitsTrust, parseFolder, warnIfUntrusted } from './project-option';
import { withHost, type CommandHost } from './with-host';

/** The host of a command, and the folder in which the command works. */
export interface PlacedHost extends CommandHost {
  /** For the methods that list or call. */
  place: Workplace;
  project: ProjectView | null;
}

/** For a command that acts on running servers. */
export const inProjectOption = new Option(
  '--project <folder>',
  'work in this project; by default, that of the folder you are in',
).argParser(parseFolder);

/** `undefined` where the working folder has been removed. */
export function currentFolder(): string | undefined {
  try {
    return process.cwd();
  } catch {
    return undefined;
  }
}

/** The project of `--project`, which must be one, or else that of the working folder if it has one. */
export async function projectAt(client: HostClient, named: string | undefined): Promise<ProjectView | null> {
  if (named !== undefined) return client.call('projects.find', { folder: named });
  const folder = currentFolder();
  return folder === undefined ? null : client.call('projects.find', { folder }).catch(() => null);
}

export function withHostIn<Result>(
  options: Common,
  named: string | undefined,
  work: (host: PlacedHost) => Promise<Result>,
): Promise<Result> {
  const env: Record<string, string> = {};
  for (const [name, value] of Object.entries(process.env)) if (value !== undefined) env[name] = value;
  return withHost(options, async (host) => {
    const project = await projectAt(host.client, named);
    return work({ ...host, project, place: { folder: named ?? currentFolder(), env } });
  });
}

/** Says why the project's own servers, or some of them, are missing. */
export function warnOfProject(project: ProjectView | null): void {
  if (!project) return;
  for (const problem of project.problems)
    if (problem.severity === 'error') warn(describeProblem(project.file, problem));
  warnIfUntrusted(project);
}

/** The server that `name` means in a project: its own if it has one, else the user's. */
function idIn(project: ProjectView | null, name: string): string {
  return project?.trust === 'trusted' && project.servers.includes(name) ? serverId(name, project.path) : name;
}

export function serversIn(project: ProjectView | null, servers: ServerView[]): ServerView[] {
  return servers.filter(({ name, label }) => name === idIn(project, label));
}

/** The id of the server that a command names. With `--project`, an untrusted project's server is an error. */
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
