import { once } from 'node:events';
import { expect, test, vi } from 'vitest';
import { Scrubber } from '#core/secrets/scrubber';
import { servePort } from '#core/host/state/serve-port';
import { StateFeed } from '#core/host/state/state-feed';
import { HostClient } from '#shared/contract/client';
import { followState } from '#shared/contract/follow-state';
import { FakeClock } from '../../support/fake-clock';

function connect(handlers, loses = () => false) {
  let deliver;
  const port = servePort(handlers, new Scrubber(), (message) => loses(message) || deliver(message), 'cli');
  return {
    port,
    client: new HostClient({ send: port.receive, onMessage: (listener) => (deliver = listener) }),
  };
}

test('an input is validated before its handler runs', async () => {
  const handler = vi.fn();
  const { client } = connect({ 'servers.restart': handler });
  await expect(client.call('servers.restart', { name: 3 })).rejects.toMatchObject({ code: 'invalid' });
  await expect(client.call('constructor', {})).rejects.toMatchObject({ code: 'not-found' });
  expect(handler).not.toHaveBeenCalled();
});

test('an unexpected error crosses as a value with a code, scrubbed', async () => {
  const { client } = connect({ 'config.reload': () => Promise.reject(new Error('at password=hunter2')) });
  const error = await client.call('config.reload', {}).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: 'internal', message: expect.stringContaining('[REDACTED]') });
  expect(JSON.stringify(error)).not.toContain('hunter2');
});

test('cancelling a call, or closing the port, aborts its handler', async () => {
  const signals = [];
  const { client, port } = connect({
    'state.watch': (_, { signal }) => signals.push(signal) && once(signal, 'abort'),
  });
  const cancel = new AbortController();
  const cancelled = client.call('state.watch', {}, { signal: cancel.signal });
  void client.call('state.watch', {});
  cancel.abort();
  await expect(cancelled).rejects.toMatchObject({ code: 'cancelled' });
  expect(signals.map(({ aborted }) => aborted)).toEqual([true, false]);
  port.close();
  expect(signals[1].aborted).toBe(true);
});

test('many views are checked over several batches, and one that is known to have changed does not wait', async () => {
  const clock = new FakeClock();
  const names = Array.from({ length: 120 }, (_, n) => `s${n}`);
  const feed = new StateFeed(clock, { slices: () => ({}), server: (name) => ({ name }) });
  const batches = [];
  feed.batches.on(({ servers }) => batches.push(servers.map(({ name }) => name)));
  feed.recheck(names);
  feed.serverChanged('s119');
  await clock.advance(1000);
  expect(batches).toEqual([['s119', ...names.slice(0, 50)], names.slice(50, 100), names.slice(100, 119)]);
  expect(clock.timers.size).toBe(0);
});

test('changes arrive as one batch, and a lost batch is made up for by a new snapshot', async () => {
  const clock = new FakeClock();
  const counts = { a: 0, b: 0 };
  const feed = new StateFeed(clock, {
    slices: () => ({ serverNames: ['a', 'b'] }),
    server: (name) => ({ name, count: counts[name] }),
  });
  const handlers = {
    'state.snapshot': vi.fn(() => feed.snapshot()),
    'state.watch': (_, { report }) => new Promise(() => feed.batches.on(report)),
  };
  const { client } = connect(handlers, ({ type, value }) => type === 'progress' && value.sequence === 2);
  let seen;
  void followState(client, (snapshot) => (seen = snapshot));
  async function change(...names) {
    for (const name of names) {
      counts[name]++;
      feed.serverChanged(name);
    }
    await clock.advance(100);
  }

  await change('a', 'a', 'a');
  expect(seen).toMatchObject({ sequence: 1, servers: [{ count: 3 }, { count: 0 }] });
  await change('b');
  await change('a');
  expect(seen).toMatchObject({ sequence: 3, servers: [{ count: 4 }, { count: 1 }] });
  expect(handlers['state.snapshot']).toHaveBeenCalledTimes(2);
});
