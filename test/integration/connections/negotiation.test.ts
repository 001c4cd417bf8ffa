import { describe, expect, test } from 'vitest';
import { attempt, connect, failureOf, program, remote, textOf } from '../../support/connect';
import { FakeClock } from '../../support/fake-clock';
import {
  answerJson,
  event,
  LEGACY_GREETING,
  openStream,
  serve,
  startScripted,
  startScriptedSse,
  startStatelessOverHttp,
} from '../../support/http-servers';

const ENDPOINT_EVENT = 'event: endpoint\ndata: /messages\n\n';

const quirky = (options) => program('quirky-server.mjs', options);
const stateless = (options) => program('stateless-server.mjs', options);
const methodsSeen = async ({ request }) =>
  (await request('received')).result.value.lines.map((line) => /"method":"(.*?)"/.exec(line)[1]);

describe('over stdio', () => {
  test('a legacy server that is slow to start is started once', async () => {
    const { connection, processes, learned, steps } = await connect(
      program('fixture-server.mjs', { startDelayMs: 2000 }),
    );
    expect(connection.era).toBe('legacy');
    expect(processes).toHaveLength(1);
    expect(learned).toEqual({ era: 'legacy' });
    expect(steps).toEqual(['launch', 'handshake']);
  });

  test('half a minute of silence, as during a download, is not blamed on the probe', async () => {
    const clock = new FakeClock();
    const { processes, steps, opening } = attempt(program('fixture-server.mjs', { startDelayMs: 1000 }), {
      clock,
    });
    await expect.poll(() => steps).toContain('handshake');
    await clock.advance(30_000);
    expect((await opening).era).toBe('legacy');
    expect(processes).toHaveLength(1);
  });

  test('a server that ignores unknown methods is started once', async () => {
    const { connection, processes } = await connect(quirky({ onUnknown: 'ignore' }));
    expect(connection.view).toMatchObject({ protocolVersion: '2025-03-26', pid: processes[0].pid });
    expect(processes).toHaveLength(1);
  });

  test.each(['exit', 'complain'])(
    'a server that the probe makes %s is started again without it',
    async (onUnknown) => {
      const server = await connect({ ...quirky({ onUnknown }), connect_timeout: 3600 });
      expect(server.processes).toHaveLength(2);
      await server.processes[0].exited;
      expect(await methodsSeen(server)).toEqual(['initialize', 'notifications/initialized', 'received']);
      expect(server.learned.era).toBe('legacy');
    },
  );

  test('a server that the probe stalls without a word is started again before the attempt runs out', async () => {
    const clock = new FakeClock();
    const { processes, steps, opening } = attempt(quirky({ onUnknown: 'stall' }), { clock });
    await expect.poll(() => steps).toContain('handshake');
    await clock.advance(40_000);
    expect((await opening).era).toBe('legacy');
    expect(processes).toHaveLength(2);
  });

  test.each([
    ['what was learned', {}, { era: 'legacy' }],
    ['protocol: legacy', { protocol: 'legacy' }, {}],
  ])('%s skips the probe', async (_, entry, learned) => {
    const { processes } = await connect({ ...quirky({ onUnknown: 'exit' }), ...entry }, { learned });
    expect(processes).toHaveLength(1);
  });

  test.each([
    ['reject', 0],
    ['reject', 1000],
    ['serve', 0],
    ['serve', 1000],
  ])('a stateless server (legacy: %s, %i ms late) is found in place', async (legacy, startDelayMs) => {
    const { connection, processes, call, learned } = await connect(stateless({ legacy, startDelayMs }));
    expect(connection.view).toMatchObject({ protocolVersion: '2026-07-28', serverName: 'stateless-fixture' });
    expect(connection.instructions).toBe('Be brief.');
    expect(textOf(await call('echo', { text: 'hi' }))).toBe('hi');
    expect([processes.length, learned.era]).toEqual([1, 'stateless']);
  });

  test('a server that has left the era that was learned is still found', async () => {
    const { connection } = await connect(stateless(), { learned: { era: 'legacy' } });
    expect(connection.era).toBe('stateless');
  });

  test.each([
    ['legacy', stateless()],
    ['stateless', program('fixture-server.mjs')],
  ])('protocol: %s is not negotiated away, and the process is stopped', async (protocol, entry) => {
    const { opening, processes } = attempt({ ...entry, protocol });
    expect((await failureOf(opening)).cause).toBe('protocol');
    expect(() => process.kill(processes[0].pid, 0)).toThrow('ESRCH');
  });

  test('an unknown protocol version is named', async () => {
    const failure = await failureOf(
      attempt(program('fixture-server.mjs', { protocolVersion: '1999-01-01' })).opening,
    );
    expect(failure.summary.message).toContain('1999-01-01');
  });

  test('initialize is tried again without sampling.tools, and that is remembered', async () => {
    const options = { capabilities: { sampling: { tools: {} } }, learned: { era: 'legacy' } };
    const entry = quirky({ rejectSamplingTools: true });
    const handshakes = async () =>
      (await methodsSeen(await connect(entry, options))).filter((each) => each === 'initialize');
    expect(await handshakes()).toHaveLength(2);
    expect(await handshakes()).toHaveLength(1);
  });

  test('an aborted attempt rejects with the reason and stops its process', async () => {
    const { opening, processes, close } = attempt(program('fixture-server.mjs', { silent: true }));
    await expect.poll(() => processes).toHaveLength(1);
    close('too slow');
    await expect(opening).rejects.toBe('too slow');
    await processes[0].exited;
    expect(processes).toHaveLength(1);
  });
});

