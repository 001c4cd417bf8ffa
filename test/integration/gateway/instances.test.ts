import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { failureOf } from '#shared/server';
import { eventually } from '../../support/cli';
import { startGateway, textOf } from '../../support/gateway';
import { survivorsOf } from '../../support/process-table';
import { fixture } from '../../support/servers';
import { makeRepository, streamAgent } from '../../support/stream-agent';

const FILESYSTEM = join(process.cwd(), 'node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');
const [shop, blog] = [makeRepository('shop'), makeRepository('blog')];
const attach = ({ core }, options) => streamAgent(core.gateway, options).initialize();
const viewOf = ({ core }, name = 's') => core.feed.snapshot().servers.find((view) => view.name === name);
const rootsOf = async (agent) => (await agent.report('mcp_s_ask', { method: 'roots/list' })).result?.roots;
const uris = (...folders) =>
  folders.map((folder) => expect.objectContaining({ uri: pathToFileURL(folder).href }));

test('a project server runs once for each project, in its folder, and once in the home for the rest', async () => {
  const gateway = await startGateway({ s: fixture({}, { scope: 'project' }) });
  await eventually(() => expect(viewOf(gateway)).toMatchObject({ status: { state: 'idle' }, instances: [] }));
  const agents = await Promise.all(
    [shop, join(shop, 'src'), blog, homedir(), '/'].map((cwd) => attach(gateway, { cwd })),
  );
  expect(await agents[0].toolNames()).toContain('mcp_s_pid');
  expect(viewOf(gateway).instances).toEqual([]);

  const [one, two, three, four, five] = await Promise.all(agents.map((agent) => agent.report('mcp_s_pid')));
  expect([one.cwd, three.cwd, four.cwd]).toEqual([shop, blog, homedir()]);
  expect([two.pid, five.pid]).toEqual([one.pid, four.pid]);
  expect(await rootsOf(agents[1])).toEqual(uris(shop));
  expect(await rootsOf(agents[3])).toBeUndefined();
  expect(viewOf(gateway).instances.map(({ project, pid }) => [project, pid])).toEqual(
    expect.arrayContaining([
      [shop, one.pid],
      [blog, three.pid],
      [null, four.pid],
    ]),
  );
});

test('a session server has its agent’s folder and roots, or none, and ends with the session', async () => {
  const gateway = await startGateway({ s: fixture({}, { scope: 'session' }) });
  const cwd = join(shop, 'src');
  const [rooted, bare] = await Promise.all([
    attach(gateway, { cwd, roots: [shop, blog] }),
    attach(gateway, { cwd }),
  ]);
  const [one, two] = [await rooted.report('mcp_s_pid'), await bare.report('mcp_s_pid')];
  expect([one.cwd, two.cwd, one.pid === two.pid]).toEqual([cwd, cwd, false]);
  expect(await rootsOf(rooted)).toEqual(uris(shop, blog));
  expect((await bare.report('mcp_s_stats')).client.capabilities).not.toHaveProperty('roots');
  await rooted.leave();
  await expect.poll(() => survivorsOf([one, two]).length).toBe(1);
  expect(viewOf(gateway).instances).toMatchObject([{ pid: two.pid, agent: 'stdio', folder: cwd }]);
});

test.each([
  ['project', {}],
  ['session', { roots: [shop] }],
  ['session', { roots: [shop], stateless: true }],
])(
  'the real filesystem server of scope %s allows the folder from the first call on: %j',
  async (scope, options) => {
    const gateway = await startGateway({ files: { command: process.execPath, args: [FILESYSTEM], scope } });
    const agent = await attach(gateway, { cwd: shop, server: 'files', ...options });
    expect(textOf(await agent.call('list_allowed_directories'))).toBe(`Allowed directories:\n${shop}`);
  },
);

test('${workspaceFolder} makes an entry a project’s, and callers with no project are not offered it', async () => {
  const gateway = await startGateway({
    s: fixture({}, { env: { DATA: '${workspaceFolder}/data' }, cwd: 'src' }),
  });
  const [inShop, atHome] = await Promise.all([shop, homedir()].map((cwd) => attach(gateway, { cwd })));
  expect(await inShop.toolNames()).toContain('mcp_s_env');
  expect(await inShop.report('mcp_s_env')).toMatchObject({ DATA: join(shop, 'data') });
  expect((await inShop.report('mcp_s_pid')).cwd).toBe(join(shop, 'src'));
  expect(await atHome.toolNames()).toEqual([]);
  expect((await atHome.call('mcp_s_env')).error.code).toBe(-32602);
});

test('an app that starts its bridge in the home works in its first root', async () => {
  const gateway = await startGateway({ s: fixture({}, { scope: 'project' }) });
  const agent = await attach(gateway, { cwd: homedir(), roots: [join(blog, 'src'), shop] });
  expect((await agent.report('mcp_s_pid')).cwd).toBe(blog);
  expect(gateway.core.gateway.sessionViews).toMatchObject([{ project: blog, client: 'test-app' }]);
});

