import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { loadConfig } from '#core/config/load';
import { serversIn, tokenGivenTo, toolNames, useEntry } from '../../support/app-entries';
import { APP_FILES, machineWithApps, SECRET } from '../../support/app-files';

const ownConfigOf = ({ home }) => join(home, 'config.yaml');

test('its servers run from Talaria’s own file with Hermes’s .env and model, until it is disconnected', async () => {
  const machine = machineWithApps(['hermes']);
  const { url } = await machine.serve();
  const [file, own] = [machine.file('hermes'), ownConfigOf(machine)];
  await machine.json('connect', 'hermes');
  const entry = { url: `${url}/my-notes`, headers: { Authorization: expect.stringMatching(/^Bearer /) } };
  expect(file.entries()).toEqual({
    'my-notes': { ...entry, timeout: 45, supports_parallel_tool_calls: 'yes' },
  });

  const hermes = await useEntry(file.entries()['my-notes'], machine);
  expect(await tokenGivenTo(hermes)).toBe(SECRET);
  expect(await toolNames(hermes)).not.toContain('crash');
  expect((await machine.json('check')).servers['my-notes']).toMatchObject({
    transport: 'stdio',
    connect_timeout: 20,
  });
  const location = { path: own, origin: 'talaria', takenFrom: file.path };
  expect(
    (await loadConfig(location, { env: {}, storedSecret: async () => undefined, gatewayEndpoints: () => [] }))
      .model.default,
  ).toBe('some-model');
  expect((await machine.json('connect', 'hermes')).changed).toBe(false);

  await machine.json('disconnect', 'hermes');
  expect([file.read(), serversIn(own)]).toEqual([APP_FILES.hermes, []]);
  expect((await machine.call('mcp_my_notes_echo', { text: 'hi' })).content[0].text).toBe('hi');
});

test('comments and switched-off toolsets go along, and a dormant server of the same name is kept', async () => {
  const machine = machineWithApps([], {});
  const own = ownConfigOf(machine);
  const section = 'mcp_servers:\n  # Mine\n  a:\n    command: one # first\n  b: {command: two}\n';
  machine.writeConfig(`tools:\n  disabled: [browser, b]\n${section}`);
  await machine.json('connect', 'hermes');
  expect(readFileSync(own, 'utf8').slice(0, section.length)).toBe(section);
  expect(parse(readFileSync(own, 'utf8')).tools).toEqual({ disabled: ['mcp-b'] });

  await machine.json('disconnect', 'hermes');
  writeFileSync(own, 'mcp_servers:\n  a:\n    command: dormant\n');
  await machine.json('connect', 'hermes');
  expect((await machine.json('check')).servers).toMatchObject({
    a: { command: 'one' },
    'a-2': { command: 'dormant' },
  });
  expect(Object.keys(machine.file('hermes').entries())).toEqual(['a', 'b', 'a-2']);
});

test('what was changed in Talaria meanwhile is in Hermes’s file afterwards', async () => {
  const machine = machineWithApps(['hermes']);
  await machine.json('connect', 'hermes');
  await machine.json('set', 'my-notes', 'keepalive_interval', '90');
  await machine.json('add', 'later', '--', 'later-server');
  await machine.json('disconnect', 'hermes');
  const file = machine.file('hermes');
  expect(file.entries()).toMatchObject({
    'my-notes': { keepalive_interval: 90 },
    later: { command: 'later-server' },
  });
  expect(file.read()).toContain('exclude: [crash]   # never');
});

test('an entry that is bound to a project stays with Hermes', async () => {
  const files = { command: 'files', args: ['${workspaceFolder}'] };
  const machine = machineWithApps([], { files, mail: { command: 'mail' } });
  const { moved, stayed } = await machine.json('connect', 'hermes');
  expect([moved, stayed]).toEqual([
    ['mail'],
    [{ name: 'files', reason: expect.stringContaining('project') }],
  ]);
  expect(machine.file('hermes').entries().files).toEqual(files);
  expect((await machine.json('connect', 'hermes')).changed).toBe(false);
});

test('a server that Hermes gained, and that was moved and edited later, comes back once', async () => {
  const machine = machineWithApps([], { mail: { command: 'mail' } });
  const file = machine.file('hermes');
  await machine.json('connect', 'hermes');
  file.write(`${file.read()}  later:\n    command: later\n`);
  await machine.json('connect', 'hermes');
  await machine.json('set', 'later', 'timeout', '9');
  await machine.json('disconnect', 'hermes');
  expect(file.entries()).toEqual({ mail: { command: 'mail' }, later: { command: 'later', timeout: 9 } });
});

test('if Talaria’s own config is lost, Hermes still gets its servers back', async () => {
  const machine = machineWithApps(['hermes']);
  await machine.json('connect', 'hermes');
  rmSync(ownConfigOf(machine));
  await machine.json('disconnect', 'hermes');
  expect(machine.file('hermes').read()).toBe(APP_FILES.hermes);
});

test('if Hermes’s file has lost its entries, the servers stay in Talaria’s own', async () => {
  const machine = machineWithApps(['hermes']);
  await machine.json('connect', 'hermes');
  machine.writeConfig('model: new\n');
  await machine.json('disconnect', 'hermes');
  expect([machine.file('hermes').read(), serversIn(ownConfigOf(machine))]).toEqual([
    'model: new\n',
    ['my-notes'],
  ]);
});

test('a server that another app moved before Hermes was connected leaves with that app', async () => {
  const machine = machineWithApps(['gemini']);
  const config = readFileSync(machine.configPath, 'utf8');
  await machine.json('connect', 'gemini', '--move');
  await machine.json('connect', 'hermes');
  for (const id of ['gemini', 'hermes']) await machine.json('disconnect', id);
  expect(readFileSync(machine.configPath, 'utf8')).toBe(config);
});

test('the command’s profile is the one connected, but never at the cost of another app’s moved servers', async () => {
  const machine = machineWithApps(['gemini']);
  await machine.serve();
  await machine.json('connect', 'gemini', '--move');
  machine.env.HERMES_HOME = join(machine.folder, 'work');
  mkdirSync(machine.env.HERMES_HOME);
  machine.file('hermes').write('mcp_servers:\n  work:\n    command: work\n');
  expect((await machine.run(['connect', 'hermes'])).stderr).toContain('Disconnect gemini');

  await machine.json('disconnect', 'gemini');
  expect((await machine.json('connect', 'hermes')).moved).toEqual(['work']);
  await machine.json('disconnect', 'hermes');
  expect(serversIn(ownConfigOf(machine))).toEqual([]);
});
