import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { activeConfigPath } from '#core/hermes/profile';
import { connectToHost } from '#node/sockets/control-socket';
import { machineWithApps } from '../../support/app-files';

function machineWithProfiles() {
  const machine = machineWithApps([], { usual: { command: 'usual' } });
  const configOf = (profile: string) => join(machine.hermesHome, 'profiles', profile, 'config.yaml');
  for (const profile of ['coder', 'writer']) {
    mkdirSync(join(configOf(profile), '..'), { recursive: true });
    writeFileSync(configOf(profile), `mcp_servers:\n  ${profile}:\n    command: ${profile}\n`);
  }
  const activate = (text: string) => writeFileSync(join(machine.hermesHome, 'active_profile'), text);
  return { machine, configOf, activate };
}

async function clientOf(machine) {
  await machine.serve({ until: 'listening' });
  const session = await connectToHost(machine.home);
  onTestFinished(() => session.close());
  return session.client;
}

test('a new home takes the active profile and keeps it, and HERMES_HOME may name another', async () => {
  const { machine, configOf, activate } = machineWithProfiles();
  activate('\ufeffcoder\r\n');
  await machine.json('set', 'coder', 'timeout', '9');
  activate('writer\n');
  expect((await machine.json('check')).path).toBe(configOf('coder'));
  machine.env.HERMES_HOME = join(configOf('writer'), '..');
  expect((await machine.json('check')).path).toBe(configOf('writer'));
});

test('a home that has used the default profile keeps it, and is offered the active one', async () => {
  const { machine, configOf, activate } = machineWithProfiles();
  await machine.json('set', 'usual', 'timeout', '9');
  activate('coder\n');
  const { stdout, stderr } = await machine.run(['check']);
  expect([stdout, stderr]).toEqual([
    expect.stringContaining(machine.configPath),
    expect.stringContaining(configOf('coder')),
  ]);

  const client = await clientOf(machine);
  await client.call('settings.update', {
    hermesConfig: (await client.call('host.identify', {})).otherProfile,
  });
  expect(await client.call('host.identify', {})).toMatchObject({
    configPath: configOf('coder'),
    otherProfile: null,
  });
});

test('Connect takes the file that Hermes reads', async () => {
  const { machine, activate } = machineWithProfiles();
  activate('writer\n');
  expect((await machine.json('connect', 'hermes')).moved).toEqual(['writer']);
  expect(readFileSync(machine.configPath, 'utf8')).toContain('command: usual');
});

test.each(['default\n', '', 'gone\n', '../profiles/coder\n'])(
  'an active profile %j is the default one',
  (text) => {
    const { machine, activate } = machineWithProfiles();
    activate(text);
    expect(activeConfigPath({ env: machine.env, userHome: machine.env.HOME, platform: 'linux' })).toBe(
      machine.configPath,
    );
  },
);

test('on Windows Hermes is under LOCALAPPDATA, unless only its older folder is there', () => {
  const userHome = machineWithApps([]).env.HOME;
  const windows = { env: { LOCALAPPDATA: join(userHome, 'Local') }, userHome, platform: 'win32' };
  mkdirSync(join(userHome, '.hermes'));
  expect(activeConfigPath(windows)).toBe(join(userHome, '.hermes/config.yaml'));
  mkdirSync(join(userHome, 'Local/hermes'), { recursive: true });
  expect(activeConfigPath(windows)).toBe(join(userHome, 'Local/hermes/config.yaml'));
});

test('a server’s row says when Hermes’s own lists have it off', async () => {
  const machine = machineWithApps([]);
  const servers = ['a', 'b', 'c'].map((name) => `  ${name}: {command: ${name}}\n`).join('');
  machine.writeConfig(
    `agent:\n  disabled_toolsets: "['mcp-a']"\nplatform_toolsets:\n  cli: [web, a, b]\nmcp_servers:\n${servers}`,
  );
  const state = await (await clientOf(machine)).call('state.snapshot', {});
  expect(Object.values(state.servers).map(({ offInHermes }) => offInHermes?.phrase.values.key)).toEqual([
    'agent.disabled_toolsets',
    undefined,
    'platform_toolsets.cli',
  ]);
});

test('an empty text unsets a key, since Hermes would take it for a value', async () => {
  const machine = machineWithApps([], { a: { command: 'a', cwd: '/srv' } });
  for (const key of ['url', 'cwd']) await machine.json('set', 'a', key, '""');
  await machine.json('set', 'a', 'env.EMPTY', '""');
  expect(machine.file('hermes').entries().a).toEqual({ command: 'a', env: { EMPTY: '' } });
});
