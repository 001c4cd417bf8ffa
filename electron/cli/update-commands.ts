import { createInterface } from 'node:readline/promises';
import { InvalidArgumentError, Option } from '@commander-js/extra-typings';
import type { ToolChanges } from '#shared/catalog';
import type { HostClient } from '#shared/contract/client';
import type { FailedUpdate, PreviewOutcome, UpdatePreview, VersionView } from '#shared/updates';
import { fail, failWith, type Program } from './command';
import { counted, failureFields, print, printJson, shellWord, table, warn } from './output';
import { findServer, inProjectOption, serversIn, withHostIn } from './workplace';

const NO_CHANGES: ToolChanges = { added: [], removed: [], changed: [] };

function updateFields(name: string, outcome: PreviewOutcome): object {
  const { added, removed, changed } = outcome.kind === 'ready' ? outcome.changes : NO_CHANGES;
  const tools = {
    added: added.map((tool) => tool.name),
    removed: removed.map((tool) => tool.name),
    changed: changed.map(({ after }) => after.name),
  };
  const trouble = outcome.kind === 'failed' && failureFields(outcome.failure);
  return { name, from: outcome.from, to: outcome.to, tools, ...trouble };
}

/** A script's variable that was never set must not come to mean the latest. */
function parseVersion(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('Give a version or a tag.');
  return text.trim();
}

async function confirm(question: string): Promise<boolean> {
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  try {
    return /^y(es)?$/i.test((await prompt.question(`${question} [y/N] `)).trim());
  } finally {
    prompt.close();
  }
}

async function switchTo(
  client: HostClient,
  name: string,
  preview: UpdatePreview,
  { json, undo, yes }: Partial<Record<'json' | 'undo' | 'yes', true>>,
): Promise<UpdatePreview | FailedUpdate> {
  const asks =
    !yes && !json && !preview.byHand && [process.stdin, process.stdout].every(({ isTTY }) => isTTY);
  if (asks && !(await confirm('Switch?'))) {
    fail();
    return preview;
  }
  // In a script nobody has read the changes, so where they are held, they still are.
  const outcome = await client.call('updates.apply', { id: preview.id, accept: yes ?? asks });
  if (outcome.kind === 'failed') return outcome;
  const word = shellWord(name);
  if (!json) print(undo ? 'Switched back.' : `Switched. To go back, run: talaria update ${word} --undo`);
  if (preview.to === null)
    warn(
      `Its entry names no version again, so ${preview.from ?? 'the newer one'} may still run. To choose one, run: talaria update ${word} --to VERSION`,
    );
  if (outcome.held > 0)
    warn(`That leaves ${counted(outcome.held, 'tool')} held. To approve, run: talaria approve ${word}`);
  return preview;
}

function addOutdated(program: Program): void {
  program
    .command('outdated')
    .description('list the servers whose package has a newer release')
    .addOption(inProjectOption)
    .action(({ project: folder }) =>
      withHostIn(program.opts(), folder, async ({ client, project }) => {
        const servers = serversIn(project, (await client.call('state.snapshot', {})).servers);
        const views = await client.call('updates.check', { names: servers.map(({ name }) => name) });
        const nameOf = ({ server }: VersionView): string =>
          servers.find(({ name }) => name === server)?.label ?? server;
        // One that may be behind is listed too, with what is not known left empty.
        const rows = views
          .filter(({ isBehind, current, problem }) => isBehind || current === null || problem)
          .map((view) => ({
            name: nameOf(view),
            package: view.package,
            current: view.current,
            latest: view.problem ? null : view.latest,
            pinned: view.pinned,
          }));
        const lines = rows.map(({ name, package: named, current, latest, pinned }) => [
          ...[name, named, current ?? '?', latest ?? '?'],
          pinned ? 'yes' : 'no',
        ]);
        if (program.opts().json) printJson(rows);
        else if (rows.length > 0)
          print(table([['NAME', 'PACKAGE', 'CURRENT', 'LATEST', 'PINNED'], ...lines]));
        else
          print(views.length > 0 ? 'Every package is up to date.' : 'No server runs an npm or PyPI package.');
        for (const view of views) {
          if (!view.problem) continue;
          warn(`${nameOf(view)}: ${view.problem.message}`);
          fail();
        }
      }),
    );
}

function addPin(program: Program): void {
  program
    .command('pin')
    .description('write the version that a server runs into its entry')
    .argument('<name>', 'a server of the config')
    .addOption(inProjectOption)
    .action((name, { project }) =>
      withHostIn(program.opts(), project, async ({ client, place }) => {
        const pinned = await client.call('updates.pin', {
          ...place,
          name: await findServer(client, name, project),
        });
        if (program.opts().json) printJson({ name, ...pinned });
        else
          print(
            `${name} is ${pinned.changed ? 'now' : 'already'} pinned to ${pinned.package} ${pinned.version}.`,
          );
      }),
    );
}

function addUpdate(program: Program): void {
  program
    .command('update')
    .description('try a server’s newer release, show how its tools differ, and switch to it')
    .argument('<name>', 'a server of the config')
    .option('--to <version>', 'this version or tag, not the latest', parseVersion)
    .addOption(new Option('--undo', 'go back to the version before the last update').conflicts('to'))
    .option('--dry-run', 'show the difference, and switch nothing')
    .option('-y, --yes', 'do not ask, and approve the new and changed tools')
    .addOption(inProjectOption)
    .action((name, { to, undo, dryRun, yes, project }) =>
      withHostIn(program.opts(), project, async ({ client, place }) => {
        const { json } = program.opts();
        const onProgress = (step: string): void => {
          if (process.stderr.isTTY) warn(`${step}…`);
        };
        const server = { ...place, name: await findServer(client, name, project) };
        let outcome = await client.call('updates.preview', { ...server, to, undo }, { onProgress });
        if (outcome.kind === 'ready') {
          // Loaded late, because it brings the diff library.
          if (!json) print((await import('./update-output')).describePreview(name, outcome));
          if (!dryRun) outcome = await switchTo(client, name, outcome, { json, undo, yes });
          else if (outcome.byHand) warn(outcome.byHand.message);
        }
        if (json) printJson(updateFields(name, outcome));
        else if (outcome.kind === 'current') print(`${name} is at ${outcome.to ?? ''} already.`);
        if (outcome.kind !== 'failed') return;
        failWith(`${name} ${outcome.to ?? ''}`.trim(), outcome.failure);
        warn(`${name} stays at ${outcome.from ?? 'its version'}.`);
      }),
    );
}

export function addUpdateCommands(program: Program): void {
  addOutdated(program);
  addPin(program);
  addUpdate(program);
}
