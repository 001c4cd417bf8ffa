import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually } from '../../support/cli';
import { rpc, startGateway, textOf } from '../../support/gateway';
import { fixture } from '../../support/servers';

const viewOf = (gateway, name) => gateway.core.feed.snapshot().servers.find((view) => view.name === name);

test('taking a toolset away closes the agent’s own connection to it, and no other', async () => {
  const own = fixture({}, { shared: false });
  const gateway = await startGateway({ lost: own, kept: own });
  const agent = await gateway.initialize();
  const pidOf = async (server) => (await agent.call(`mcp_${server}_pid`)).result.structuredContent.pid;
  const [lost, kept] = [await pidOf('lost'), await pidOf('kept')];
  await gateway.core.agents.update('agent1', { toolsets: ['kept'] });
  await eventually(() => expect(() => process.kill(lost, 0)).toThrow('ESRCH'));
  expect(await pidOf('kept')).toBe(kept);
});

test('the failure of an agent’s own connection shows on its server and in the log, until the agent leaves', async () => {
  const gateway = await startGateway({ own: fixture({}, { shared: false }) });
  const lines = [];
  gateway.core.activity.recorded.on(({ text }) => lines.push(text));
  const cwd = mkdtempSync(join(tmpdir(), 'gone-'));
  rmSync(cwd, { recursive: true });
  const { socket, ended } = await gateway.openStream({ server: 'own', cwd });
  socket.write(`${JSON.stringify(rpc(1, 'tools/call', { name: 'pid' }))}\n`);
  const failed = () => viewOf(gateway, 'own').instances.filter(({ status }) => status.state === 'failed');
  await eventually(() =>
    expect(failed()).toMatchObject([
      { agent: 'stdio', status: { failure: { summary: { message: expect.stringContaining(cwd) } } } },
    ]),
  );
  expect(viewOf(gateway, 'own').status.state).toBe('connected');
  expect(lines).toContainEqual(expect.stringMatching(/'stdio'.*failed/));
  socket.destroy();
  await ended;
  expect(failed()).toEqual([]);
});

test('a call that waits on an agent’s own connection goes on to the next one after a restart', async () => {
  const gateway = await startGateway({ own: fixture({}, { shared: false }) });
  const agent = await gateway.initialize({ server: 'own' });
  const server = gateway.core.fleet.get('own');
  const running = agent.call('hang');
  await eventually(() => expect(gateway.running('own')).toBe(1));
  const waiting = agent.call('echo', { text: 'served' });
  await eventually(() => expect(server.instances[1].queue.length).toBe(1));
  server.restart();
  expect((await running).result.isError).toBe(true);
  expect(textOf(await waiting)).toBe('served');
});

test('an agent that never names its roots costs one timeout', async () => {
  const gateway = await startGateway({ own: fixture({}, { shared: false, timeout: 3 }) });
  const agent = await gateway.initialize({ server: 'own', capabilities: { roots: {} } });
  await eventually(async () => expect(textOf(await agent.call('echo', { text: 'up' }))).toBe('up'));
  gateway.core.fleet.get('own').resetBreakers();
  expect(textOf(await agent.call('ask', { method: 'roots/list' }))).toContain('timed out after 3 s');
  expect(agent.heardOf('roots/list')).toHaveLength(1);
});
