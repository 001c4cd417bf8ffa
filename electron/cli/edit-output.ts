import type { HostClient } from '#shared/contract/client';
import type { Saved } from '#shared/edits';
import { say } from '#shared/message';
import type { Common } from './command';
import { counted, describeProblem, print, printJson, warn } from './output';

/** What a user should know after servers were added or changed. It goes to stderr, also with `--json`. */
export async function warnAfterSaving(client: HostClient, saved: Saved, servers: string[]): Promise<void> {
  if (saved.hermesStartsToo) warn(say('editing:hermesStartsToo', { count: servers.length }).message);
  if (!saved.changed || servers.length === 0) return;
  const { literal } = await client.call('secrets.overview', {});
  const count = literal.filter(({ server }) => servers.includes(server)).length;
  if (count > 0)
    warn(
      `That leaves ${counted(count, 'secret')} in the config in plain text. To mend that, run: talaria secret move`,
    );
}

export async function printSaved(
  client: HostClient,
  { json }: Common,
  saved: Saved,
  done: string,
  fields: object = {},
): Promise<void> {
  const { configPath: path } = await client.call('host.identify', {});
  const { changed, problems } = saved;
  if (json) {
    printJson({ path, changed, ...fields, problems: problems.map(({ phrase, ...problem }) => problem) });
    return;
  }
  print(changed ? `${done} in ${path}.` : `${path} already says so.`);
  for (const problem of problems) warn(describeProblem(path, problem));
}
