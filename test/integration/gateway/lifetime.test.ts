import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import { LIMITS } from '#shared/limits';
import { eventually } from '../../support/cli';
import { FakeClock } from '../../support/fake-clock';
import { envelope, rpc, startGateway, textOf } from '../../support/gateway';
import { fixture } from '../../support/servers';

const HOUR = 3_600_000;
const MB = 1024 * 1024;
const isAlive = async (agent) => (await agent.post(rpc(0, 'ping'))).resume().statusCode === 200;

function talk(socket) {
  const heard = [];
  createInterface({ input: socket })
    .on('error', () => {})
    .on('line', (line) => heard.push(JSON.parse(line)));
  const say = (message) =>
    socket.write(`${typeof message === 'string' ? message : JSON.stringify(message)}\n`);
  async function ask(message, id = message.id) {
    say(message);
    await expect.poll(() => heard.some((answer) => answer.id === id)).toBe(true);
    return heard.find((answer) => answer.id === id);
  }
  return { heard, say, ask };
}

test('hanging up on a call cancels it, in both eras', async () => {
  const gateway = await startGateway({ one: fixture() });
  const [legacy, stateless] = [await gateway.initialize(), await gateway.visit()];
  const name = 'mcp_one_hang';
  for (const call of [
    (signal) => legacy.call(name, {}, { signal }),
    (signal) => stateless.stateless('tools/call', { name }, { signal }),
  ]) {
    const leaving = new AbortController();
    call(leaving.signal).catch(() => {});
    await expect.poll(() => gateway.running('one')).toBe(1);
    leaving.abort();
    await expect.poll(() => gateway.running('one')).toBe(0);
  }
  expect((await gateway.stats('one')).cancellations).toHaveLength(2);
});

