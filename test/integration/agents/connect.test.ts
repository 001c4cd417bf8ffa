import {
  chmodSync,
  cpSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { APP_IDS } from '#shared/import';
import { appRow, serversIn, stateOf, tokenGivenTo, toolNames, useEntry } from '../../support/app-entries';
import { APP_FILES, machineWithApps, SECRET } from '../../support/app-files';
import { allowDetachedHost } from '../../support/bridge';
import { fixture } from '../../support/servers';

describe.each(APP_IDS.filter((id) => id !== 'hermes'))('%s', (id) => {
  test('the entry that connect writes works as written, and disconnect restores the file byte for byte', async () => {
    const machine = machineWithApps([id]);
    allowDetachedHost(machine.home);
    const file = machine.file(id);
    const before = file.entries();
    await machine.json('connect', id);
    const { talaria, ...others } = file.entries();
    expect(others).toEqual({ ...before });

    const app = await useEntry(talaria, machine);
    expect(await toolNames(app)).toContain('mcp_mail_echo');
    expect((await app.callTool({ name: 'mcp_mail_echo', arguments: { text: 'hi' } })).content[0].text).toBe(
      'hi',
    );
    await app.close();

    await machine.json('disconnect', id);
    expect(file.read()).toBe(APP_FILES[id]);
    expect(await machine.json('agents', 'list')).toEqual([]);
  });

  test('after a move its server answers under the name it had, once, and a second move changes nothing', async () => {
    const machine = machineWithApps([id]);
    const config = readFileSync(machine.configPath, 'utf8');
    await machine.serve();
    const file = machine.file(id);
    const moved = await machine.json('connect', id, '--move');
    expect(moved.moved[0]).toBe('my-notes');
    const connected = file.read();
    expect([JSON.stringify(moved), connected, readFileSync(machine.configPath, 'utf8')].join()).not.toContain(
      SECRET,
    );

    expect(await tokenGivenTo(await useEntry(file.entries()['my-notes'], machine))).toBe(SECRET);
    const rest = await toolNames(await useEntry(file.entries().talaria, machine));
    expect(rest.filter((name) => name.endsWith('_raw_echo'))).toEqual(['mcp_mail_raw_echo']);

    expect((await machine.json('connect', id, '--move')).changed).toBe(false);
    expect(file.read()).toBe(connected);
    await machine.json('disconnect', id);
    expect([file.read(), readFileSync(machine.configPath, 'utf8')]).toEqual([APP_FILES[id], config]);
  });
});

test('a dry run shows the change and makes none', async () => {
  const machine = machineWithApps(['gemini']);
  const config = readFileSync(machine.configPath, 'utf8');
  const { stdout } = await machine.run(['connect', 'gemini', '--move', '--dry-run']);
  expect(stdout).toMatch(/^- +"NOTES_TOKEN": "\[REDACTED\]"/m);
  expect(stdout).toMatch(/^\+ +"talaria": \{/m);
  expect([machine.file('gemini').read(), readFileSync(machine.configPath, 'utf8')]).toEqual([
    APP_FILES.gemini,
    config,
  ]);
  expect(await machine.json('agents', 'list')).toEqual([]);
});

test.each([
  ['claude-code', 'db', /belongs to a project/],
  ['windsurf', 'old', /switched off/],
  ['zed', 'from-extension', /the app itself provides it/],
])('in %s, %s stays where it is, with the reason', async (id, name, reason) => {
  const { stayed } = await machineWithApps([id]).json('connect', id, '--move', '--dry-run');
  expect(stayed).toEqual([{ name, reason: expect.stringMatching(reason) }]);
});

test.each([
  ['cursor', '{\n  "mcpServers": {\n    "a": {} "b": {}\n  }\n}', /does not parse.*line 3/],
  ['codex', 'model = "x"\n\n[mcp_servers.a\n', /does not parse.*line 3/],
  ['codex', 'model = "x"\n\n[mcp_servers.a\n\n# Mine\nb = 1\n', /does not parse.*line 3/],
  ['codex', 'model = "x"\r[a]\r', /does not parse.*CR alone/],
  ['goose', 'extensions:\n  a: 1\n b: [\n', /does not parse.*line 3/],
  ['zed', '[1, 2]', /must hold settings by name/],
  ['gemini', '{"mcpServers": {"talaria": {"command": "something-else"}}}', /another server named “talaria”/],
])('%s’s file %j is left untouched', async (id, text, reason) => {
  const machine = machineWithApps([]);
  machine.file(id).write(text);
  expect(await machine.run(['connect', id])).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(reason),
  });
  expect([machine.file(id).read(), await machine.json('agents', 'list')]).toEqual([text, []]);
});