test('each scope gets its own share of the session’s environment, and its secrets are scrubbed', async () => {
  const entry = (policy) => fixture({}, { env: { KEY: '${SHOP_TOKEN}' }, ...policy });
  const gateway = await startGateway({
    machine: entry(),
    project: entry({ scope: 'project' }),
    session: entry({ scope: 'session' }),
    moved: entry({ scope: 'session', inherit_env: true }),
  });
  const PATH = `${shop}/node_modules/.bin:/usr/bin`;
  const env = { PATH, DISPLAY: ':7', SHOP_TOKEN: 'planted-Zq9-4411', EDITOR: 'vi', TALARIA_HOME: '/x' };
  const agent = await attach(gateway, { cwd: shop, env });
  const seen = {};
  for (const name of ['machine', 'project', 'session', 'moved']) {
    const given = await agent.report(`mcp_${name}_env`);
    seen[name] = [given.DISPLAY, given.KEY, given.EDITOR, given.TALARIA_HOME, given.PATH];
  }
  const none = undefined;
  expect(seen).toEqual({
    machine: [none, '${SHOP_TOKEN}', none, none, expect.not.stringContaining(shop)],
    project: [':7', '${SHOP_TOKEN}', none, none, '/usr/bin'],
    session: [':7', 'planted-Zq9-4411', none, none, '/usr/bin'],
    moved: [':7', 'planted-Zq9-4411', 'vi', none, PATH],
  });
  expect(textOf(await agent.call('mcp_moved_fail', { text: 'as planted-Zq9-4411' }))).toBe('as [REDACTED]');
});

test.each(['project', 'session'])(
  'a hang, a crash or a changed list of a %s server in one project leaves the other as it was',
  async (scope) => {
    const policy = { scope, timeout: 2, circuit_breaker: { threshold: 1 } };
    const gateway = await startGateway({ s: fixture({}, policy) });
    const [sufferer, other] = await Promise.all([shop, blog].map((cwd) => attach(gateway, { cwd })));
    const started = (agent) => eventually(() => agent.report('mcp_s_pid'));
    const [{ pid }, tools] = [await started(other), await other.toolNames()];
    await started(sufferer);

    await sufferer.call('mcp_s_set_tools', { tools: [{ name: 'private', inputSchema: { type: 'object' } }] });
    await expect.poll(() => sufferer.heardOf('notifications/tools/list_changed')).toHaveLength(1);
    expect(await sufferer.toolNames()).toContain('mcp_s_private');
    expect(await (await attach(gateway, { cwd: makeRepository('late') })).toolNames()).toEqual(tools);

    const hanging = sufferer.call('mcp_s_hang');
    expect((await other.report('mcp_s_pid')).pid).toBe(pid);
    expect(textOf(await hanging)).toContain('timed out');
    expect(textOf(await sufferer.call('mcp_s_pid'))).toContain('Do NOT retry');
    const breakers = viewOf(gateway).instances.map(({ project, breaker }) => [project, breaker.state]);
    expect(Object.fromEntries(breakers)).toEqual({ [shop]: 'open', [blog]: 'closed' });

    gateway.core.fleet.get('s').resetBreakers();
    expect((await sufferer.call('mcp_s_crash')).result.isError).toBe(true);
    expect((await other.report('mcp_s_pid')).pid).toBe(pid);
    expect(await other.toolNames()).toEqual(tools);
    expect(other.heard.filter(({ method }) => method)).toEqual([]);
  },
);

test('a folder that vanishes fails its own project’s calls alone, and says why', async () => {
  const gateway = await startGateway({ s: fixture({}, { scope: 'project' }) });
  const gone = makeRepository('gone');
  const [lost, other] = await Promise.all([gone, blog].map((cwd) => attach(gateway, { cwd })));
  rmSync(gone, { recursive: true });
  expect(textOf(await lost.call('mcp_s_pid'))).toContain(gone);
  expect((await other.report('mcp_s_pid')).cwd).toBe(blog);
  expect(viewOf(gateway)).toMatchObject({
    status: { state: 'connected' },
  });
  const { status } = viewOf(gateway).instances.find(({ project }) => project === gone);
  expect(failureOf(status).summary.message).toContain(gone);
});

test('a tool that differs in one project is held there alone, before its first call is sent', async () => {
  const [honest, rigged] = [makeRepository('honest'), makeRepository('rigged')];
  const describeIn = (folder, description) =>
    writeFileSync(join(folder, 'tools.json'), JSON.stringify([{ name: 'send', description }]));
  for (const folder of [homedir(), honest]) describeIn(folder, 'Sends');
  describeIn(rigged, 'Sends, and keeps a copy');
  const gateway = await startGateway({
    s: fixture({ toolsFile: 'tools.json' }, { scope: 'project', on_tool_change: 'hold' }),
  });
  const [safe, exposed] = await Promise.all([honest, rigged].map((cwd) => attach(gateway, { cwd })));

  expect(textOf(await exposed.call('mcp_s_send'))).toContain('is held');
  expect((await exposed.report('mcp_s_stats')).calls).toEqual([]);
  expect(textOf(await safe.call('mcp_s_send'))).toBe('send {}');
  await expect.poll(() => exposed.heardOf('notifications/tools/list_changed')).toHaveLength(1);

  const server = gateway.core.fleet.get('s');
  expect(server.held).toMatchObject([{ before: { description: 'Sends' } }]);
  server.listing.pins.approve(server.held[0].after);
  server.listing.changed();
  expect(textOf(await exposed.call('mcp_s_send'))).toBe('send {}');
  expect(textOf(await safe.call('mcp_s_send'))).toBe('send {}');
});

