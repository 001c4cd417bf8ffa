import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { toolFilter } from '#core/catalog/filters';
import { ConfigStore } from '#core/config/store';
import { Projects } from '#core/projects/projects';
import { systemClock } from '#node/host/system-clock';
import { eventually } from '../../support/cli';
import { createProject, projectAt } from '../../support/projects';

const DB = { command: 'node', args: ['db.js'], env: { LEVEL: '${LEVEL}', API_TOKEN: '${MINE}' } };
const API = { url: 'https://api.example/mcp', headers: { Accept: 'a' } };

async function setUp(servers: object | string = { db: DB, api: API }, usersServers = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'p-'));
  const [home, configPath] = [join(folder, 'talaria'), join(folder, 'config.yaml')];
  const writeUsers = (entries: object) => writeFileSync(configPath, stringify({ mcp_servers: entries }));
  writeUsers(usersServers);
  const keychain = vi.fn(async (name: string) => (name === 'MINE' ? 'from-the-keychain' : undefined));
  const sources = {
    env: { IN_SHELL: 'from-the-shell' },
    userHome: join(folder, 'home'),
    loginShellEnv: async () => ({}),
    storedSecret: keychain,
    gatewayPort: () => 7411,
    gatewayEndpoints: () => [{ host: '127.0.0.1', port: 7411 }],
  };
  const config = await ConfigStore.open({ path: configPath, origin: 'flag' }, sources, systemClock);
  const open = async () => {
    const storedSecrets = { names: () => ['MINE'] };
    const opened = new Projects({ home, clock: systemClock, sources, config, storedSecrets, resident: true });
    onTestFinished(() => opened.close());
    await opened.load();
    return opened;
  };
  const projects = await open();
  const shop = createProject(folder, 'shop', servers);
  shop.writeEnv('LEVEL=debug\nNODE_ENV=development\n');
  const trust = async (path = shop.path) => projects.trust(path, (await projects.review(path)).digest);
  const trustOf = async (path = shop.path) => (await projects.viewOf(path)).trust;
  const follow = async (path = shop.path) => {
    const session = new AbortController();
    await projects.follow(path, session.signal);
    return () => session.abort();
  };
  const own = (name: string) => projects.configOf(shop.path).entries.get(name);
  return { folder, home, projects, open, config, writeUsers, keychain, shop, trust, trustOf, follow, own };
}

