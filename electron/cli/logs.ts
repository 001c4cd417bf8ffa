import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { fieldsOf } from '#core/activity/event-fields';
import { FORMATS, pagesOf } from '#core/activity/export';
import type { HostClient } from '#shared/contract/client';
import { isAbout, TalariaError } from '#shared/errors';
import type { HistoryEvent, HistoryFilter } from '#shared/history';
import { say } from '#shared/message';
import { parseServerId } from '#shared/server-id';
import type { Common } from './command';
import { plain, warn } from './output';
import { withHost } from './with-host';

const POLL_MS = 250;
const PAGE_EVENTS = 1000;

export interface LogsRequest {
  filter: HistoryFilter;
  limit?: number;
  follow?: boolean;
  csv?: boolean;
}

function lineOf(event: HistoryEvent): string {
  const { agent, tool, outcome, ms, text, project } = fieldsOf(event);
  const parts = [
    parseServerId(event.server).name,
    tool,
    agent && `by ${agent}`,
    project && `in ${project}`,
    outcome,
    ms !== null && `${ms} ms`,
    text,
  ];
  const line = [new Date(event.time).toISOString(), event.kind.padEnd(8), ...parts]
    .filter(Boolean)
    .join('  ');
  // Indented, so that no line from a server can pass for an event.
  return `${plain(line).replaceAll('\n', '\n    ')}\n`;
}

const TEXT = { head: '', body: (events: HistoryEvent[]): string => events.map(lineOf).join('') };

async function write(text: string): Promise<void> {
  if (text && !process.stdout.write(text)) await once(process.stdout, 'drain');
}

/** The id after which the newest `count` matches begin. */
async function startOfNewest(client: HostClient, filter: HistoryFilter, count: number): Promise<number> {
  if (count === 0) return (await client.call('history.page', { order: 'newest', limit: 1 })).lastId;
  for (let left = count, before: number | undefined; ;) {
    const limit = Math.min(left, PAGE_EVENTS);
    const { events, more } = await client.call('history.page', { ...filter, before, order: 'newest', limit });
    left -= events.length;
    before = events.at(-1)?.id;
    if (!more || before === undefined) return 0;
    if (left === 0) return before - 1;
  }
}

async function requireKnown(client: HostClient, server: string): Promise<void> {
  const { servers } = await client.call('history.summary', {});
  const { serverNames } = (await client.call('state.snapshot', {})).slices;
  if (![...servers, ...serverNames].some((id) => id === server || parseServerId(id).name === server))
    throw new TalariaError('not-found', say('errors:unknownServer', { server }));
}

/** Damage is found by reading it, so this comes after the events. */
async function tellOfTrouble(client: HostClient): Promise<void> {
  const { notice, problem } = (await client.call('state.snapshot', {})).slices.history;
  for (const sentence of [notice, problem]) if (sentence) warn(sentence.message);
}

export async function printLogs(options: Common, { filter, limit, follow, csv }: LogsRequest): Promise<void> {
  const format = csv ? FORMATS.csv : options.json ? FORMATS.jsonl : TEXT;
  let after: number | undefined;

  async function printFrom(client: HostClient): Promise<void> {
    if (after === undefined) {
      if (filter.name !== undefined) await requireKnown(client, filter.name);
      after = limit === undefined ? 0 : await startOfNewest(client, filter, limit);
      await write(format.head);
    }
    for (let isFirst = true; ; isFirst = false) {
      for await (const page of pagesOf((query) => client.call('history.page', query), filter, after)) {
        await write(format.body(page.events));
        after = page.reached;
      }
      if (isFirst) await tellOfTrouble(client);
      if (!follow) return;
      await delay(POLL_MS);
    }
  }

  for (;;) {
    try {
      await withHost(options, ({ client }) => printFrom(client));
      return;
    } catch (error) {
      // The history outlives a host that quits, so reading goes on from the file.
      if (!isAbout('host', error)) throw error;
      await delay(POLL_MS);
    }
  }
}
