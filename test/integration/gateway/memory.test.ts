// A host runs for weeks, so what has ended must be free to be collected.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { queryObjects, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, onTestFinished, test } from 'vitest';
import { Peer } from '#core/connections/rpc/peer';
import { Session } from '#core/gateway/session';
import { ServerInstance } from '#core/servers/instance';
import { startGateway } from '../../support/gateway';
import { startMemoryHost } from '../../support/memory-host';
import { fixture } from '../../support/servers';
import { makeRepository, streamAgent } from '../../support/stream-agent';

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');

/** A host whose one server never answers a call. */
async function start() {
  const home = mkdtempSync(join(tmpdir(), 'h-'));
  writeFileSync(join(home, 'config.yaml'), JSON.stringify({ mcp_servers: { s: { command: 's' } } }));
  const host = await startMemoryHost(home, ({ method }) => {
    if (method === 'tools/list') return { tools: [{ name: 'hang', inputSchema: { type: 'object' } }] };
    if (method === 'tools/call') return null;
  });
  onTestFinished(host.stop);
  await host.clock.advance(100);
  const { queue } = host.core.fleet.get('s').primary;
  async function hang() {
    const agent = await host.until(streamAgent(host.core.gateway).initialize());
    void agent.call('mcp_s_hang');
    await host.until(expect.poll(() => queue.atServer.length).toBe(1));
    return agent;
  }
  return { ...host, queue, hang };
}

test('a call that the server never answers does not keep its ended session in memory', async () => {
  const { hang, queue, until } = await start();
  async function leaveDuringCall() {
    const agent = await hang();
    const session = new WeakRef(queue.atServer[0].caller.session);
    await until(agent.leave());
    return session;
  }
  const sessions = [await leaveDuringCall(), await leaveDuringCall(), await leaveDuringCall()];
  await nextTurn();
  collect();
  expect(sessions.filter((session) => session.deref()).length).toBe(0);
});

test('projects with no file of their own share one catalog', async () => {
  const { fleet } = (await start()).core;
  expect(fleet.reachIn(makeRepository('shop')).catalog === fleet.catalog).toBe(true);
});

test('a removed server leaves no recent events, though its call ends after it', async () => {
  const { hang, core, clock, queue, until } = await start();
  await hang();
  core.fleet.reconcile({ ...core.config.current, entries: new Map() });
  await until(expect.poll(() => queue.atServer.length).toBe(0));
  await clock.advance(100);
  expect(core.activity.recent.list({ server: 's', limit: 10 })).toEqual([]);
});

test('an ended session, which a finished task may hold for an hour, lets go of its catalog', async () => {
  const { hang, core, clock, queue, until } = await start();
  const agent = await hang();
  const { session } = queue.atServer[0].caller;
  const view = new WeakRef(session.view);
  await until(agent.leave());
  core.fleet.reconcile({ ...core.config.current, entries: new Map() });
  await clock.advance(100);
  collect();
  expect([session.ended.aborted, view.deref() === undefined]).toEqual([true, true]);
});

test('sessions, their instances and their connections are let go once they have ended', async () => {
  const gateway = await startGateway({ s: fixture({}, { scope: 'session' }) });
  const cwd = makeRepository('shop');
  const visit = async () => {
    const agent = await streamAgent(gateway.core.gateway, { cwd }).initialize();
    await agent.report('mcp_s_pid');
    await agent.leave();
  };
  await visit();
  const before = new Map([Session, ServerInstance, Peer].map((kind) => [kind, queryObjects(kind)]));
  for (let count = 0; count < 8; count++) await visit();
  for (const [kind, count] of before)
    await expect.poll(() => queryObjects(kind), { message: kind.name }).toBeLessThanOrEqual(count);
});

test('the record of a large error does not keep all of it', async () => {
  const heap = async () => (await nextTurn(), collect(), process.memoryUsage().heapUsed);
  const gateway = await startGateway({ s: fixture() });
  const agent = await gateway.initialize({ server: 's' });
  const megabytes = 2;
  const fail = (count) =>
    agent
      .call('fail', { text: `${count} ${'some output '.repeat((megabytes * 2 ** 20) / 12)}` })
      .then(() => {});
  await fail(0);
  const before = await heap();
  for (let count = 1; count <= 12; count++) await fail(count);
  expect(((await heap()) - before) / 2 ** 20).toBeLessThan(6 * megabytes);
});