test.each(['cline', 'codex', 'goose'])(
  '%s’s missing file is made, and removed again with its folders',
  async (id) => {
    const machine = machineWithApps([]);
    await machine.json('connect', id);
    expect(Object.keys(machine.file(id).entries())).toEqual(['talaria']);
    await machine.json('disconnect', id);
    expect(readdirSync(machine.env.HOME)).toEqual([]);
  },
);

test('a symlink survives, a token makes the file private for as long as it is there, and records hold no secret', async () => {
  const machine = machineWithApps(['gemini']);
  const [{ path }, target] = [machine.file('gemini'), join(machine.folder, 'dotfile.json')];
  renameSync(path, target);
  symlinkSync(target, path);
  chmodSync(target, 0o644);
  const modeOf = (file: string) => statSync(file).mode & 0o777;

  const { backup } = await machine.json('connect', 'gemini', '--move', '--share', 'my-notes=machine');
  expect([lstatSync(path).isSymbolicLink(), modeOf(target), modeOf(backup)]).toEqual([true, 0o600, 0o600]);
  expect(readFileSync(backup, 'utf8')).toBe(APP_FILES.gemini);
  expect(readFileSync(join(machine.home, 'connections.json'), 'utf8')).not.toMatch(
    new RegExp(`${SECRET}|talaria_`),
  );
  await machine.json('disconnect', 'gemini');
  expect([lstatSync(path).isSymbolicLink(), modeOf(target)]).toEqual([true, 0o644]);
});

test('a server that two apps moved is defined once, and leaves the config with the last of them', async () => {
  const machine = machineWithApps(['codex', 'gemini']);
  for (const id of ['codex', 'gemini']) await machine.json('connect', id, '--move');
  expect(serversIn(machine.configPath)).toEqual(['mail', 'my-notes']);
  await machine.json('disconnect', 'codex');
  expect(serversIn(machine.configPath)).toEqual(['mail', 'my-notes']);
  await machine.json('disconnect', 'gemini');
  expect(serversIn(machine.configPath)).toEqual(['mail']);
});

test('a different server of the same name is not overwritten, and the app keeps its name for its own', async () => {
  const machine = machineWithApps(['cursor'], { 'my-notes': fixture({ prompts: true }) });
  await machine.serve();
  await machine.json('connect', 'cursor', '--move');
  expect(serversIn(machine.configPath)).toEqual(['my-notes', 'my-notes-2', 'here']);
  expect(await tokenGivenTo(await useEntry(machine.file('cursor').entries()['my-notes'], machine))).toBe(
    SECRET,
  );
});

test('entries that a new token left behind show as stale, and connecting again mends them', async () => {
  const machine = machineWithApps(['codex']);
  await machine.serve();
  const state = () => stateOf('codex', machine);
  await machine.json('connect', 'codex');
  await machine.json('connect', 'codex', '--move', '--share', 'my-notes=machine');
  await machine.json('agents', 'token', 'codex');
  expect(await appRow('codex', machine)).toMatchObject({ state: 'stale', reason: 'Its token was replaced.' });
  await machine.json('connect', 'codex');
  expect(await state()).toBe('connected');
  expect(await tokenGivenTo(await useEntry(machine.file('codex').entries()['my-notes'], machine))).toBe(
    SECRET,
  );
  await machine.json('disconnect', 'codex');
  expect([await state(), machine.file('codex').read()]).toEqual(['not-connected', APP_FILES.codex]);
});

