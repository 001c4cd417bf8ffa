import { text as readAll } from 'node:stream/consumers';
import { InvalidArgumentError } from '@commander-js/extra-typings';
import {
  applyAskEvent,
  DEFAULT_ASK_ROUNDS,
  MOST_ASK_ROUNDS,
  type AskEntry,
  type AskEvent,
} from '#shared/ask';
import { messageOf, TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { failureOf } from '#shared/server';
import { fail, type Program } from './command';
import { counted, describeProblem, firstLine, print, printJson, printPart, table, warn } from './output';
import { inProjectOption, serversIn, warnOfProject, withHostIn, type PlacedHost } from './workplace';

interface AskOptions {
  server?: string[];
  rounds: number;
  json?: true;
}

function parseRounds(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MOST_ASK_ROUNDS) return Number(text);
  throw new InvalidArgumentError(`Give a number from 1 to ${MOST_ASK_ROUNDS}.`);
}

/** A model that is not offered a server's tools would answer as if they did not exist. */
async function gatherTools(
  { client, place, project }: PlacedHost,
  only: string[] | undefined,
): Promise<void> {
  await Promise.all(
    (only ?? [undefined]).map((server) => client.call('catalog.complete', { ...place, server })),
  );
  const { servers } = await client.call('state.snapshot', {});
  for (const { label: name, status, tools } of serversIn(project, servers)) {
    const failure = tools.total === 0 && (only?.includes(name) ?? true) && failureOf(status);
    if (failure) warn(`${name} is left out: ${failure.summary.message}`);
  }
}

async function reload({ client }: PlacedHost): Promise<void> {
  const { problems } = await client.call('config.reload', {});
  const { configPath } = await client.call('host.identify', {});
  for (const problem of problems) warn(describeProblem(configPath, problem));
  if (problems.some(({ severity }) => severity === 'error')) fail();
}

async function listTools(session: PlacedHost, { server: only, json }: AskOptions): Promise<void> {
  await gatherTools(session, only);
  const all = await session.client.call('catalog.list', session.place);
  const tools = all.filter(({ withheld, server }) => !withheld && (only?.includes(server) ?? true));
  const rows = tools.map(({ name, definition }) => [name, firstLine(definition.description ?? '')]);
  if (json) printJson({ tools: tools.map(({ name }) => name) });
  else print([table(rows), counted(tools.length, 'tool')].join('\n').trimStart());
}

async function converse(session: PlacedHost, prompt: string, options: AskOptions): Promise<void> {
  const { server: servers, rounds, json } = options;
  const { model } = (await session.client.call('state.snapshot', {})).slices;
  if (model.source === 'none') throw new TalariaError('unavailable', model.reason);
  await gatherTools(session, servers);

  let entries: AskEntry[] = [];
  const endLine = (): void => {
    if (!json && entries.at(-1)?.type === 'assistant') print('');
  };
  // The answer goes to stdout and the tool calls to stderr, so that a pipe gets the answer alone.
  function show(event: AskEvent): void {
    if (event.type === 'text') printPart(event.text);
    else if (event.result) warn(`← ${event.result.outcome} in ${Math.round(event.result.ms)} ms`);
    else {
      endLine();
      warn(`→ ${event.name} ${firstLine(event.argumentsJson.replace(/\s+/g, ' '), 200)}`);
    }
  }
  function onProgress(event: AskEvent): void {
    if (!json) show(event);
    entries = applyAskEvent(entries, event);
  }

  const summary = await session.client
    .call('ask.send', { ...session.place, prompt, servers, rounds }, { onProgress })
    .catch((error: unknown) => {
      // The calls that were made have had their effect.
      if (json && entries.some(({ type }) => type === 'tool'))
        printJson({ error: messageOf(error), entries });
      throw error;
    })
    .finally(endLine);
  const last = entries.at(-1);
  if (json) printJson({ text: last?.type === 'assistant' ? last.text : '', ...summary, entries });
  const { count, of } = summary.offered;
  if (count < of) warn(say('sampling:askNarrowed', { offered: count, of }).message);
  if (summary.end === 'done') return;
  warn(say(`sampling:askEnded.${summary.end}`, { count: rounds }).message);
  fail();
}

export function addAskCommand(program: Program): void {
  program
    .command('ask')
    .description('have your model answer one prompt, with the servers’ tools')
    .argument('<prompt...>', 'what to ask; - reads it from stdin; /tools and /reload-mcp work too')
    .option(
      '--server <name>',
      'offer only this server’s tools; can be repeated',
      (name, names?: string[]) => [...(names ?? []), name],
    )
    .option('--rounds <count>', 'the most rounds of tool calls', parseRounds, DEFAULT_ASK_ROUNDS)
    .addOption(inProjectOption)
    .action(async (words, own, command) => {
      const typed = words.join(' ');
      const prompt = (typed === '-' ? await readAll(process.stdin) : typed).trim();
      if (prompt === '') command.error('error: the prompt is empty');
      const options = { ...own, ...program.opts() };
      await withHostIn(options, own.project, async (session) => {
        warnOfProject(session.project);
        if (prompt === '/reload-mcp') await reload(session);
        if (prompt === '/reload-mcp' || prompt === '/tools') await listTools(session, options);
        else await converse(session, prompt, options);
      });
    });
}
