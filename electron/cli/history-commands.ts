import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { InvalidArgumentError, Option } from '@commander-js/extra-typings';
import { projectOf } from '#core/projects/project-folder';
import { ACTIVITY_KINDS, CALL_OUTCOMES, type ActivityKind } from '#shared/activity';
import { RETENTION } from '#shared/history';
import type { Program } from './command';
import { print, printJson, warn } from './output';
import { parseFolder } from './project-option';
import { withHost } from './with-host';

const UNIT_MS = new Map([
  ['s', 1000],
  ['m', 60_000],
  ['h', 3_600_000],
  ['d', 86_400_000],
]);

function parseMoment(text: string): number {
  const unit = /^\d+[a-z]$/.test(text) ? UNIT_MS.get(text.slice(-1)) : undefined;
  if (unit) return Date.now() - parseInt(text) * unit;
  // A date with no time would be read as midnight in UTC.
  const moment = /^\d{4}-\d\d-\d\d/.test(text)
    ? Date.parse(text.length === 10 ? `${text}T00:00` : text)
    : NaN;
  if (Number.isNaN(moment))
    throw new InvalidArgumentError(
      'Give an age such as 90s, 15m, 2h or 7d, or a time such as 2026-01-05T09:00.',
    );
  return moment;
}

function parseCount(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number.');
}

function parseKinds(text: string, earlier: ActivityKind[] | undefined): ActivityKind[] {
  const kinds = text.split(',').map((name) => {
    const kind = ACTIVITY_KINDS.find((known) => known === name);
    if (kind) return kind;
    throw new InvalidArgumentError(`The kinds are ${ACTIVITY_KINDS.join(', ')}.`);
  });
  return [...(earlier ?? []), ...kinds];
}

/** A project that has gone still has its history. */
function parseProject(text: string): string {
  const folder = parseFolder(text);
  return (existsSync(folder) ? projectOf(folder, homedir()) : null) ?? folder;
}

const megabytes = (bytes: number): string => `${Number((bytes / 2 ** 20).toFixed(1))} MB`;

export function addHistoryCommands(program: Program): void {
  program
    .command('logs')
    .description('print the history, oldest first')
    .argument('[name]', 'only the servers of this name')
    .option('--kind <kinds>', `only these, with commas between: ${ACTIVITY_KINDS.join(', ')}`, parseKinds)
    .option('--agent <name>', 'only this agent’s calls')
    .option('--project <folder>', 'only what happened in this project', parseProject)
    .addOption(new Option('--outcome <outcome>', 'only calls that ended so').choices(CALL_OUTCOMES))
    .option('--search <words>', 'only events that hold all these words')
    .option('--since <time>', 'an age such as 15m, 2h or 7d, or a date and time', parseMoment)
    .option('-n, --limit <count>', 'only the newest so many', parseCount)
    .option('-f, --follow', 'go on printing events as they happen')
    .addOption(new Option('--csv', 'print CSV'))
    .action(async (name, { kind: kinds, search: text, limit, follow, csv, ...rest }, command) => {
      if (csv && program.opts().json) command.error('error: choose either --csv or --json');
      // Loaded late, because it brings the CSV writer, which no other command needs.
      const { printLogs } = await import('./logs');
      await printLogs(program.opts(), { filter: { name, kinds, text, ...rest }, limit, follow, csv });
    });

  const history = program.command('history').description('show how much history is kept, or clear it');
  history.action(async () => {
    const options = program.opts();
    const { bytes, oldest, view } = await withHost(options, async ({ client }) => ({
      ...(await client.call('history.summary', {})),
      view: (await client.call('state.snapshot', {})).slices.history,
    }));
    const since = oldest === null ? null : new Date(oldest).toISOString();
    if (options.json) printJson({ bytes, oldest: since, problem: view.problem?.message ?? null });
    else if (since === null) print('The history is empty.');
    else
      print(
        `${megabytes(bytes)} since ${since}, of at most ${megabytes(RETENTION.bytes)} and ${RETENTION.days} days.`,
      );
    for (const sentence of [view.notice, view.problem]) if (sentence) warn(sentence.message);
  });

  history
    .command('clear')
    .description('erase every event, for good')
    .action(async () => {
      const options = program.opts();
      await withHost(options, ({ client }) => client.call('history.clear', { undoable: false }));
      if (options.json) printJson({ cleared: true });
      else print('The history is cleared.');
    });

  program
    .command('support-bundle')
    .description('gather versions, the config, states and recent events, with secrets removed')
    .argument('[file]', 'where to write it, in place of stdout')
    .action(async (file) => {
      const options = program.opts();
      const bundle = await withHost(options, ({ client }) => client.call('support.bundle', {}));
      if (file === undefined) {
        print(bundle.trimEnd());
        return;
      }
      await writeFile(file, bundle, { mode: 0o600 });
      if (options.json) printJson({ path: file });
      else print(`Wrote ${file}. Known secrets are removed; read it before you share it.`);
    });
}