test('an agent that the user added keeps its rights through connect and disconnect', async () => {
  const machine = machineWithApps(['zed']);
  await machine.json('agents', 'add', 'zed', '--mode', 'search');
  for (const verb of ['connect', 'disconnect']) await machine.json(verb, 'zed');
  expect(await machine.json('agents', 'list')).toMatchObject([{ name: 'zed', mode: 'search' }]);
});

test('without its backups, disconnect removes the bridge and keeps what a moved entry still needs', async () => {
  const machine = machineWithApps(['gemini']);
  await machine.json('connect', 'gemini', '--move');
  rmSync(join(machine.home, 'app-backups'), { recursive: true });
  expect((await machine.json('disconnect', 'gemini')).stayed).toMatchObject([{ name: 'my-notes' }]);
  expect(Object.keys(machine.file('gemini').entries())).toEqual(['my-notes']);
  expect(serversIn(machine.configPath)).toContain('my-notes');
});

test('a server is not moved to where the config’s toolset list would switch it off', async () => {
  const machine = machineWithApps(['gemini']);
  machine.writeConfig('tools:\n  enabled: [mail]\nmcp_servers:\n  mail:\n    command: mail\n');
  const { stayed } = await machine.json('connect', 'gemini', '--move');
  expect(stayed).toEqual([{ name: 'my-notes', reason: expect.stringContaining('tools.enabled') }]);
  expect(serversIn(machine.configPath)).toEqual(['mail']);
});

test('an agent with few toolsets gains the servers that its app moves', async () => {
  const machine = machineWithApps(['gemini']);
  await machine.json('agents', 'add', 'gemini', '--toolsets', 'mail');
  await machine.json('connect', 'gemini', '--move');
  expect((await machine.json('agents', 'list'))[0].toolsets).toEqual(['mail', 'my-notes']);
});

test('the command’s own environment says where an app’s file is, whatever the running host’s', async () => {
  const machine = machineWithApps([]);
  await machine.serve();
  machine.env.CODEX_HOME = 'elsewhere';
  await machine.json('connect', 'codex');
  expect(readFileSync(join(machine.folder, 'elsewhere/config.toml'), 'utf8')).toContain(
    '[mcp_servers.talaria]',
  );
});

test('once Cline has a file in its own folder, that one is connected and not the one it left behind', async () => {
  const machine = machineWithApps(['cline']);
  const current = join(machine.env.HOME, '.cline/data/settings/cline_mcp_settings.json');
  cpSync(machine.file('cline').path, current);
  const { files } = await machine.json('connect', 'cline', '--dry-run');
  expect(files.map(({ path }) => path)).toEqual([current]);
});

test('a read-only file is refused before anything else changes', async () => {
  const machine = machineWithApps(['gemini']);
  chmodSync(machine.file('gemini').path, 0o444);
  expect((await machine.run(['connect', 'gemini', '--move'])).stderr).toContain('read-only');
  expect([serversIn(machine.configPath), existsSync(join(machine.home, 'connections.json'))]).toEqual([
    ['mail'],
    false,
  ]);
});

test('an entry that needs something only its app can fill in stays', async () => {
  const machine = machineWithApps([]);
  const local = (argument: string) => ({ type: 'local', command: ['server', argument] });
  machine.file('opencode').write(JSON.stringify({ mcp: { a: local('{file:~/key}'), b: local('$(pwd)') } }));
  expect((await machine.json('connect', 'opencode', '--move')).stayed).toEqual([
    { name: 'a', reason: expect.stringContaining('{file:…}') },
    { name: 'b', reason: expect.stringContaining('$(pwd)') },
  ]);
});

test('a preview shows no secret of an entry that does not read as a server', async () => {
  const machine = machineWithApps([]);
  machine.file('cursor').write(`{"mcpServers": {"broken": {"args": ["--api-key", "${SECRET}"]}}}`);
  const { stdout } = await machine.run(['connect', 'cursor', '--dry-run']);
  expect(stdout).toContain('"--api-key", "[REDACTED]"');
  expect(stdout).not.toContain(SECRET);
});

