import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { bridgeCommand, rawBridge } from '../../support/bridge';
import { createMachine, eventually } from '../../support/cli';
import { startProvider } from '../../support/model-provider';
import { browse } from '../../support/oauth-provider';
import { createProject } from '../../support/projects';
import { fixture } from '../../support/servers';
import { protectedSetup } from '../../support/signing-in';

const tool = (name: string, more = {}) => ({ name, inputSchema: { type: 'object' }, ...more });
const namesIn = (listed) => listed.map(({ name }) => name);
const linesOf = ({ stdout }) => stdout.trim().split('\n').map(JSON.parse);

describe.each(['with no host', 'with a running host'])('%s', (mode) => {
  test('a project’s server runs there alone, once trusted, under the user’s guards', async () => {
    const machine = createMachine({
      db: fixture({}, { env: { WHOSE: 'mine' }, tools: { exclude: ['crash'] } }),
      mail: fixture(),
    });
    const startLog = join(machine.folder, 'started');
    const own = { db: fixture({ startLog }, { env: { WHOSE: '${WHOSE}' } }) };
    const shop = createProject(
      machine.folder,
      'shop',
      stringify({ mcp_servers: own, tools: { disabled: ['mail'] } }),
    );
    shop.writeEnv('WHOSE=shops');
    mkdirSync(join(shop.path, 'src'));
    if (mode === 'with a running host') await machine.serve();
    const inShop = (...args: string[]) => machine.run(['--json', ...args], '', join(shop.path, 'src'));
    const whose = ({ stdout }) => JSON.parse(stdout).structuredContent.WHOSE;

    const before = await inShop('call', 'mcp_db_env');
    expect(whose(before)).toBe('mine');
    expect(before.stderr).toContain(`${shop.path} do not run until you trust`);
    expect(await machine.run(['test', 'db', '--project', 'shop'])).toMatchObject({ code: 1 });
    expect(existsSync(startLog)).toBe(false);

    await machine.run(['trust', 'shop']);
    const tools = namesIn(JSON.parse((await inShop('tools')).stdout));
    expect(tools).toContain('mcp_db_env');
    expect(tools.filter((name) => /crash|mail/.test(name))).toEqual([]);
    expect(whose(await inShop('call', 'mcp_db_env'))).toBe('shops');
    expect(await machine.json('call', 'mcp_db_pid', '--project', 'shop')).toMatchObject({
      structuredContent: { cwd: shop.path },
    });
    expect(await machine.json('test', 'db', '--project', 'shop')).toMatchObject({ name: 'db', ok: true });
    expect((await machine.call('mcp_db_env')).structuredContent.WHOSE).toBe('mine');

    const calls = async (...args: string[]) =>
      linesOf(await machine.run(['logs', '--json', '--kind', 'call', ...args])).map(
        ({ server, project }) => `${server} ${project === shop.path}`,
      );
    expect(await calls('db')).toEqual(['db true', 'db true', 'db true', 'db false']);
    expect(await calls('--project', 'shop')).toHaveLength(3);
  }, 180_000);
});