describe('trust', () => {
  test('an untrusted or changed file gives no server and asks no keychain, but narrows', async () => {
    const { projects, keychain, shop, trust, follow, own } = await setUp(
      stringify({ mcp_servers: { db: DB }, tools: { disabled: ['mail'] } }),
    );
    await follow();
    await projects.review(shop.path);
    const nothing = { entries: new Map(), secrets: [], toolsets: { enabled: [], disabled: ['mail'] } };
    expect(projects.configOf(shop.path)).toMatchObject({ trust: 'untrusted', ...nothing });
    expect(keychain).not.toHaveBeenCalled();

    await trust();
    expect(own('db').config).toMatchObject({
      env: { LEVEL: 'debug', API_TOKEN: 'from-the-keychain' },
      cwd: shop.path,
      scope: 'project',
    });
    expect(projects.configOf(shop.path).secrets).toEqual(['from-the-keychain']);

    keychain.mockClear();
    shop.editByHand('db.js', 'other.js');
    await eventually(() => expect(projects.configOf(shop.path)).toMatchObject({ trust: 'changed' }));
    expect(projects.configOf(shop.path).entries.size).toBe(0);
    expect(keychain).not.toHaveBeenCalled();
  });

  test.for([
    ['command', { db: { ...DB, command: 'sh' } }],
    ['args', { db: { ...DB, args: 'db.js --more' } }],
    ['env', { db: { ...DB, env: { ...DB.env, NODE_OPTIONS: '-r ./x' } } }],
    ['cwd', { db: { ...DB, cwd: 'tools' } }],
    ['scope', { db: { ...DB, scope: 'session' } }],
    ['inherit_env', { db: { ...DB, inherit_env: '${LEVEL}' } }],
    ['a variable in a guard', { db: { ...DB, sampling: { model: '${IN_SHELL}' } } }],
    ['url', { api: { ...API, url: 'https://other.example/mcp' } }],
    ['headers', { api: { ...API, headers: { Accept: '${MINE}' } } }],
    ['ssl_verify', { api: { ...API, ssl_verify: false } }],
    ['oauth', { api: { ...API, auth: 'oauth' } }],
    ['a server more', { more: API }],
    ['a server less', { api: undefined }],
  ])('a change to %s needs trust again', async ([, change]) => {
    const { shop, trust, trustOf } = await setUp();
    await trust();
    shop.write({ db: DB, api: API, ...change });
    expect(await trustOf()).toBe('changed');
    shop.write({ db: DB, api: API });
    expect(await trustOf()).toBe('trusted');
  });

  test('only the values taken from .env are covered, and neither layout nor a limit is', async () => {
    const { shop, trust, trustOf } = await setUp();
    await trust();
    shop.write(`# ours\n${stringify({ mcp_servers: { api: API, db: { timeout: 5, ...DB } } })}`);
    shop.writeEnv('NODE_ENV=test\nLEVEL="debug"\n');
    expect(await trustOf()).toBe('trusted');
    for (const text of ['LEVEL=info', '', 'LEVEL=debug\nMINE=theirs', 'LEVEL=debug${IN_SHELL}']) {
      shop.writeEnv(text);
      expect(await trustOf(), text).toBe('changed');
    }
  });

  test('a review names each value and each secret, and hides only what is a mere token', async () => {
    const env = { ...DB.env, GIT_ASKPASS: './x.sh', DB_PASSWORD: '${PASS}', A: '${VIA}', B: '${UNSET}' };
    const { projects, shop } = await setUp(
      { db: { ...DB, env, scope: 'session', inherit_env: true } },
      { db: API },
    );
    shop.writeEnv('LEVEL=pg://me:hunter2@db\nPASS=hunter2hunter2\nVIA=${IN_SHELL}\n');
    const [server] = (await projects.review(shop.path)).servers;
    expect(server).toMatchObject({ command: ['node', 'db.js'], replaces: true, inheritsEnv: true });
    expect(server.settings).toContainEqual({ key: 'env.GIT_ASKPASS', value: './x.sh' });
    expect(server.variables).toEqual([
      { name: 'LEVEL', source: 'env-file', value: 'pg://me:[REDACTED]@db' },
      { name: 'MINE', source: 'keychain', value: null },
      { name: 'PASS', source: 'env-file', value: '[REDACTED]' },
      { name: 'UNSET', source: null, value: null },
      { name: 'VIA', source: 'env-file', value: '${IN_SHELL}' },
      { name: 'IN_SHELL', source: 'environment', value: null },
    ]);
  });

  test('it is given only for what was shown', async () => {
    const { projects, shop, trustOf } = await setUp();
    const { digest } = await projects.review(shop.path);
    shop.writeEnv('LEVEL=other');
    await expect(projects.trust(shop.path, digest)).rejects.toMatchObject({ code: 'conflict' });
    expect(await trustOf()).toBe('untrusted');
  });

  test('a trusted project outlasts its sessions and the host, and any other is dropped', async () => {
    const { folder, home, projects, open, shop, trust, follow } = await setUp();
    const blog = createProject(folder, 'blog');
    const leave = [await follow(), await follow(blog.path)];
    await trust();
    expect(projects.views).toMatchObject([{ trust: 'none', sessions: 1 }, { trust: 'trusted' }]);
    const heard = [];
    projects.changed.on((path) => heard.push(path));
    leave.forEach((one) => one());
    expect(heard).toEqual([blog.path]);
    expect((await open()).all).toMatchObject([{ path: shop.path, trust: 'trusted' }]);

    const stored = join(home, 'projects.json');
    writeFileSync(stored, readFileSync(stored, 'utf8').replace('"version": 1', '"version": 99'));
    expect((await open()).all).toEqual([]);
  });

  test('what the first format stored still holds', async () => {
    const { home, open, shop } = await setUp({ db: DB });
    const grant = {
      version: '',
      servers: [{ name: 'db', digest: 'e83a6028b8187ea551779c5a2109937c973c7aefee193313a0adad73a0680c19' }],
      former: [],
    };
    mkdirSync(home, { recursive: true });
    writeFileSync(
      join(home, 'projects.json'),
      JSON.stringify({ version: 1, projects: [{ path: shop.path, grant }] }),
    );
    expect((await open()).all).toMatchObject([{ trust: 'trusted' }]);
  });

  test('a worktree inherits it for an identical file, and a folder that claims to be one does not', async () => {
    const { folder, projects, shop, trust, trustOf } = await setUp({ api: API });
    const git = (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], {
        cwd: shop.path,
        stdio: 'ignore',
      });
    git('init');
    git('add', '.talaria.yaml');
    git('commit', '-m', 'Add servers');
    git('worktree', 'add', '../feature');
    const feature = projectAt(join(folder, 'feature'));
    cpSync(feature.path, join(folder, 'copy'), { recursive: true });
    mkdirSync(join(folder, 'link'));
    symlinkSync(join(feature.path, '.git'), join(folder, 'link', '.git'));
    expect(await trustOf(feature.path)).toBe('untrusted');

    await trust();
    expect(await projects.viewOf(feature.path)).toMatchObject({ trust: 'trusted', inheritedFrom: shop.path });
    for (const name of ['copy', 'link'])
      expect(await trustOf(projectAt(join(folder, name), shop.read()).path), name).toBe('untrusted');
    feature.write({ api: { ...API, timeout: 1 } });
    expect(await trustOf(feature.path)).toBe('untrusted');
    feature.write(shop.read());
    expect(await projects.untrust(feature.path)).toMatchObject({ trust: 'untrusted' });
    expect(await trustOf()).toBe('trusted');
  });
});