test('a moved server answers whatever its name would mean in a URL', async () => {
  const machine = machineWithApps([]);
  await machine.serve();
  const servers = ['..', 'a/b c?', '文件'].map((name) => [
    name,
    fixture({}, { env: { NOTES_TOKEN: `of ${name}` } }),
  ]);
  machine.file('cursor').write(JSON.stringify({ mcpServers: Object.fromEntries(servers) }));
  const share = servers.flatMap(([name]) => ['--share', `${name}=machine`]);
  await machine.json('connect', 'cursor', '--move', ...share);
  for (const [name] of servers)
    expect(await tokenGivenTo(await useEntry(machine.file('cursor').entries()[name], machine))).toBe(
      `of ${name}`,
    );
});

test('a move says when Talaria’s copy of the server hides tools that the app had', async () => {
  const machine = machineWithApps(['codex', 'gemini']);
  await machine.json('connect', 'codex', '--move');
  await machine.json('set', 'my-notes', 'tools.exclude', '[crash]');
  const { notes } = await machine.json('connect', 'gemini', '--move', '--dry-run');
  expect(notes).toContainEqual(expect.stringContaining('some tools switched off'));
});

test('a server whose entry the user deleted from the app is offered by the bridge, and is not lost', async () => {
  const machine = machineWithApps(['gemini']);
  const file = machine.file('gemini');
  await machine.serve();
  await machine.json('connect', 'gemini', '--move');
  file.write(JSON.stringify({ mcpServers: { talaria: file.entries().talaria } }));
  expect(await stateOf('gemini', machine)).toBe('stale');
  await machine.json('connect', 'gemini');
  expect(await toolNames(await useEntry(file.entries().talaria, machine))).toContain('mcp_my_notes_echo');
  await machine.json('disconnect', 'gemini');
  expect(serversIn(machine.configPath)).toEqual(['mail', 'my-notes']);
});

test.each(['gemini', 'codex', 'goose'])(
  '%s’s entry for a server that was removed is stale, goes with a repair and is back after disconnect',
  async (id) => {
    const machine = machineWithApps([id]);
    const file = machine.file(id);
    const before = file.entries();
    await machine.json('connect', id, '--move');
    await machine.json('remove', 'my-notes');
    expect(await stateOf(id, machine)).toBe('stale');
    await machine.json('connect', id);
    expect([await stateOf(id, machine), file.entries()['my-notes']]).toEqual(['connected', undefined]);
    file.write(`${file.read()}\n`);
    await machine.json('disconnect', id);
    expect(file.entries()).toEqual(before);
  },
);

test.each([
  { command: 'talaria', args: ['stdio', '--agent', 'cursor-work'] },
  { url: 'http://127.0.0.1:7411/mcp', headers: { Authorization: 'Bearer talaria_pasted' } },
])('an entry that the user pasted in is not Connect’s to remove: %j', async (talaria) => {
  const machine = machineWithApps([]);
  machine.file('cursor').write(JSON.stringify({ mcpServers: { talaria } }));
  expect(await stateOf('cursor', machine)).toBe('not-connected');
  expect((await machine.json('disconnect', 'cursor')).changed).toBe(false);
});

test('a demo neither claims nor removes the entries of the Talaria that the user really runs', async () => {
  const machine = machineWithApps(['cursor']);
  await machine.json('connect', 'cursor');
  // With no npx to be found, the sample servers fail at once.
  Object.assign(machine.env, { PATH: '/nonexistent', SHELL: '/bin/false' });
  const demo = await machine.serve({ args: ['--demo'] });
  machine.env.TALARIA_HOME = demo.events[0].home;
  expect(await stateOf('cursor', machine)).toBe('not-connected');
  expect((await machine.run(['disconnect', 'cursor'])).stderr).toContain('sample servers');
});
