import { expect, test } from 'vitest';
import { followState } from '#shared/contract/follow-state';
import { eventually } from '../support/cli';
import { runHost } from '../support/host';
import { fixture } from '../support/servers';

const OPEN =
  "MCP server 'a' is unreachable after 3 consecutive failures. Do NOT retry this tool — use alternative approaches or ask the user to check the server.";

async function connected(entry = {}, options = {}) {
  const running = await runHost({ a: fixture(options, entry) });
  await running.reaches('a', 'connected');
  const stats = async () => (await running.call('mcp_a_stats')).structuredContent;
  return { ...running, stats };
}

test('three timeouts open the breaker, each is cancelled at the server, and a reset closes it', async () => {
  const { call, client, stats } = await connected({ timeout: 2, supports_parallel_tool_calls: true });
  const hung = await Promise.all([1, 2, 3].map(() => call('mcp_a_hang')));
  expect(hung).toMatchObject(
    Array(3).fill({ isError: true, outcome: 'timeout', text: expect.stringContaining('after 2 s') }),
  );
  expect(await call('mcp_a_echo', { text: 'x' })).toMatchObject({ isError: true, text: OPEN });
  await client.call('servers.resetBreaker', { name: 'a' });
  const { calls, cancellations } = await stats();
  expect([calls.length, cancellations.length]).toEqual([3, 3]);
});

test('a crash fails its call at once, is not sent again, and a reconnect allows a probe', async () => {
  const { call, view, reaches, events, stats } = await connected({
    circuit_breaker: { threshold: 1, cooldown: 3600 },
  });
  expect(await call('mcp_a_crash', { code: 7 })).toMatchObject({
    outcome: 'unreachable',
    text: expect.stringContaining('code 7'),
  });
  await reaches('a', 'connected');
  expect((await view('a')).breaker.state).toBe('half-open');
  expect((await stats()).calls).toEqual([]);
  expect((await events('a', 'breaker')).map(({ state }) => state)).toEqual(['open', 'half-open', 'closed']);
});

test('calls go one at a time in arrival order, also those that arrive before the connection', async () => {
  const { call } = await runHost({ a: fixture({ startDelayMs: 300 }) });
  const order = [30, 20, 10, 1, 25];
  await Promise.all(order.map((ms) => call('mcp_a_sleep', { ms })));
  const { calls, mostConcurrent } = (await call('mcp_a_stats')).structuredContent;
  expect([calls.map((made) => made.arguments.ms), mostConcurrent]).toEqual([order, 1]);
});

test('a call that expires in the queue names the call ahead, and does not count against the breaker', async () => {
  const { call, view } = await connected({ timeout: 3 });
  const leave = new AbortController();
  const ahead = call('mcp_a_progress', { steps: 1000, everyMs: 100 }, { signal: leave.signal }).catch(
    () => 'left',
  );
  expect(await call('mcp_a_echo')).toMatchObject({
    outcome: 'refused',
    text: expect.stringContaining("behind 'progress'"),
  });
  leave.abort();
  expect(await ahead).toBe('left');
  expect((await view('a')).breaker.failures).toBe(0);
});

test('the call after the thousandth in the queue is refused, and the others are answered', async () => {
  const { call } = await connected();
  const leave = new AbortController();
  call('mcp_a_hang', {}, { signal: leave.signal }).catch(() => {});
  const waiting = Array.from({ length: 1000 }, (_, index) => call('mcp_a_echo', { text: String(index) }));
  expect(await call('mcp_a_echo')).toMatchObject({
    isError: true,
    text: expect.stringContaining('1000 calls waiting'),
  });
  leave.abort();
  expect((await Promise.all(waiting)).map(({ text }) => Number(text))).toEqual([...waiting.keys()]);
});

test('errors and stderr are scrubbed, and a successful result is not', async () => {
  const secret = 'planted-in-the-config';
  const { call, events, snapshot } = await connected({ env: { SERVICE_TOKEN: secret } });
  expect((await call('mcp_a_echo', { text: secret })).text).toBe(secret);
  expect((await call('mcp_a_fail', { text: `bad ${secret}` })).text).toBe('bad [REDACTED]');
  expect((await call('mcp_a_rpc_error', { message: `bad ${secret}` })).text).toContain('bad [REDACTED]');
  await call('mcp_a_stderr', { text: `log ${secret}` });
  await eventually(async () =>
    expect(await events('a', 'stderr')).toMatchObject([{ text: 'log [REDACTED]' }]),
  );
  expect(JSON.stringify([await snapshot(), await events('a', 'call')])).not.toContain(secret);
});

test('a filtered tool cannot be called, and a disabled server answers for itself', async () => {
  const { call, reaches, view } = await runHost({
    a: fixture({}, { tools: { exclude: 'cr*' } }),
    off: fixture({}, { enabled: false }),
  });
  await reaches('a', 'connected');
  await expect(call('mcp_a_crash')).rejects.toMatchObject({ code: 'not-found' });
  await expect(call('mcp_a_unheard_of')).rejects.toMatchObject({ code: 'not-found' });
  expect(await call('mcp_off_echo')).toMatchObject({
    isError: true,
    text: expect.stringContaining('is disabled'),
  });
  expect((await view('off')).breaker.failures).toBe(0);
});

test("utility tools reach a server's resources and prompts", async () => {
  const { call, client } = await connected({}, { resources: true, prompts: true });
  const { resources, prompts } = await client.call('servers.offering', { name: 'a' });
  expect((await call('mcp_a_list_prompts')).text).toContain(prompts[0].name);
  expect(await call('mcp_a_read_resource', { uri: resources[0].uri })).toMatchObject({
    outcome: 'ok',
    content: [expect.any(Object)],
  });
});

test("a call's duration reaches those who follow the state", async () => {
  const { call, client } = await connected();
  let stats;
  followState(client, ({ servers }) => (stats = servers[0].stats)).catch(() => {});
  await eventually(() => expect(stats.calls).toBe(0));
  await call('mcp_a_echo', { text: 'x' });
  await eventually(() => expect(stats).toMatchObject({ calls: 1, recent: [expect.any(Number)] }));
});
