import { cpSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY_MS } from '#shared/usage';
import { filesHolding } from '../../support/files-holding';
import { callDetail, NEVER, openHistory } from '../../support/history';

function open(options = {}) {
  const opened = openHistory(options);
  const { clock, activity, history } = opened;
  const now = clock.time;
  const at = (daysAgo: number, server: string, detail: object) => {
    clock.time = now - daysAgo * DAY_MS;
    activity.record(server, detail);
    clock.time = now;
  };
  const read = (...ids: string[]) => history.usage(() => ids.map((id) => ({ id, isOn: true })), NEVER);
  const of = async (id: string) => (await read(id)).servers[0];
  return { ...opened, now, at, read, of, daysAgo: (time: number) => (now - time) / DAY_MS };
}
const state = (name: string) => ({ kind: 'state', state: name, failure: null });

test('totals are those of the events, however often they are read meanwhile, and after a restart', async () => {
  const { at, of, history, home } = open();
  const timed = [];
  for (let index = 0; index < 2000; index++) {
    const outcome = ['ok', 'ok', 'error', 'refused', 'cancelled'][index % 5];
    const ms = ((index * 7919) % 1000) ** 1.3;
    if (index % 5 < 3) timed.push(ms);
    at(20 - index / 100, 's', callDetail({ tool: `t${index % 4}`, outcome, ms }));
    if (index % 700 === 0) await Promise.all([of('s'), of('s')]);
  }
  const usage = await of('s');
  expect(usage).toMatchObject({ calls: 2000, errors: 800 });
  expect(usage.tools.map(({ tool, calls }) => `${tool} ${calls}`)).toEqual([
    't0 500',
    't1 500',
    't2 500',
    't3 500',
  ]);
  const exact = timed.sort((a, b) => a - b)[timed.length * 0.95 - 1];
  expect(usage.p95).toBeGreaterThanOrEqual(exact);
  expect(usage.p95).toBeLessThanOrEqual(exact * 1.05);

  history.noteMemory([{ server: 's', bytes: 5e7 }]);
  await history.close();
  expect(await open({ home }).of('s')).toEqual({ ...usage, bytes: 5e7 });
});

test('the period is 30 days, or as much as there is', async () => {
  const long = open();
  long.at(40, 's', callDetail({ tool: 'old' }));
  long.at(29.9, 's', callDetail({ tool: 'kept' }));
  expect((await long.of('s')).tools.map(({ tool }) => tool)).toEqual(['kept']);
  expect(long.daysAgo((await long.read()).since)).toBeLessThanOrEqual(30);

  const short = open();
  expect(short.daysAgo((await short.read()).since)).toBe(0);
  short.at(3, 's', callDetail());
  expect(short.daysAgo((await short.read()).since)).toBe(3);
});

test('a server’s time starts when it was added, renamed or turned on, and a tool’s when it appeared', async () => {
  const { at, read, daysAgo, clock } = open();
  for (const server of ['old', 'paused', 'db']) at(20, server, state('connected'));
  at(19, 'db', callDetail());
  at(15, 'paused', state('disabled'));
  at(5, 'db@/shop', callDetail());
  at(4, 'paused', state('connecting'));
  at(2, 'old', {
    kind: 'refresh',
    reason: 'list-changed',
    added: [{ name: 'fresh' }],
    removed: [],
    changed: [],
  });
  const { servers } = await read('old', 'paused', 'db@/shop', 'renamed');
  expect(servers.map(({ since, calls }) => [daysAgo(since), calls])).toEqual([
    [20, 0],
    [4, 0],
    [5, 1],
    [0, 0],
  ]);
  expect(servers[0].tools.map(({ tool, added }) => [tool, daysAgo(added)])).toEqual([['fresh', 2]]);

  // `db` was out of the config meanwhile, and `renamed` has waited without an event.
  clock.time += 8 * DAY_MS;
  expect((await read('db', 'renamed')).servers.map(({ since }) => daysAgo(since))).toEqual([-8, 0]);
});

test('clearing starts the count again, Undo brings it back, and erasing leaves no name behind', async () => {
  const { at, of, history, daysAgo, home } = open();
  at(10, 'private-server', callDetail({ tool: 'private-tool' }));
  await of('private-server');
  await history.clear(true);
  expect(await of('private-server')).toMatchObject({ calls: 0, tools: [], p95: null });
  expect(daysAgo((await of('private-server')).since)).toBe(0);
  history.undoClear();
  expect(await of('private-server')).toMatchObject({ calls: 1 });
  expect(daysAgo((await of('private-server')).since)).toBe(10);

  await history.clear(false);
  expect(filesHolding(home, ['private-'])).toEqual([]);
});

test('calls that were removed for room leave the totals, and the period says so', async () => {
  const { at, of, store, list, now } = open();
  for (let index = 0; index < 5000; index++)
    at(25 - index / 200, 's', callDetail({ error: 'x'.repeat(100) }));
  expect((await of('s')).calls).toBe(5000);
  await store.prune({ until: now - 30 * DAY_MS, bytes: 500_000 }, NEVER);
  const left = await list();
  expect(left.length).toBeLessThan(4000);
  expect(await of('s')).toMatchObject({ calls: left.length, since: left[0].time });
});

test('a history that release 1 wrote opens whole, and its calls are counted', async () => {
  const home = mkdtempSync(join(tmpdir(), 'h-'));
  cpSync(join(import.meta.dirname, '../../fixtures/files/history-v1.db'), join(home, 'history.db'));
  const { list, clock, of } = open({ home });
  const start = Date.UTC(2026, 0, 5, 9);
  clock.time = start + DAY_MS;
  expect(await of('notes')).toMatchObject({ since: start, calls: 3, errors: 1, p95: 400 });
  expect(await list({ withPayloads: true })).toMatchObject([
    { id: 1, time: start, state: 'connected' },
    { text: 'listening' },
    { tool: 'read', agent: 'cursor', ms: 12 },
    { payloads: { arguments: '{"id":1}', result: '{"content":[]}' } },
    { outcome: 'error', error: 'No such note' },
    { added: [{ name: 'fresh' }] },
    { failure: { cause: 'exited', evidence: ['Error: no disk'] } },
  ]);
});
