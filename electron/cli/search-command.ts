import { InvalidArgumentError } from '@commander-js/extra-typings';
import type { HostClient } from '#shared/contract/client';
import type { InputOf } from '#shared/contract/index';
import { TalariaError } from '#shared/errors';
import { MOST_RESULTS, type IndexState, type RegistryResult, type SyncOutcome } from '#shared/registry';
import type { Program } from './command';
import { counted, firstLine, print, printJson, table, warn } from './output';
import { withHost } from './with-host';

const CLEAR_LINE = '\r\x1b[K';

function parseLimit(text: string): number {
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= MOST_RESULTS) return Number(text);
  throw new InvalidArgumentError(`Give a number from 1 to ${MOST_RESULTS}.`);
}

async function sync(client: HostClient): Promise<SyncOutcome> {
  const show = (text: string): void => {
    if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE + text);
  };
  show('Reading the registry…');
  return client
    .call('registry.sync', {}, { onProgress: ({ received }) => show(`Reading the registry… ${received}`) })
    .finally(() => show(''));
}

function describeIndex({ entries, syncedAt }: IndexState): string {
  return syncedAt === null
    ? `Only the ${counted(entries, 'server')} read so far could be searched.`
    : `These results are from the index of ${new Date(syncedAt).toISOString()}.`;
}

async function search(client: HostClient, input: InputOf<'registry.search'>): Promise<RegistryResult[]> {
  const stored = await client.call('registry.search', input);
  if (!stored.index.isDue) return stored.results;
  const { failure, skipped } = await sync(client);
  const { results, index } = await client.call('registry.search', input);
  // With nothing to search, "no match" would be untrue.
  if (failure && index.entries === 0) throw new TalariaError('unavailable', failure);
  if (skipped > 0) warn(`Skipped ${counted(skipped, 'malformed listing')} of the registry.`);
  if (failure) warn(`${failure.message} ${describeIndex(index)}`);
  return results;
}

function rowOf(result: RegistryResult): string[] {
  const { name, version, kinds, publisher, installedAs, deprecated, description } = result;
  const marks = [installedAs !== null && '[installed] ', deprecated && '[deprecated] ']
    .filter(Boolean)
    .join('');
  const by = publisher.kind === 'github' ? `@${publisher.name}` : publisher.name;
  return [name, by, firstLine(version, 20), kinds.join(','), marks + firstLine(description, 70)];
}

function jsonOf(result: RegistryResult): object {
  const { name, title, description, version, kinds, installedAs, publisher, deprecated } = result;
  return { name, title, description, version, kinds, installed: installedAs !== null, publisher, deprecated };
}

export function addSearchCommand(program: Program): void {
  program
    .command('search')
    .description('find servers in the MCP registry')
    .argument('<query...>', 'a product, a task or a registry name')
    .option('-n, --limit <count>', 'the most results to show', parseLimit, 20)
    .action(async (words, { limit }) => {
      const options = program.opts();
      const results = await withHost(options, ({ client }) =>
        search(client, { query: words.join(' '), limit }),
      );
      if (options.json) printJson(results.map(jsonOf));
      else if (results.length === 0) print('No server matches.');
      else print(table([['NAME', 'PUBLISHER', 'VERSION', 'KINDS', 'DESCRIPTION'], ...results.map(rowOf)]));
    });
}
