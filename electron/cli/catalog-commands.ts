import { text as readAll } from 'node:stream/consumers';
import { Option } from '@commander-js/extra-typings';
import { Payload } from '#core/base/payload';
import { EXPORT_FORMATS } from '#shared/catalog';
import type { CallProgress } from '#shared/contract/servers';
import { isAbout, TalariaError } from '#shared/errors';
import { isList, isObject } from '#shared/json';
import { failureOf } from '#shared/server';
import { didYouMean, fail, type Program } from './command';
import { describeProblem, firstLine, print, printJson, printJsonText, table, warn } from './output';
import { inProjectOption, serversIn, warnOfProject, withHostIn, type PlacedHost } from './workplace';

function describeBlock(block: unknown): string {
  if (!isObject(block)) return JSON.stringify(block);
  const content = isObject(block.resource) ? block.resource : block;
  if (typeof content.text === 'string') return content.text;
  const details = [block.type, content.mimeType, content.uri].filter((detail) => typeof detail === 'string');
  return `[${details.join(', ')}; --json shows it whole]`;
}

function printResult(result: Payload): void {
  const { content, isError } = result.value;
  const blocks = isList(content) ? content.map(describeBlock) : [];
  (isError === true ? warn : print)(
    blocks.length > 0 ? blocks.join('\n') : (result.source('structuredContent') ?? result.text),
  );
}

/** Only for a person at a terminal: a script may take what is on stderr for the error. */
function showProgress({ progress, total, message }: CallProgress): void {
  if (!process.stderr.isTTY) return;
  warn(`[${total === null ? progress : `${progress}/${total}`}] ${firstLine(message ?? '')}`.trimEnd());
}

/** A running host has its machine-wide servers listed already. The others start only when they are asked for. */
async function completeCatalog(
  { client, temporary, place, project }: PlacedHost,
  only: string | undefined,
): Promise<void> {
  if (temporary) return client.call('catalog.complete', { ...place, server: only });
  const { servers } = await client.call('state.snapshot', {});
  const waiting = serversIn(project, servers).filter(
    ({ label, scope, status }) =>
      (only ?? label) === label && scope !== 'machine' && status.state !== 'disabled' && !failureOf(status),
  );
  await Promise.all(waiting.map(({ label }) => client.call('catalog.complete', { ...place, server: label })));
}

/** Says which servers are missing from a list of tools. Returns whether any is. */
async function warnOfUnlisted({ client, project }: PlacedHost, only: string | undefined): Promise<boolean> {
  const { servers, slices } = await client.call('state.snapshot', {});
  const { parses, problems, path } = slices.config;
  if (!parses) for (const problem of problems) warn(describeProblem(path, problem));
  const unlisted = serversIn(project, servers).filter(
    ({ label, tools, status }) =>
      (only ?? label) === label && tools.total === 0 && status.state !== 'connected',
  );
  for (const { label: name, status } of unlisted) {
    const failure = failureOf(status);
    if (failure) warn(`${name} is not listed: ${failure.summary.message} ${failure.nextStep.message}`);
    else if (only !== undefined || status.state !== 'disabled')
      warn(`${name} is not listed: it is ${status.state}.`);
  }
  return only === undefined ? !parses && servers.length === 0 : unlisted.length > 0;
}

export function addCatalogCommands(program: Program): void {
  program
    .command('tools')
    .description('list the tools that agents get')
    .option('--server <name>', 'only this server’s')
    .addOption(
      new Option('--format <format>', 'print definitions in this API’s format').choices(EXPORT_FORMATS),
    )
    .addOption(inProjectOption)
    .action(({ server, format, project }) =>
      withHostIn(program.opts(), project, async (session) => {
        const { client, place } = session;
        warnOfProject(session.project);
        await completeCatalog(session, server);
        const tools = await client.call('catalog.export', { ...place, server, format: format ?? 'mcp' });
        const rows = tools.map(({ name, description }) => [
          String(name),
          typeof description === 'string' ? firstLine(description) : '',
        ]);
        if (format ?? program.opts().json) printJson(tools);
        else print(tools.length > 0 ? table(rows) : 'There are no tools.');
        if (await warnOfUnlisted(session, server)) fail();
      }),
    );

  program
    .command('call')
    .description('call one tool')
    .argument('<tool>', 'its prefixed name, as “talaria tools” lists it')
    .argument('[json]', 'its arguments as a JSON object; - reads them from stdin', '{}')
    .addOption(inProjectOption)
    .action(async (name, json, { project: folder }, command) => {
      const argumentsJson = json === '-' ? await readAll(process.stdin) : json;
      const reply = await withHostIn(
        program.opts(),
        folder,
        async ({ client, temporary, place, project }) => {
          warnOfProject(project);
          if (temporary) await client.call('catalog.complete', { ...place, tool: name });
          return client
            .call('tools.call', { ...place, name, argumentsJson }, { onProgress: showProgress })
            .catch(async (error: unknown) => {
              if (!(error instanceof TalariaError) || error.code !== 'not-found') throw error;
              const names = (await client.call('catalog.list', place)).map((tool) => tool.name);
              throw new Error(error.message + didYouMean(name, names), { cause: error });
            });
        },
      ).catch((error: unknown) => {
        if (isAbout('arguments', error)) command.error(`error: ${error.message}`);
        throw error;
      });
      const result = Payload.parse(reply.json);
      const isError = result.value.isError === true;
      if (program.opts().json) printJsonText(result.with({ isError }).text);
      else printResult(result);
      if (isError) fail();
    });
}
