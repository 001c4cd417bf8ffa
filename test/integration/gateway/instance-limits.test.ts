import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { LIMITS } from '#shared/limits';
import { textOf } from '../../support/gateway';
import { startMemoryHost } from '../../support/memory-host';
import { makeRepository, streamAgent } from '../../support/stream-agent';

const MINUTE = 60_000;
const tools = ['echo', 'hang'].map((name) => ({ name, inputSchema: { type: 'object' } }));

async function start(policy) {
  const home = mkdtempSync(join(tmpdir(), 'h-'));
  writeFileSync(
    join(home, 'config.yaml'),
    JSON.stringify({ mcp_servers: { s: { command: 's', ...policy } } }),
  );
  const host = await startMemoryHost(home, ({ method, params }) => {
    if (method === 'tools/list') return { tools };
    if (method === 'tools/call')
      return params.name === 'hang' ? null : { content: [{ type: 'text', text: 'hi' }] };
  });
  onTestFinished(host.stop);
  await host.clock.advance(100);
  const attach = (cwd) => host.until(streamAgent(host.core.gateway, { cwd }).initialize());
  const echo = async (agent) => textOf(await host.until(agent.call('mcp_s_echo')));
  return { ...host, attach, echo };
}

test('a project’s instance ends ten minutes after its last session, even one that never called it', async () => {
  const { attach, echo, clock, running, until } = await start({ scope: 'project' });
  const shop = makeRepository('shop');
  const caller = await attach(shop);
  await echo(caller);
  await until(caller.leave());
  await clock.advance(9 * MINUTE);
  const next = await attach(shop);
  await clock.advance(30 * MINUTE);
  await until(next.leave());
  await clock.advance(9.9 * MINUTE);
  expect(running.size).toBe(1);
  await clock.advance(0.2 * MINUTE);
  expect(running.size).toBe(0);
});

test('idle_timeout_seconds stops a project’s instance under a session that stays', async () => {
  const { attach, echo, clock, running } = await start({ scope: 'project', idle_timeout_seconds: 30 });
  const agent = await attach(makeRepository('shop'));
  await echo(agent);
  await clock.advance(31_000);
  expect([running.size, await echo(agent), running.size]).toEqual([0, 'hi', 1]);
});

test('at the limit the longest idle instance stops, and with none idle the call is refused', async () => {
  const { attach, echo, clock, running } = await start({ scope: 'session' });
  const agents = [];
  for (let count = 0; count < LIMITS.instances; count++) {
    agents.push(await attach(null));
    await echo(agents.at(-1));
    await clock.advance(1);
  }
  const [first, second] = running;
  await echo(agents[0]);
  const late = await attach(null);
  expect(await echo(late)).toBe('hi');
  expect([running.size, running.has(first), running.has(second)]).toEqual([LIMITS.instances, true, false]);

  for (const agent of [late, agents[0], ...agents.slice(2)]) void agent.call('mcp_s_hang');
  await clock.advance(10);
  expect(await echo(agents[1])).toContain(`${LIMITS.instances} instances`);
});

test('a hung server opens its breaker at default settings, though every client gives up first', async () => {
  const { attach, echo, clock, core } = await start({});
  const agent = await attach(null);
  async function giveUpAfter(ms) {
    const { id } = agent.call('mcp_s_hang');
    await clock.advance(ms);
    agent.send({ method: 'notifications/cancelled', params: { requestId: id } });
    await clock.advance(1);
    return core.fleet.get('s').primary.breaker.view;
  }
  expect(await giveUpAfter(49_000)).toMatchObject({ failures: 0 });
  for (const failures of [1, 2, 3]) expect(await giveUpAfter(60_000)).toMatchObject({ failures });
  expect(core.feed.snapshot().servers[0].breaker.state).toBe('open');
  expect(await echo(agent)).toContain('Do NOT retry');
});

test('time in the queue is recorded apart from the tool’s own', async () => {
  const { attach, clock, core } = await start({ timeout: 10 });
  const events = [];
  core.activity.recorded.on((event) => event.kind === 'call' && events.push(event));
  const agent = await attach(null);
  void agent.call('mcp_s_hang');
  await clock.advance(4000);
  void agent.call('mcp_s_echo');
  await clock.advance(7000);
  expect(events).toMatchObject([
    { tool: 'hang', ms: 10_000, waitedMs: 0 },
    { tool: 'echo', ms: 0, waitedMs: 6000 },
  ]);
});