test('an agent that vanishes loses its session, its subscriptions and its own connections', async () => {
  const clock = new FakeClock();
  const gateway = await startGateway(
    { one: fixture({ resources: true }), own: fixture({}, { shared: false }) },
    { clock },
  );
  const agent = await gateway.initialize();
  const { stream } = await agent.listen();
  await agent.request('resources/subscribe', { uri: 'fixture://greeting' });
  const { pid } = (await agent.call('mcp_own_pid')).result.structuredContent;
  await clock.advance(9 * HOUR);
  expect((await gateway.stats('one')).subscriptions).toEqual(['fixture://greeting']);

  stream.destroy();
  await expect
    .poll(() => clock.advance(10_000).then(() => gateway.core.fleet.get('own').instances.length), {
      timeout: 30_000,
    })
    .toBe(1);
  expect(await isAlive(agent)).toBe(false);
  expect((await gateway.stats('one')).subscriptions).toEqual([]);
  await eventually(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH'));
  expect(clock.timers.size).toBe(0);
});

test('a session expires eight hours after its last request', async () => {
  const clock = new FakeClock();
  const agent = await (await startGateway({}, { clock })).initialize();
  for (const [hours, alive] of [
    [7, true],
    [7, true],
    [8.1, false],
  ]) {
    await clock.advance(hours * HOUR);
    expect(await isAlive(agent)).toBe(alive);
  }
});

test('past 1,000 sessions of one agent, its longest idle makes room', async () => {
  const gateway = await startGateway({});
  const token = await gateway.addAgent();
  const bystander = await gateway.initialize();
  const [first, second] = [await gateway.initialize({ token }), await gateway.initialize({ token })];
  await first.request('ping');
  for (let opened = 2; opened <= 1000; opened++) await gateway.initialize({ token });
  expect([await isAlive(first), await isAlive(second), await isAlive(bystander)]).toEqual([
    true,
    false,
    true,
  ]);
});

test('a stream speaks both eras, survives bad lines, and its end cancels its calls', async () => {
  const gateway = await startGateway({ one: fixture({}, { shared: false }) });
  const { socket, ended } = await gateway.openStream({ server: 'one', cwd: gateway.home });
  const { say, ask } = talk(socket);
  expect((await ask('{oops', null)).error.code).toBe(-32700);
  const huge = `{"method":"ping","params":{"id":5,"text":"${'x'.repeat(LIMITS.messageBytes)}"},"jsonrpc":"2.0","id":6}`;
  expect((await ask(huge, 6)).error.message).toContain('64 MiB');
  expect((await ask(rpc(1, 'server/discover', { _meta: envelope() }))).result.supportedVersions).toEqual([
    '2026-07-28',
  ]);
  expect((await ask(rpc(2, 'initialize', { protocolVersion: '2025-06-18' }))).result.protocolVersion).toBe(
    '2025-06-18',
  );
  expect((await ask(rpc(3, 'tools/call', { name: 'pid' }))).result.structuredContent.cwd).toBe(gateway.home);

  say(rpc(4, 'tools/call', { name: 'hang' }));
  await expect.poll(() => gateway.running('one')).toBe(1);
  socket.destroy();
  await ended;
  expect(gateway.core.fleet.get('one').instances).toHaveLength(1);
});

test('a stream for an unknown agent or server is told so', async () => {
  const gateway = await startGateway({});
  for (const options of [{ agent: 'nobody' }, { server: 'nobody' }]) {
    const { ask } = talk((await gateway.openStream(options)).socket);
    expect((await ask(rpc(1, 'initialize'))).error.message).toMatch(/no .*nobody/i);
  }
});

test('an agent that stops reading misses logs, is cut off at the limit, and holds nobody up', async () => {
  const gateway = await startGateway({ one: fixture() });
  const other = await gateway.initialize({ server: 'one' });
  const { socket, served, ended } = await gateway.openStream({ server: 'one' });
  const call = (id, name, args) =>
    socket.write(`${JSON.stringify(rpc(id, 'tools/call', { name, arguments: args }))}\n`);
  const finished = (count) =>
    expect.poll(async () => (await gateway.stats('one')).calls.length, { timeout: 50_000 }).toBe(count);

  call(0, 'blob', { bytes: 32 * MB });
  await finished(1);
  const backlog = served.writableLength;
  call(1, 'flood', { stream: 'notifications', lines: 5000 });
  await finished(2);
  expect(served.writableLength - backlog).toBeLessThan(1000);
  expect(textOf(await other.call('echo', { text: 'served' }))).toBe('served');

  const cutOff = once(served, 'close');
  for (let id = 2; id < 100; id++) call(id, 'blob', { bytes: 16 * MB });
  await Promise.all([cutOff, ended]);
  expect((await gateway.stats('one')).calls.length).toBeLessThan(10);
});

test('an agent that is reading gets every answer, however many come at once', async () => {
  const gateway = await startGateway({ one: fixture({}, { supports_parallel_tool_calls: true }) });
  const { socket } = await gateway.openStream({ server: 'one' });
  const ids = [1, 2, 3, 4, 5, 6];
  for (const id of ids)
    socket.write(
      `${JSON.stringify(rpc(id, 'tools/call', { name: 'blob', arguments: { bytes: 20 * MB } }))}\n`,
    );
  // It reads all the time, but more slowly than the server writes.
  let answers = 0;
  for await (const chunk of socket) {
    answers += Number(chunk.includes('\n'));
    if (answers === ids.length) break;
    await new Promise((resolve) => setTimeout(resolve, 1));
  }
  expect(answers).toBe(ids.length);
});

test('answers that an agent leaves unread over HTTP are dropped at the limit, oldest first', async () => {
  const agent = await (await startGateway({ one: fixture() })).initialize({ server: 'one' });
  const unread = [];
  for (let id = 0; id < 4; id++)
    unread.push(await agent.post(rpc(id, 'tools/call', { name: 'blob', arguments: { bytes: 24 * MB } })));
  const outcomes = await Promise.allSettled(unread.map((response) => response.toArray()));
  expect(outcomes.map(({ status }) => status)).toEqual(['rejected', 'fulfilled', 'fulfilled', 'fulfilled']);
});