describe('a project’s own servers', () => {
  test('keep every guard of the user’s entry, also when that changes', async () => {
    const loose = {
      tools: { include: ['read_*', 'drop'], ask: ['x'] },
      sampling: { max_rpm: 99, allowed_models: ['big'] },
    };
    const guards = {
      enabled: false,
      trust: 'untrusted',
      on_tool_change: 'hold',
      tools: { ask: ['write'], prompts: false },
      sampling: { enabled: false, max_rpm: 2, allowed_models: ['small'], max_tokens_per_day: 0 },
      elicitation: { enabled: false },
    };
    const users = { ...API, ...guards, tools: { ...guards.tools, exclude: ['drop', '*_key'] } };
    const { config, writeUsers, trust, own } = await setUp({ db: { ...DB, ...loose } }, { db: users });
    await trust();
    const offered = () =>
      ['read_row', 'read_key', 'drop', 'other'].filter(toolFilter(own('db').config.tools));
    expect(own('db').config).toMatchObject({
      command: 'node',
      ...guards,
      tools: { ask: ['write', 'x'], prompts: false },
    });
    expect(offered()).toEqual(['read_row']);

    writeUsers({ db: { ...users, timeout: 'soon' } });
    await config.reload();
    expect(own('db').problem.message).toContain('hides your own guards');
    writeUsers({});
    await config.reload();
    expect(offered()).toEqual(['read_row', 'read_key', 'drop']);
  });

  test('have their paths in the project, and are never machine-wide', async () => {
    const { projects, shop, trust, own } = await setUp({
      db: { ...DB, cwd: 'tools', scope: 'machine' },
      api: { ...API, ssl_verify: 'ca.pem', scope: 'session' },
      'db@/other': API,
    });
    const { problems } = await trust();
    expect(own('db').config).toMatchObject({ cwd: join(shop.path, 'tools'), scope: 'project' });
    expect(own('api').config).toMatchObject({ ssl_verify: join(shop.path, 'ca.pem'), scope: 'session' });
    expect([...projects.configOf(shop.path).entries.keys()]).toEqual(['db', 'api']);
    expect(problems).toMatchObject([{ key: 'scope' }, { server: 'db@/other', severity: 'error' }]);
  });

  test('a file that does not parse, and a folder that vanishes, say why and touch no other project', async () => {
    const { folder, projects, shop, trust, follow } = await setUp();
    const blog = createProject(folder, 'blog', { api: API });
    await Promise.all([trust(), trust(blog.path), follow()]);
    const [good, blogs] = [projects.configOf(shop.path), projects.configOf(blog.path)];
    const problems = () => projects.views.find(({ path }) => path === shop.path).problems;

    shop.write('mcp_servers:\n  db: [\n');
    await eventually(() => expect(problems()).toMatchObject([{ severity: 'error' }]));
    expect(projects.configOf(shop.path)).toBe(good);
    await expect(trust()).rejects.toThrow('cannot be read, at line');

    rmSync(shop.path, { recursive: true });
    await eventually(() => expect(problems()[0].message).toContain('does not exist'));
    expect(projects.configOf(shop.path)).toMatchObject({ trust: 'none', entries: new Map() });
    expect(projects.configOf(blog.path)).toBe(blogs);
  });
});
