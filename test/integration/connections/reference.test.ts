import { describe, expect, onTestFinished, test } from 'vitest';
import { Payload } from '#core/base/payload';
import { connect, failureOf, local, NEVER, remote, textOf } from '../../support/connect';
import { everythingServer, startEverythingOverHttp } from '../../support/servers';

async function overHttp(options) {
  const server = await startEverythingOverHttp(options);
  onTestFinished(() => server.stop());
  return server;
}

describe.each(['stdio', 'http', 'sse'])('the reference server over %s', (transport) => {
  test('gives results, progress, requests of its own and resource updates', async () => {
    const entry =
      transport === 'stdio' ? local(...everythingServer().args) : remote((await overHttp({ transport })).url);
    const sampled = { role: 'assistant', model: 'test', content: { type: 'text', text: 'a sampled reply' } };
    const { connection, call, request, heard } = await connect(entry, {
      capabilities: { sampling: {} },
      onRequest: async () => ({ result: Payload.of(sampled) }),
    });
    expect(connection.view).toMatchObject({ transport, protocolVersion: '2025-11-25' });
    expect(textOf(await call('echo', { message: 'hi' }))).toBe('Echo: hi');
    expect(textOf(await call('trigger-sampling-request', { prompt: 'x' }))).toContain('a sampled reply');

    const progress = [];
    const onProgress = ({ value }) => progress.push(value.progress);
    await call('trigger-long-running-operation', { duration: 0.1, steps: 2 }, { onProgress });
    expect(progress).toEqual([1, 2]);

    await connection.watchResources([(await request('resources/list')).result.value.resources[0].uri], NEVER);
    await call('toggle-subscriber-updates');
    await expect.poll(heard).toContain('notifications/resources/updated');
  });
});

test('a call succeeds after the reference server has restarted and forgotten the session', async () => {
  const first = await overHttp();
  // With a clock that stands still, the standing stream does not notice the gap first.
  const clock = { now: () => 0, elapsed: () => 0, after: () => () => undefined };
  const { call } = await connect(remote(first.url), { clock });
  await first.stop();
  await overHttp({ port: first.port });
  expect(textOf(await call('echo', { message: 'again' }))).toBe('Echo: again');
});

test.each(['http', 'sse'])(
  'over %s, the death of the reference server fails its call and the connection',
  async (transport) => {
    const server = await overHttp({ transport });
    const { call, connection } = await connect(remote(server.url));
    const failure = failureOf(
      call(
        'trigger-long-running-operation',
        { duration: 600, steps: 6000 },
        { onProgress: () => void server.stop() },
      ),
    );
    expect(['refused', 'connection-lost']).toContain((await failure).cause);
    expect(['refused', 'connection-lost']).toContain((await connection.lost).cause);
  },
);
