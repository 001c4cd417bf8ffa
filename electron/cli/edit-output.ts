import type { HostClient } from '#shared/contract/client';
import type { Saved } from '#shared/edits';
import { TalariaError } from '#shared/errors';
import { say, type Message } from '#shared/message';
import type { ProjectView } from '#shared/projects';
import type { Common } from './command';
import { counted, describeProblem, print, printJson, shellWord, warn } from './output';
import { warnIfUntrusted } from './project-option';
import { projectAt } from './workplace';

/** The file that a command acts on: that of the project in `folder`, or else the user's config. */
export async function fileAt(
  client: HostClient,
  folder: string | undefined,
): Promise<{ path: string; project: ProjectView | null }> {
  const project = folder === undefined ? null : await client.call('projects.find', { folder });
  return { path: project?.file ?? (await client.call('host.identify', {})).configPath, project };
}

/** For `catch`. A server that is not in the file may be in the other one, which `--project` chooses. */
export const pointToOtherFile =
  (client: HostClient, server: string, project: ProjectView | null) =>
  async (error: unknown): Promise<never> => {
    if (!(error instanceof TalariaError) || error.code !== 'not-found') throw error;
    if (project && !project.servers.includes(server))
      throw new TalariaError('not-found', say('projects:notInFile', { server, file: project.file }));
    const here = project ? null : await projectAt(client, undefined);
    if (!here?.servers.includes(server)) throw error;
    throw new TalariaError('not-found', say('projects:onlyInFile', { server, file: here.file }));
  };

/** What a user should know after servers were added or changed. It goes to stderr, also with `--json`. */
export async function warnAfterSaving(
  client: HostClient,
  saved: Saved,
  servers: string[],
  projectBefore: ProjectView | null,
): Promise<void> {
  if (saved.project !== undefined) {
    for (const { name } of saved.kept)
      warn(`A secret went to the keychain. The file names it as \${${name}}.`);
    const project = await client.call('projects.find', { folder: saved.project });
    if (projectBefore?.trust === 'none' && project.trust === 'trusted')
      warn(say('projects:trustedWithFile', { path: project.path, word: shellWord(project.path) }).message);
    warnIfUntrusted(project);
    return;
  }
  if (saved.hermesStartsToo) warn(say('editing:hermesStartsToo', { count: servers.length }).message);
  if (!saved.changed || servers.length === 0) return;
  const { literal } = await client.call('secrets.overview', {});
  const count = literal.filter(({ server }) => servers.includes(server)).length;
  if (count > 0)
    warn(
      `That leaves ${counted(count, 'secret')} in the config in plain text. To mend that, run: talaria secret move`,
    );
}

/** Some problems, such as an unset variable, show only once an entry is in its file. */
export function warnOfNewProblems(path: string, { problems }: Saved, alreadySaid: Message[]): void {
  const said = new Set(alreadySaid.map(({ message }) => message));
  for (const problem of problems) if (!said.has(problem.message)) warn(describeProblem(path, problem));
}

export function printSaved(
  path: string,
  { json }: Common,
  saved: Saved,
  done: string,
  fields: object = {},
): void {
  const { changed, problems } = saved;
  if (json) {
    printJson({ path, changed, ...fields, problems: problems.map(({ phrase, ...problem }) => problem) });
    return;
  }
  print(changed ? `${done} in ${path}.` : `${path} already says so.`);
  for (const problem of problems) warn(describeProblem(path, problem));
}
