import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createMachine, eventually } from '../../support/cli';
import { runHost } from '../../support/host';
import { startKeyring } from '../../support/keyring';
import { fixture } from '../../support/servers';

const SERVERS = { user: fixture({}, { env: { TOKEN: '${MY_TOKEN}' } }), other: fixture() };
const ADD = [
  {
    op: 'add',
    server: 'git',
    entry: { command: 'x', enabled: false, env: { PAT: `ghp_${'a'.repeat(36)}` } },
  },
];

async function keyringFor(options = {}) {
  const keyring = await startKeyring(options);
  onTestFinished(keyring.stop);
  return keyring;
}

/** With no Hermes, the config is Talaria's own and secrets go to the keychain. */
async function withoutHermes(options = {}) {
  const { client, machine } = await runHost({}, { ...(await keyringFor(options)).env, HERMES_HOME: '' });
  return { client, home: machine.home, configPath: join(machine.home, 'config.yaml') };
}

describe.runIf(process.platform === 'linux')('secrets, on a real keyring', () => {
  test('a changed secret restarts the servers that use it, and only those', async () => {
    const machine = createMachine(SERVERS, (await keyringFor()).env);
    const tokenGiven = async () => JSON.parse((await machine.call('mcp_user_env')).content[0].text).TOKEN;
    expect(await machine.run(['secret', 'set', 'MY_TOKEN'], 'first-value\n')).toMatchObject({ code: 0 });
    await machine.serve();
    expect(await tokenGiven()).toBe('first-value');
    const { pid } = await machine.status('other');

    const otherConfig = join(machine.folder, 'other.yaml');
    await machine.run(['secret', 'set', 'MY_TOKEN', '--config', otherConfig], 'second-value');
    expect(await tokenGiven()).toBe('second-value');
    expect((await machine.json('secret', 'list')).secrets).toEqual([{ name: 'MY_TOKEN', servers: ['user'] }]);
    expect(readFileSync(join(machine.home, 'secrets.json'), 'utf8')).not.toContain('-value');

    await machine.run(['secret', 'remove', 'MY_TOKEN']);
    expect(await tokenGiven()).toBe('${MY_TOKEN}');
    expect(await machine.status('other')).toMatchObject({ pid });
    expect(await machine.run(['secret', 'remove', 'MY_TOKEN'])).toMatchObject({ code: 1 });
  }, 240_000);

  test('a keychain that does not answer holds up no start, and its value is used once it comes', async () => {
    const keyring = await keyringFor();
    const machine = createMachine(SERVERS, keyring.env);
    await machine.run(['secret', 'set', 'MY_TOKEN'], 'late-value');
    keyring.freeze();
    await machine.serve({ until: 'listening' });
    keyring.thaw();
    await eventually(async () =>
      expect(JSON.stringify(await machine.call('mcp_user_env'))).toContain('late-value'),
    );
  }, 240_000);

  test('a secret typed into a form goes to the keychain, and the config gets its name', async () => {
    const { client, configPath } = await withoutHermes();
    const saved = await client.call('config.submit', { operations: ADD });
    expect(saved).toMatchObject({
      kept: [{ name: 'GIT_PAT', place: 'keychain' }],
      problems: [],
      hermesStartsToo: false,
    });
    expect(readFileSync(configPath, 'utf8')).toContain('${GIT_PAT}');
  });

  test('a save that fails leaves nothing in the keychain', async () => {
    const { client, configPath } = await withoutHermes();
    writeFileSync(configPath, '', { mode: 0o444 });
    await expect(client.call('config.submit', { operations: ADD })).rejects.toThrow('read-only');
    expect((await client.call('secrets.overview', {})).stored).toEqual([]);
  });

  test('with no keychain nothing is written until the user chooses another place', async () => {
    const { client, home, configPath } = await withoutHermes({ missing: true });
    expect(await client.call('config.submit', { operations: ADD })).toMatchObject({ kind: 'no-keychain' });
    expect([existsSync(configPath), existsSync(join(home, '.env'))]).toEqual([false, false]);
    await client.call('config.submit', { operations: ADD, place: 'env-file' });
    expect(readFileSync(join(home, '.env'), 'utf8')).toMatch(/^GIT_PAT=ghp_/);
  });
});
