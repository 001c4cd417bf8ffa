import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { Argument, InvalidArgumentError } from '@commander-js/extra-typings';
import { expandHome } from '#core/config/locate';
import type { AppView, ConnectionChange, FileChange, Share } from '#shared/connect';
import { SCOPES } from '#shared/config-keys';
import type { CommandMachine } from '#shared/contract/connect';
import { APP_IDS } from '#shared/import';
import { say, type PhraseId } from '#shared/message';
import { changeAgents } from './agent-commands';
import type { Common, Program } from './command';
import { print, printJson, table } from './output';
import { withHost } from './with-host';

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

function thisMachine(): CommandMachine {
  // The host has another working folder.
  const folderIn = (name: string): string => {
    const folder = process.env[name];
    return folder ? resolve(expandHome(folder, homedir())) : '';
  };
  return { userHome: homedir(), env: Object.fromEntries(PLACES.map((name) => [name, folderIn(name)])) };
}

function withShare(text: string, earlier: Share[] = []): Share[] {
  const at = text.lastIndexOf('=');
  const scope = SCOPES.find((known) => known === text.slice(at + 1));
  if (at < 1 || !scope) throw new InvalidArgumentError(say('connect:cli.badShare').message);
  return [...earlier, { name: text.slice(0, at), scope }];
}

/** Each moved server's scope, and the case for and against each scope that one of them has or could have. */
function printSharing({ sharing }: ConnectionChange): void {
  if (sharing.length === 0) return;
  const rows = sharing.map(({ name, scope, choices }) => [
    name,
    scope,
    choices.flatMap((other) => (other.scope === scope ? [] : other.scope)).join(', '),
  ]);
  print(table([['SERVER', 'SCOPE', 'COULD BE'], ...rows]));
  const choices = sharing.flatMap((row) => row.choices);
  const tradeOffs = new Map(choices.map(({ scope, tradeOff }) => [scope, tradeOff.message]));
  for (const [scope, tradeOff] of tradeOffs) print(`${scope}: ${tradeOff}`);
  print(`${say('connect:cli.share').message}\n`);
}

async function diffOf({ path, before, after }: FileChange): Promise<string> {
  // Loaded late, because every other command would pay for the library.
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
  const sharing = change.sharing.map((row) => ({ ...row, choices: row.choices.map(({ scope }) => scope) }));
  const files = await Promise.all(
    change.files.map(async (file) => ({ path: file.path, diff: await diffOf(file) })),
  );
  const stayed = change.stayed.map(({ name, reason }) => ({ name, reason: reason.message }));
  const notes = change.notes.map(({ message }) => message);
  if (change.needsHost && files.length > 0) notes.push(say('connect:cli.startAtLogin').message);
  if (json) {
    printJson({ app, changed: files.length > 0, files, moved, stayed, sharing, notes, backup });
    return;
  }
  for (const { diff } of files) print(diff);
  printSharing(change);
  for (const entry of stayed) print(say('connect:cli.stays', entry).message);
  for (const note of notes) print(note);
  if (backup) print(say('connect:cli.backup', { path: backup }).message);
  print(say(outcome, { app }).message);
}

function printApps({ json }: Common, apps: AppView[]): void {
  const listed = apps.map(({ id, name, path, installed, state, reasons, problem }) => {
    const found = state === 'apart' ? 'not-connected' : state;
    return {
      app: id,
      name,
      state: installed || state === 'stale' ? found : 'not-found',
      reason: reasons.map(({ message }) => message).join(' ') || null,
      path,
      error: problem?.message ?? null,
      line: problem?.line ?? null,
    };
  });
  if (json) {
    printJson(listed);
    return;
  }
  const rows = listed.map(({ app, state, path, error, line }) => [
    app,
    state,
    [path, line, error].filter(Boolean).join(': '),
  ]);
  print(table([['APP', 'STATE', 'FILE'], ...rows]));
  for (const { app, reason } of listed)
    if (reason)
      print(`
${say('connect:cli.stale', { app, reason }).message}`);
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
    .option('--move', 'also hand its servers to Talaria')
    .option(
      '--share <name=scope>',
      'share a moved server per project, or with the machine (repeatable)',
      withShare,
    )
    .option('--dry-run', DRY_RUN_HELP)
    .action(async (app, { move, share, dryRun }) => {
      const change = await changeAgents(program.opts(), (client) =>
        client.call('apps.connect', { app, move, share, dryRun, machine: thisMachine() }),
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
