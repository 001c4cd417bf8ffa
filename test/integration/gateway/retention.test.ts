import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, onTestFinished, test } from 'vitest';
import { startMemoryHost } from '../../support/memory-host';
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