describe('over HTTP', () => {
  test.each(['reject', 'stateless'])(
    'a stateless server (legacy: %s) is not sent initialize',
    async (legacy) => {
      const server = await startStatelessOverHttp({ legacy });
      expect((await connect(remote(server.url))).connection.era).toBe('stateless');
      expect(server.posted('initialize')).toEqual([]);
    },
  );

  test.each([
    ['a server error', (response) => response.writeHead(500).end()],
    ['an empty result', (response, id) => answerJson(response, id, { result: {} })],
    ['HTTP 401', (response) => response.writeHead(401).end()],
    ['HTTP 403', (response) => response.writeHead(403).end()],
    ['no content', (response) => response.writeHead(202).end()],
    ['a closed socket', (response) => response.destroy()],
  ])('a server that meets the probe with %s is a legacy one', async (_, react) => {
    const server = await startScripted(
      ({ message }, response) => message?.method === 'server/discover' && react(response, message.id),
    );
    expect((await connect(remote(server.url))).connection.era).toBe('legacy');
  });

  test('a server that never answers the probe is greeted with initialize', async () => {
    const clock = new FakeClock();
    const server = await startScripted(({ message }) => message?.method === 'server/discover');
    const { opening } = attempt(remote(server.url), { clock });
    await expect.poll(() => server.requests).toHaveLength(1);
    await clock.advance(5000);
    expect((await opening).era).toBe('legacy');
  });

  test('a passing server error is not taken for a refusal of sampling.tools', async () => {
    const server = await startScripted((_, response) => response.writeHead(503).end());
    const { opening, learned } = attempt(remote(server.url, { sse_fallback: false }), {
      capabilities: { sampling: { tools: {} } },
    });
    expect((await failureOf(opening)).cause).toBe('http-error');
    expect([server.posted('initialize').length, learned]).toEqual([1, {}]);
  });

  test('SSE is tried when streamable HTTP is refused, and first from then on', async () => {
    const server = await startScriptedSse();
    const { connection, learned } = await connect(remote(server.url));
    expect([connection.view.transport, learned.transport]).toEqual(['sse', 'sse']);
    server.requests.length = 0;
    await connect(remote(server.url), { learned });
    expect(server.requests[0].verb).toBe('GET');
  });

  test('an SSE server that opens its stream for a POST too is not waited for', async () => {
    const streams = [];
    const server = await serve(({ path, message }, response) => {
      if (path === '/mcp') return streams.unshift(openStream(response)) && response.write(ENDPOINT_EVENT);
      response.writeHead(202).end();
      if (message.method === 'initialize')
        streams[0].write(event({ id: message.id, result: LEGACY_GREETING }));
    });
    const { connection } = await connect(remote(server.url), { clock: new FakeClock() });
    expect(connection.view.transport).toBe('sse');
  });

  test('an entry that names HTTP does not fall back on SSE', async () => {
    const server = await startScriptedSse();
    const { opening } = attempt(remote(server.url, { sse_fallback: false }));
    expect((await failureOf(opening)).cause).toBe('endpoint-not-found');
  });
});
