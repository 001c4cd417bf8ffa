import { expect, test } from 'vitest';
import { askedWait } from '#core/connections/http/retry-after';
import { attempt, connect, failureOf, NEVER, remote } from '../../support/connect';
import { FakeClock } from '../../support/fake-clock';
import { startGateway, textOf } from '../../support/gateway';
import { answerJson, LEGACY_GREETING, openStream, serve, startScripted } from '../../support/http-servers';

const NOW = Date.UTC(2026, 0, 1);
const isCall = ({ message }) => message?.method === 'tools/call';
const turnAway = (response, status, wait) =>
  response.writeHead(status, { 'retry-after': wait }).end('Slow down');

/** A connection, on a clock of the test's, to a server that turns its first calls away. */
async function limited(status, wait, times = 1) {
  const server = await startScripted(
    (seen, response) => isCall(seen) && times-- > 0 && turnAway(response, status, wait),
  );
  const clock = new FakeClock();
  const connected = await connect(remote(server.url, { protocol: 'legacy' }), { clock });
  const sleepsFor = (ms) =>
    expect.poll(() => [...clock.timers].some(({ at }) => at === clock.time + ms)).toBe(true);
  return { ...connected, server, clock, sleepsFor, calls: () => server.posted('tools/call').length };
}

test.each([
  [429, { 'retry-after': '7' }, 7],
  [503, { 'retry-after': 'Thu, 01 Jan 2026 00:02:00 GMT' }, 120],
  [503, { 'retry-after': 'Thursday, 01-Jan-26 00:02:00 GMT' }, 120],
  [503, { 'retry-after': 'Thu Jan  1 00:02:00 2026' }, 120],
  [503, { 'retry-after': 'Mon, 01 Jan 2001 00:00:09 GMT', date: 'Mon, 01 Jan 2001 00:00:00 GMT' }, 9],
  [429, { 'retry-after': 'Mon, 01 Jan 2001 00:00:00 GMT' }, 1],
  [429, { 'retry-after': '0' }, 1],
  [429, { 'retry-after': '9'.repeat(30) }, 900],
  [429, { 'retry-after': '-5' }, undefined],
  [429, { 'retry-after': 'soon' }, undefined],
  [429, {}, undefined],
  [500, { 'retry-after': '7' }, undefined],
])('HTTP %i with %j asks for %s seconds', (status, headers, seconds) => {
  expect(askedWait(new Response(null, { status, headers }), NOW)).toBe(seconds && seconds * 1000);
});

test('a call that gets 429 is sent again when the time has passed, and others wait with it', async () => {
  const { call, clock, sleepsFor, calls } = await limited(429, '7');
  const first = call('any');
  await sleepsFor(7000);
  await clock.advance(2000);
  const second = call('any');
  await clock.advance(4999);
  expect(calls()).toBe(1);
  await clock.advance(1);
  expect(await Promise.all([first, second])).toMatchObject([{ result: {} }, { result: {} }]);
  expect(calls()).toBe(3);
});

test('a server that never relents is asked four times', async () => {
  const { call, clock, sleepsFor, calls } = await limited(429, '2', Infinity);
  const failing = failureOf(call('any'));
  for (let resends = 0; resends < 3; resends++) {
    await sleepsFor(2000);
    await clock.advance(2000);
  }
  expect(await failing).toMatchObject({ cause: 'http-error', evidence: ['retry-after: 2', 'Slow down'] });
  expect(calls()).toBe(4);
});

test('a call that gets 503 may have run, and is not sent again', async () => {
  const { call, calls } = await limited(503, '2');
  expect((await failureOf(call('any'))).nextStep.message).toContain('Try again in 2 s');
  expect(calls()).toBe(1);
});

test('in a long pause calls fail at once, nothing is sent, and the server counts as alive', async () => {
  const { call, connection, clock, server } = await limited(429, '300');
  await failureOf(call('any'));
  const sent = server.requests.length;
  await clock.advance(100_000);
  expect((await failureOf(call('any'))).nextStep.message).toContain('Try again in 200 s');
  await connection.ping(NEVER);
  expect(server.requests).toHaveLength(sent);
  await clock.advance(200_000);
  expect(await call('any')).toHaveProperty('result');
});

test('a ping that is told to wait has found the server alive', async () => {
  const server = await startScripted(
    ({ message }, response) => message?.method === 'ping' && turnAway(response, 503, '300'),
  );
  const { connection } = await connect(remote(server.url));
  await expect(connection.ping(NEVER)).resolves.toBeUndefined();
  expect(server.posted('ping')).toHaveLength(1);
});

test('over SSE, a call that is cancelled during a pause is never sent', async () => {
  let stream;
  const server = await serve(({ verb, message }, response) => {
    if (verb === 'GET') return (stream = openStream(response)).write('event: endpoint\ndata: /inbox\n\n');
    if (message.params?.name === 'first') return turnAway(response, 503, '5');
    response.writeHead(202).end();
    const result = message.method === 'initialize' ? LEGACY_GREETING : {};
    if ('id' in message)
      stream.write(`data: ${JSON.stringify({ jsonrpc: '2.0', id: message.id, result })}\n\n`);
  });
  const clock = new FakeClock();
  const { call } = await connect(remote(server.url, { transport: 'sse', sse_fallback: false }), { clock });
  await failureOf(call('first'));
  const cancelling = new AbortController();
  const cancelled = call('cancelled', {}, { signal: cancelling.signal }).catch(() => {});
  await clock.advance(1000);
  cancelling.abort();
  await cancelled;
  await clock.advance(4000);
  await call('last');
  expect(server.posted('tools/call').map(({ message }) => message.params.name)).toEqual(['first', 'last']);
});

test.each([429, 503])('a handshake that gets %i tries no other era or transport', async (status) => {
  const server = await serve((_, response) => turnAway(response, status, '120'));
  const clock = new FakeClock();
  const { opening, learned } = attempt(remote(server.url), { clock });
  expect(await failureOf(opening)).toMatchObject({ cause: 'http-error', notBefore: clock.now() + 120_000 });
  expect([server.requests.length, learned]).toEqual([1, {}]);
});

test('a host puts its next attempt off, and tells an agent when to call again without opening the breaker', async () => {
  const down = await serve((_, response) => turnAway(response, 503, '600'));
  const busy = await startScripted((seen, response) => {
    if (isCall(seen)) return turnAway(response, 429, '600');
    const tools = [{ name: 'any', inputSchema: { type: 'object' } }];
    return (
      seen.message?.method === 'tools/list' && answerJson(response, seen.message.id, { result: { tools } })
    );
  });
  const servers = { down: { url: down.url }, busy: { url: busy.url, circuit_breaker: { threshold: 1 } } };
  const { core, initialize } = await startGateway(servers, { settled: false });
  await expect.poll(() => core.fleet.get('down').status.retry?.at).toBeGreaterThan(Date.now() + 500_000);
  await expect.poll(() => core.fleet.get('busy').status.state).toBe('connected');

  const agent = await initialize({ server: 'busy' });
  for (let round = 0; round < 2; round++)
    expect(textOf(await agent.call('any'))).toMatch(/HTTP 429.*Try again in \d{3} s/);
  expect([down.requests.length, busy.posted('tools/call').length]).toEqual([1, 1]);
});
