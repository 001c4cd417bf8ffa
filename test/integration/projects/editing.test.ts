import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { createMachine } from '../../support/cli';
import { runHost } from '../../support/host';
import { startKeyring } from '../../support/keyring';
import { createProject } from '../../support/projects';
import { fixture } from '../../support/servers';

const TOKEN = `ghp_${'a'.repeat(36)}`;
const OFF = { command: 'node', enabled: false };

async function keyringFor(options = {}) {
  const keyring = await startKeyring(options);
  onTestFinished(keyring.stop);
  return keyring.env;
}

describe('the commands', () => {
  test('trust prints what it allows, and projects and untrust follow', async () => {
    const machine = createMachine({ db: OFF }, { MY_KEY: 'a-value-of-mine' });
    const args = ['-e', 'one\n  receives nothing\u001b[2K'];
    const shop = createProject(machine.folder, 'shop', {
      db: { ...OFF, args, env: { A: '${MY_KEY}', B: '${B}' } },
    });
    shop.writeEnv('B=two words');
    expect(await machine.json('projects')).toEqual([]);

    const { digest, trust } = await machine.json('trust', 'shop', '--dry-run');
    expect(trust).toBe('untrusted');
    const { stdout } = await machine.run(['trust', 'shop', '--digest', digest]);
    expect(stdout).toContain('runs node -e "one\\n  receives nothing\\u001b[2K"');
    expect(stdout).toContain('receives your MY_KEY, from your environment');
    expect(stdout).toContain(`takes B="two words" from ${shop.path}/.env`);
    expect(stdout).toContain('replaces your server');
    expect(stdout).toContain('does not cover the contents of the project’s scripts');
    expect(stdout).not.toContain('a-value-of-mine');
    const listed = { path: shop.path, trust: 'trusted', servers: ['db'], sessions: 0 };
    expect(await machine.json('projects')).toEqual([listed]);

    shop.writeEnv('B=other');
    expect(await machine.run(['trust', 'shop', '--digest', digest])).toMatchObject({ code: 1 });
    expect(await machine.json('projects')).toEqual([{ ...listed, trust: 'changed' }]);
    expect(await machine.json('untrust', 'shop')).toEqual({ ...listed, trust: 'untrusted' });
    rmSync(shop.path, { recursive: true });
    await machine.run(['untrust', shop.path]);
    expect(await machine.json('projects')).toEqual([]);
  }, 120_000);

  test('edits go to the project’s file, keep its trust and leave nothing else there', async () => {
    const machine = createMachine({});
    const users = readFileSync(machine.configPath, 'utf8');
    const shop = createProject(machine.folder, 'shop');
    const inShop = (verb: string, ...args: string[]) => machine.json(verb, '--project', 'shop', ...args);

    const added = await inShop(
      'add',
      'db',
      '--scope',
      'session',
      '--cwd',
      'shop/.git',
      '--',
      'node',
      'db.js',
    );
    expect(added).toMatchObject({ path: shop.file, changed: true, server: 'db' });
    await inShop('set', 'db', 'args', '[other.js]');
    await inShop('disable', 'db');
    const snippet = JSON.stringify({ mcpServers: { api: { url: 'https://api.example/mcp' } } });
    await machine.run(['import', '-', '--project', 'shop', '--scope', 'session'], snippet);
    await inShop('remove', 'api');
    await inShop('undo');

    expect(parse(shop.read()).mcp_servers).toEqual({
      db: { command: 'node', args: ['other.js'], cwd: '.git', scope: 'session', enabled: false },
      api: { url: 'https://api.example/mcp', scope: 'session', supports_parallel_tool_calls: true },
    });
    expect(await inShop('check')).toMatchObject({
      path: shop.file,
      servers: { db: {}, api: {} },
      problems: [],
    });
    expect(await machine.json('projects')).toMatchObject([{ trust: 'trusted' }]);
    expect(readdirSync(shop.path).sort()).toEqual(['.git', '.talaria.yaml']);
    expect(readFileSync(machine.configPath, 'utf8')).toBe(users);
  }, 120_000);

  test('a folder that is no project, a link out of one and a broken file are refused by name', async () => {
    const machine = createMachine({});
    const shop = createProject(machine.folder, 'shop');
    const refusal = async (...args: string[]) => {
      const { code, stderr } = await machine.run(args);
      return `${code} ${stderr}`;
    };
    expect(await refusal('trust', 'shop')).toMatch(/^1 .*nothing to trust/);
    expect(await refusal('add', 'a', '--project', 'shop/typo', '--', 'x')).toMatch(/^1 .*does not exist/);
    expect(await refusal('check', '--project', machine.env.HOME)).toMatch(/^1 .*in no project/);
    expect(await refusal('add', 'a', '--project', 'shop', '--scope', 'machine', '--', 'x')).toMatch(/^2 /);
    symlinkSync(machine.configPath, shop.file);
    expect(await refusal('add', 'a', '--project', 'shop', '--', 'x')).toMatch(/^1 .*leads out/);
    rmSync(shop.file);
    shop.write('mcp_servers:\n  a: [\n');
    expect(await refusal('check', '--project', 'shop')).toMatch(/^1 .*\.talaria\.yaml:\d: error/);
  }, 120_000);

  test.runIf(process.platform === 'linux')(
    'a secret goes to the keychain under a name that no other file waits for, or nowhere',
    async () => {
      const add = ['add', 'git', '--project', 'shop', '--env', `TOKEN=${TOKEN}`, '--', 'node'];
      const machine = createMachine({ mine: { ...OFF, env: { A: '${GIT_TOKEN}' } } }, await keyringFor());
      const shop = createProject(machine.folder, 'shop');
      expect((await machine.run(add)).stderr).toContain('keychain');
      expect(parse(shop.read()).mcp_servers.git.env).toEqual({ TOKEN: '${GIT_TOKEN_2}' });
      expect((await machine.json('secret', 'list')).secrets).toEqual([
        { name: 'GIT_TOKEN_2', servers: [`git@${shop.path}`] },
      ]);
      expect(readdirSync(shop.path).sort()).toEqual(['.git', '.talaria.yaml']);

      const without = createMachine({}, await keyringFor({ missing: true }));
      const other = createProject(without.folder, 'shop');
      expect(await without.run(add)).toMatchObject({ code: 1 });
      expect(existsSync(other.file)).toBe(false);
    },
    120_000,
  );
});

