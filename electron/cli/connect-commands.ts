import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { Argument } from '@commander-js/extra-typings';
import { expandHome } from '#core/config/locate';
import type { AppView, ConnectionChange, FileChange } from '#shared/connect';
import type { Machine } from '#shared/contract/connect';
import { APP_IDS } from '#shared/import';
import { say, type PhraseId } from '#shared/message';
import { changeAgents } from './agent-commands';
import type { Common, Program } from './command';
import { print, printJson, table } from './output';
import { withHost } from './session';

const appArgument = new Argument('<app>', 'which app').choices(APP_IDS);
const DRY_RUN_HELP = 'show the change, and make none';

const PLACES = [
  'XDG_CONFIG_HOME',
  'APPDATA',
  'LOCALAPPDATA',
  'HERMES_HOME',
  'CLINE_DIR',
  'CODEX_HOME',
  'CLAUDE_CONFIG_DIR',
  'GEMINI_CLI_HOME',
];

function thisMachine(): Machine {
  // The host has another working folder.
  const folderIn = (name: string): string => {
    const folder = process.env[name];
    return folder ? resolve(expandHome(folder, homedir())) : '';
  };
  return { userHome: homedir(), env: Object.fromEntries(PLACES.map((name) => [name, folderIn(name)])) };
}

async function diffOf({ path, before, after }: FileChange): Promise<string> {
  const { diffLines } = await import('diff');
  const lines = diffLines(before, after).flatMap(({ added, removed, value }) =>
    value
      .replace(/\n$/, '')
      .split('\n')
      .map((line) => `${added ? '+' : removed ? '-' : ' '} ${line}`),
  );
  return [path, ...lines, ''].join('\n');
}

async function report(
  { json }: Common,
  app: string,
  change: ConnectionChange,
  outcome: PhraseId,
): Promise<void> {
  const { moved, backup } = change;
  const files = await Promise.all(
    change.files.map(async (file) => ({ path: file.path, diff: await diffOf(file) })),
  );
  const stayed = change.stayed.map(({ name, reason }) => ({ name, reason: reason.message }));
  const notes = change.notes.map(({ message }) => message);
  if (change.needsHost && files.length > 0) notes.push(say('connect:cli.startAtLogin').message);
  if (json) {
    printJson({ app, changed: files.length > 0, files, moved, stayed, notes, backup });
    return;
  }
  for (const { diff } of files) print(diff);
  for (const entry of stayed) print(say('connect:cli.stays', entry).message);
  for (const note of notes) print(note);
  if (backup) print(say('connect:cli.backup', { path: backup }).message);
  print(say(outcome, { app }).message);
}

function printApps({ json }: Common, apps: AppView[]): void {
  const listed = apps.map(({ id, name, path, installed, state, problem }) => {
    const apart = installed ? 'not-connected' : 'not-found';
    return {
      app: id,
      name,
      state: state === 'apart' ? apart : state,
      path,
      error: problem?.message ?? null,
      line: problem?.line ?? null,
    };
  });
  if (json) printJson(listed);
  else
    print(
      table([
        ['APP', 'STATE', 'FILE'],
        ...listed.map(({ app, state, path, error, line }) => [
          app,
          state,
          [path, line, error].filter(Boolean).join(': '),
        ]),
      ]),
    );
}

export function addConnectCommands(program: Program): void {
  program
    .command('apps')
    .description('show which AI apps are on this machine, and which are connected')
    .action(() =>
      withHost(program.opts(), async ({ client }) =>
        printApps(program.opts(), await client.call('apps.list', { machine: thisMachine() })),
      ),
    );

  program
    .command('connect')
    .description('point an AI app at Talaria')
    .addArgument(appArgument)
    .option('--move', 'also hand its servers to Talaria, so that each runs once')
    .option('--dry-run', DRY_RUN_HELP)
    .action(async (app, { move, dryRun }) => {
      const change = await changeAgents(program.opts(), (client) =>
        client.call('apps.connect', { app, move, dryRun, machine: thisMachine() }),
      );
      const done = change.files.length > 0 ? 'connect:cli.connected' : 'connect:cli.alreadyConnected';
      await report(program.opts(), app, change, dryRun ? 'connect:cli.dryRun' : done);
    });

  program
    .command('disconnect')
    .description('undo “connect”, keeping what you changed since')
    .addArgument(appArgument)
    .option('--dry-run', DRY_RUN_HELP)
    .action(async (app, { dryRun }) => {
      const change = await changeAgents(program.opts(), (client) =>
        client.call('apps.disconnect', { app, dryRun, machine: thisMachine() }),
      );
      const done = change.files.length > 0 ? 'connect:cli.disconnected' : 'connect:cli.nothingToUndo';
      await report(program.opts(), app, change, dryRun ? 'connect:cli.dryRun' : done);
    });
}