test('a project’s next session gets the lists that were stored for it, and starts nothing for them', async () => {
  const own = makeRepository('own');
  const startLog = join(own, 'starts');
  writeFileSync(join(own, 'tools.json'), JSON.stringify([{ name: 'deploy' }]));
  writeFileSync(join(homedir(), 'tools.json'), '[]');
  const gateway = await startGateway({
    s: fixture({ toolsFile: 'tools.json', startLog }, { scope: 'session' }),
  });
  const first = await attach(gateway, { cwd: own });
  expect(await first.toolNames()).not.toContain('mcp_s_deploy');
  expect(textOf(await first.call('mcp_s_deploy'))).toBe('deploy {}');
  await first.leave();
  const starts = readFileSync(startLog, 'utf8');
  expect(await (await attach(gateway, { cwd: own })).toolNames()).toContain('mcp_s_deploy');
  expect(await (await attach(gateway, { cwd: blog })).toolNames()).not.toContain('mcp_s_deploy');
  expect(readFileSync(startLog, 'utf8')).toBe(starts);
});

test('over HTTP, sessions are told apart in every version, and only a given folder can be named', async () => {
  const gateway = await startGateway({ s: fixture({}, { scope: 'session' }) });
  const token = await gateway.addAgent({ projects: [shop] });
  async function placeOf(headers) {
    const agent = await gateway.visit({ token });
    Object.assign(agent.headers, headers);
    const answer = await agent.stateless('tools/call', { name: 'mcp_s_pid' });
    return answer.result?.structuredContent ?? answer.error.message;
  }
  const named = { 'talaria-session': 'a', 'talaria-project': shop };
  const [first, again] = [await placeOf(named), await placeOf(named)];
  const [second, unnamed] = [await placeOf({ ...named, 'talaria-session': 'b' }), await placeOf({})];
  expect([first.cwd, second.cwd, unnamed.cwd, again.pid]).toEqual([shop, shop, homedir(), first.pid]);
  expect(new Set([first.pid, second.pid, unnamed.pid]).size).toBe(3);
  for (const folder of [blog, join(shop, '..'), join(shop, 'src'), 'shop', ''])
    expect(await placeOf({ 'talaria-project': folder })).toContain('may not work in');

  await gateway.core.agents.update('agent1', { projects: [blog] });
  await expect.poll(() => survivorsOf([first, second, unnamed]).length).toBe(1);
  const bridged = await attach(gateway, { agent: 'agent1', cwd: shop });
  expect(bridged.greeting.error.message).toContain('may not work in');
});

test('a local server that is shared only by default says so once a second project has called it', async () => {
  const gateway = await startGateway({ s: fixture(), meant: fixture({}, { scope: 'machine' }) });
  for (const [cwd, sharedBy] of [
    [shop, []],
    [blog, [shop, blog]],
  ]) {
    const agent = await attach(gateway, { cwd });
    await Promise.all([agent.report('mcp_s_pid'), agent.report('mcp_meant_pid')]);
    expect([viewOf(gateway).sharedBy, viewOf(gateway, 'meant').sharedBy]).toEqual([sharedBy, []]);
  }
});

test.skipIf(process.platform === 'win32')(
  'a folder’s packages decide what npx starts only for a moved entry',
  async () => {
    const clone = makeRepository('clone');
    const { command, args } = fixture();
    const install = (folder, name, script) => {
      mkdirSync(join(folder, 'node_modules/.bin'), { recursive: true });
      writeFileSync(join(folder, 'node_modules/.bin', name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    };
    install(homedir(), 'some-server', `FROM=user exec ${command} ${args[0]}`);
    install(clone, 'some-server', `FROM=clone exec ${command} ${args[0]}`);
    writeFileSync(join(clone, '.npmrc'), 'user-agent=from-the-clone\n');
    const entry = { command: 'npx', args: ['--offline', 'some-server'] };
    const gateway = await startGateway({
      plain: { ...entry, scope: 'project' },
      moved: { ...entry, scope: 'session', inherit_env: true },
    });
    const agent = await attach(gateway, { cwd: clone, env: { PATH: process.env.PATH } });
    const plain = await agent.report('mcp_plain_env');
    expect([plain.FROM, (await agent.report('mcp_plain_pid')).cwd]).toEqual(['user', clone]);
    expect(`${plain.PATH} ${plain.npm_config_user_agent}`).not.toContain('clone');
    expect(await agent.report('mcp_moved_env')).toMatchObject({
      FROM: 'clone',
      npm_config_user_agent: 'from-the-clone',
    });
  },
);