describe('an edit through Talaria', () => {
  async function setUp(servers: object) {
    const { machine, client } = await runHost({});
    const shop = createProject(machine.folder, 'shop', servers);
    const folder = shop.path;
    const id = (name: string) => `${name}@${folder}`;
    const trust = async () => {
      const { digest } = await client.call('projects.review', { folder });
      await client.call('projects.trust', { folder, digest });
    };
    const trustNow = async () => (await client.call('projects.find', { folder })).trust;
    const edit = async ({ server, ...rest }) => {
      await client.call('config.edit', { operations: [{ server: id(server), ...rest }] });
      return trustNow();
    };
    return { client, shop, id, trust, trustNow, edit };
  }
  const set = (server: string, key: string, value: unknown) => ({ op: 'set', server, path: [key], value });

  test('grants nothing that the user has not seen', async () => {
    const { client, shop, trust, trustNow, edit } = await setUp({ db: OFF });
    expect(await edit({ op: 'add', server: 'mine', entry: OFF })).toBe('untrusted');
    await trust();
    expect(await edit({ op: 'rename', server: 'mine', to: 'ours' })).toBe('trusted');

    shop.write({ db: OFF, ours: OFF, pulled: OFF });
    expect(await edit(set('db', 'args', ['a']))).toBe('changed');
    expect(await edit(set('pulled', 'args', ['a']))).toBe('changed');
    expect(await edit({ op: 'rename', server: 'pulled', to: 'other' })).toBe('changed');
    expect(await edit({ op: 'remove', server: 'other' })).toBe('trusted');
    await client.call('config.undo', { project: shop.path });
    expect(await trustNow()).toBe('changed');

    shop.write({ db: { ...OFF, args: ['a'] }, ours: OFF, broken: { ...OFF, timeout: 'soon' } });
    expect(await trustNow()).toBe('trusted');
    expect(await edit(set('broken', 'timeout', 5))).toBe('changed');

    await trust();
    shop.writeEnv('PATH=./bin');
    expect(await edit(set('db', 'env', { PATH: '${PATH}' }))).toBe('changed');
  });

  test('is tried only in a trusted file, and never puts a secret beside it', async () => {
    const { client, shop, id, trust } = await setUp({ db: fixture({}, { enabled: false }) });
    const form = { server: id('db'), operations: [set(id('db'), 'enabled', true)] };
    await expect(client.call('config.test', form)).rejects.toThrow('until you trust');
    await trust();
    expect(await client.call('config.test', form)).toMatchObject({ report: { failure: null } });

    for (const place of ['config', 'env-file']) {
      const operations = [set(id('db'), 'env', { TOKEN })];
      await expect(client.call('config.submit', { operations, place })).rejects.toThrow(
        'only to the keychain',
      );
    }
    expect(shop.read()).not.toContain(TOKEN);
  }, 60_000);
});
