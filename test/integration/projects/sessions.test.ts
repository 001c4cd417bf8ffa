import { execFileSync } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startMemoryHost } from '../../support/memory-host';
import { createProject, projectAt } from '../../support/projects';
import { streamAgent } from '../../support/stream-agent';

const MINUTE = 60_000;

async function start(servers, others = {}) {
  const home = mkdtempSync(join(tmpdir(), 'h-'));
  const write = (mcp_servers) =>
    writeFileSync(join(home, 'config.yaml'), JSON.stringify({ mcp_servers, ...others }));
  write(servers);
  const host = await startMemoryHost(home, ({ method, params }) => {
    if (method === 'tools/list') return { tools: [{ name: 'echo', inputSchema: { type: 'object' } }] };
    if (method === 'tools/call') return params.arguments.hangs ? null : { content: [] };
  });
  onTestFinished(host.stop);
  const { core, until, clock, running } = host;
  await clock.advance(100);
  return {
    ...host,
    project: (name, own?) => createProject(home, name, own),
    attach: (where) => until(streamAgent(core.gateway, where).initialize()),
    trust: async ({ path }) => until(core.projects.trust(path, (await core.projects.review(path)).digest)),
    edit: (changed) => (write(changed), until(core.reload())),
    commands: async () => (await clock.advance(100), [...running].map(({ endpoint }) => endpoint.command)),
  };
}

test('a session that follows its roots counts once, in the project that it is in', async () => {
  const { core, attach, project, until, clock } = await start({});
  const [shop, blog] = [project('shop').path, project('blog').path];
  const roots = [shop];
  const agent = await attach({ cwd: homedir(), roots });
  async function announce() {
    agent.send({ method: 'notifications/roots/list_changed' });
    await clock.advance(1);
    await until(agent.request('ping'));
    return core.projects.views.map(({ path, sessions }) => [path, sessions]);
  }
  await announce();
  expect(await announce()).toEqual([[shop, 1]]);
  roots[0] = blog;
  expect(await announce()).toEqual([[blog, 1]]);
});

test('an agent that fails to tell its roots stays in its project, under that project’s limits', async () => {
  const { attach, project, until, clock } = await start({ mail: { command: 'mail' } });
  const shop = project('shop', 'tools: {disabled: [mail]}');
  const agent = await attach({ cwd: homedir(), capabilities: { roots: {} } });
  await clock.advance(1);
  const [{ id }] = agent.heardOf('roots/list');
  agent.send({ id, result: { roots: [{ uri: `file://${shop.path}` }] } });
  expect(await until(agent.toolNames())).toEqual([]);
  agent.send({ method: 'notifications/roots/list_changed' });
  await clock.advance(5000);
  expect(await until(agent.toolNames())).toEqual([]);
});

test('a worktree’s own server is found by name, and outlasts its last session like any project’s', async () => {
  const { core, attach, project, trust, until, clock, commands } = await start({});
  const shop = project('shop', { db: { command: 'db' } });
  for (const words of ['init', 'add .talaria.yaml', 'commit -m Start', 'worktree add ../feature'])
    execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...words.split(' ')], {
      cwd: shop.path,
      stdio: 'ignore',
    });
  await trust(shop);
  const { path } = projectAt(join(shop.path, '../feature'));
  expect(await core.gateway.refusalOf({ agent: null, server: 'db', cwd: path })).toBeNull();
  const agent = await attach({ cwd: path });
  await until(agent.call('mcp_db_echo'));
  await until(agent.leave());
  await clock.advance(9 * MINUTE);
  expect(await commands()).toEqual(['db']);
  await clock.advance(2 * MINUTE);
  expect(await commands()).toEqual([]);
});

test('a project’s own server with shared: false waits for someone to work there', async () => {
  const { project, trust, commands } = await start({});
  await trust(project('shop', { db: { command: 'db', shared: false } }));
  expect(await commands()).toEqual([]);
});

test('a replaced server’s session instances end in that project alone', async () => {
  const { attach, project, trust, until, commands } = await start({
    db: { command: 'mine', scope: 'session' },
  });
  const shop = project('shop', { db: { command: 'own' } });
  for (const { path } of [shop, project('blog')])
    await until((await attach({ cwd: path })).call('mcp_db_echo'));
  await trust(shop);
  expect(await commands()).toEqual(['mine']);
});

test('a project’s server cannot switch one of the user’s back on by its name', async () => {
  const { attach, project, trust, until } = await start(
    { db: { command: 'db' } },
    { tools: { disabled: ['mcp-db'] } },
  );
  const shop = project('shop', { 'mcp-db': { command: 'own' } });
  await trust(shop);
  const agent = await attach({ cwd: shop.path });
  expect(await until(agent.toolNames())).not.toContain('mcp_db_echo');
});

test('a server that becomes the machine’s keeps nothing of a session’s environment', async () => {
  const { core, attach, until, edit } = await start({ s: { command: 's', scope: 'project' } });
  await until((await attach({ env: { DISPLAY: ':7' } })).call('mcp_s_echo'));
  await edit({ s: { command: 's' } });
  expect(core.fleet.get('s').primary.sessionEnv).toEqual({});
});

test('a server that needs a project is not started to be listed for a command that has none', async () => {
  const { core, commands } = await start({ git: { command: 'git', args: ['${workspaceFolder}'] } });
  const session = await core.clients.of({ origin: 'cli', closed: new AbortController().signal }, {});
  expect(core.fleet.startListing(core.fleet.all, session)).toEqual([]);
  expect(await commands()).toEqual([]);
});

test('a waiting call is not sent to the user’s server when the project’s loses its trust', async () => {
  const { core, attach, project, trust, until, clock } = await start({ db: { command: 'mine' } });
  const shop = project('shop', { db: { command: 'own' } });
  await trust(shop);
  const agent = await attach({ cwd: shop.path });
  await until(agent.call('mcp_db_echo'));
  void agent.call('mcp_db_echo', { hangs: true });
  const waiting = agent.call('mcp_db_echo');
  await clock.advance(1);
  await until(core.projects.untrust(shop.path));
  expect((await until(waiting)).result.isError).toBe(true);
  expect(core.fleet.get('db').tally.view.calls).toBe(0);
});

test('a waiting call does not follow its session into another project', async () => {
  const { attach, project, until, clock } = await start({ s: { command: 's', scope: 'session' } });
  const roots = [project('shop').path];
  const agent = await attach({ cwd: homedir(), roots });
  await until(agent.call('mcp_s_echo'));
  void agent.call('mcp_s_echo', { hangs: true });
  const waiting = agent.call('mcp_s_echo');
  await clock.advance(1);
  roots[0] = project('blog').path;
  agent.send({ method: 'notifications/roots/list_changed' });
  expect((await until(waiting)).result.isError).toBe(true);
  expect((await until(agent.call('mcp_s_echo'))).result.isError).toBeUndefined();
});