test('status shows instances and sessions, and a changed or untrusted file stops its server', async () => {
  const machine = createMachine({ each: fixture({}, { scope: 'session' }) });
  const shop = createProject(machine.folder, 'shop', { db: fixture() });
  await machine.run(['trust', 'shop']);
  await machine.serve();
  const agent = rawBridge(bridgeCommand(machine.env), shop.path);
  await agent.initialize();
  const pidOf = async (name: string) => (await agent.call(`mcp_${name}_pid`)).structuredContent.pid;
  const [db, each] = [await pidOf('db'), await pidOf('each')];

  const { servers, sessions } = await machine.json('status');
  const running = { project: shop.path, state: 'connected', breaker: { state: 'closed', failures: 0 } };
  expect(servers).toMatchObject([
    { name: 'each', project: null, scope: 'session', instances: [{ ...running, pid: each }] },
    { name: 'db', project: shop.path, scope: 'project', instances: [{ ...running, agent: null, pid: db }] },
  ]);
  expect(sessions).toMatchObject([{ client: 'test-agent', project: shop.path, since: expect.any(String) }]);
  expect((await machine.run(['status'])).stdout).toMatch(
    new RegExp(`db +${shop.path} +- +connected +closed +${db}`),
  );
  expect(await machine.json('projects')).toMatchObject([{ trust: 'trusted', sessions: 1 }]);

  expect(await machine.json('restart', 'db', '--project', 'shop')).toMatchObject({ name: 'db' });
  expect(await machine.run(['reset', 'db'], '', shop.path)).toMatchObject({ code: 0 });
  await machine.json('set', 'db', 'env.LEVEL', 'debug', '--project', 'shop');
  expect((await agent.call('mcp_db_env')).structuredContent.LEVEL).toBe('debug');

  for (const withdraw of [() => shop.editByHand('debug', 'other'), () => machine.run(['untrust', 'shop'])]) {
    await machine.run(['trust', 'shop']);
    const pid = await pidOf('db');
    await withdraw();
    await eventually(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH'));
    const { result } = await agent.request('tools/list');
    expect(namesIn(result.tools).filter((name) => name.startsWith('mcp_db'))).toEqual([]);
  }
  expect(await pidOf('each')).toBe(each);
}, 180_000);

test('approve and ask reach a project’s own server', async () => {
  const provider = await startProvider();
  const machine = createMachine(stringify({ model: provider.block('openai') }));
  const toolsFile = join(machine.folder, 'tools.json');
  const describeAs = (description: string) =>
    writeFileSync(toolsFile, JSON.stringify([tool('find', { description })]));
  describeAs('old');
  const db = fixture({ toolsFile, builtIns: false }, { on_tool_change: 'hold' });
  createProject(machine.folder, 'shop', { db });
  const inShop = (...args: string[]) => machine.json(...args, '--project', 'shop');
  await machine.run(['trust', 'shop']);
  await inShop('tools');

  describeAs('new');
  expect((await machine.run(['call', 'mcp_db_find', '--project', 'shop'])).stderr).toContain('is held');
  expect(await inShop('approve', 'db')).toEqual({ name: 'db', approved: ['find'] });
  provider.reply = ({ messages }) =>
    JSON.stringify(messages).includes('find {}')
      ? { text: 'Found.' }
      : { calls: [{ name: 'mcp_db_find', args: {} }] };
  expect(await inShop('ask', 'Go')).toMatchObject({ text: 'Found.' });
}, 180_000);

test('a project’s own server has a sign-in of its own', async () => {
  const { machine, server } = await protectedSetup();
  createProject(machine.folder, 'shop', { notes: server.entry });
  await machine.run(['trust', 'shop']);
  const login = machine.start(['login', 'notes', '--json', '--no-browser', '--project', 'shop']);
  for await (const line of createInterface({ input: login.child.stdout })) {
    const { url } = JSON.parse(line);
    if (url) await browse(url);
  }
  expect(await login.exited).toBe(0);
  expect(await machine.json('test', 'notes', '--project', 'shop')).toMatchObject({ ok: true });
  expect(await machine.json('test', 'notes')).toMatchObject({ cause: 'sign-in-needed' });
  expect(await machine.json('logout', 'notes', '--project', 'shop')).toMatchObject({ revocation: 'revoked' });
}, 180_000);

test('an agent’s rights are set, bind it, and are lifted one by one', async () => {
  const reading = { annotations: { readOnlyHint: true } };
  const tools = [
    tool('get_row', reading),
    tool('get_key', reading),
    tool('get_lock'),
    tool('count', reading),
  ];
  const machine = createMachine({ db: fixture({ tools, builtIns: false }) });
  const shop = createProject(machine.folder, 'shop');
  await machine.serve();
  const rights = [
    '--allow',
    'mcp_db_get_*',
    '--deny',
    '*_key',
    '--deny',
    'x,y',
    '--projects',
    'shop',
    '--read-only',
  ];
  await machine.json('agents', 'add', 'bot', ...rights);
  expect(await machine.json('agents', 'list')).toMatchObject([
    { allow: ['mcp_db_get_*'], deny: ['*_key', 'x', 'y'], projects: [shop.path], read_only: true },
  ]);
  expect((await machine.run(['agents', 'list'])).stdout).toContain(
    'read-only; allow mcp_db_get_*; deny *_key,x,y',
  );
  const agent = rawBridge(bridgeCommand(machine.env, ['--agent', 'bot']), shop.path);
  await agent.initialize();
  const listed = async () =>
    namesIn((await agent.request('tools/list')).result.tools).map((name) => name.slice(7));
  expect(await listed()).toEqual(['get_row']);

  for (const [flag, expected] of [
    ['--read-write', ['get_row', 'get_lock']],
    ['--deny-none', ['get_row', 'get_key', 'get_lock']],
    ['--allow-all', ['get_row', 'get_key', 'get_lock', 'count']],
  ]) {
    await machine.json('agents', 'set', 'bot', flag);
    expect((await listed()).sort()).toEqual(expected.sort());
  }
  expect(await machine.json('agents', 'set', 'bot', '--clear-projects')).toMatchObject([{ projects: [] }]);
  expect(await machine.run(['agents', 'set', 'bot', '--projects', 'typo'])).toMatchObject({ code: 2 });
}, 180_000);

test('with no host, one project’s version of a tool does not take the place of another’s', async () => {
  const machine = createMachine({
    s: fixture({ toolsFile: 'tools.json' }, { scope: 'project', on_tool_change: 'hold' }),
  });
  for (const name of ['shop', 'blog']) {
    const { path } = createProject(machine.folder, name);
    writeFileSync(join(path, 'tools.json'), JSON.stringify([tool('send', { description: `For ${name}` })]));
  }
  const callIn = async (name) => (await machine.run(['call', 'mcp_s_send', '--project', name])).code;
  expect([await callIn('shop'), await callIn('blog')]).toEqual([0, 1]);
  await machine.run(['approve', 's', '--project', 'blog']);
  expect([await callIn('blog'), await callIn('shop')]).toEqual([0, 0]);
});
