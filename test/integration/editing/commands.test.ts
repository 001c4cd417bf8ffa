import { chmodSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { createMachine, eventually } from '../../support/cli';
import { fixture } from '../../support/servers';

const ORIGINAL = `# Mine
model: small
mcp_servers:
  notes:
    command: notes-server # stays
`;
const textOf = (path) => readFileSync(path, 'utf8');
const asHermesReads = (path) => parse(textOf(path), { version: '1.1' }).mcp_servers;

test('each command changes only its own lines, and undo walks back to the same bytes', async () => {
  const { run, json, configPath } = createMachine(ORIGINAL);
  const added = await run(['add', 'py', '--env', 'A=b=c', '--', 'uvx', '--python', '3.10', '--json']);
  expect(added).toMatchObject({ code: 0, stderr: expect.stringContaining('Hermes') });
  expect(await json('add', 'web', '--url', 'https://x.test/mcp')).toMatchObject({
    changed: true,
    server: 'web',
  });
  await run(['disable', 'web']);
  expect(textOf(configPath).startsWith(ORIGINAL)).toBe(true);
  expect(asHermesReads(configPath)).toEqual({
    notes: { command: 'notes-server' },
    py: { command: 'uvx', args: ['--python', '3.10', '--json'], env: { A: 'b=c' } },
    web: { url: 'https://x.test/mcp', enabled: false },
  });

  expect(await json('enable', 'notes')).toMatchObject({ changed: false });
  await run(['remove', 'py']);
  expect(await json('undo')).toMatchObject({ undone: ['py'] });
  for (let left = 3; left > 0; left--) await run(['undo']);
  expect(textOf(configPath)).toBe(ORIGINAL);
  expect(await run(['undo'])).toMatchObject({ code: 1, stdout: '' });
}, 180_000);

test('a refused edit says why and leaves the file as it was', async () => {
  const { run, configPath } = createMachine(ORIGINAL);
  const refusals = [
    [['set', 'notes', 'timeout', 'soon'], 1, 'notes.timeout'],
    [['set', 'notes', 'timout', '5'], 1, "'timeout'"],
    [['add', 'notes', '--url', 'https://x.test'], 1, 'already'],
    [['add', 'web', '--url', 'x.test'], 1, 'web.url'],
    [['add', 'web'], 2, '--url'],
    [['disable', 'nobody'], 1, 'nobody'],
  ];
  for (const [args, code, cause] of refusals)
    expect(await run(args)).toEqual({ code, stdout: '', stderr: expect.stringContaining(cause) });
  chmodSync(configPath, 0o444);
  expect(await run(['disable', 'notes'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('read-only'),
  });
  expect(textOf(configPath)).toBe(ORIGINAL);
}, 180_000);

test('a running host follows an edit before the command ends, and another --config leaves it alone', async () => {
  const machine = createMachine({ a: fixture(), b: fixture() });
  await machine.serve();
  const { pid } = await machine.status('a');
  await machine.run(['disable', 'b']);
  expect(await machine.status('b')).toMatchObject({ state: 'disabled' });

  const before = textOf(machine.configPath);
  const other = join(machine.folder, 'other.yaml');
  expect(await machine.run(['add', 'c', '--url', 'https://x.test', '--config', other])).toMatchObject({
    code: 0,
    stderr: '',
  });
  expect(Object.keys(asHermesReads(other))).toEqual(['c']);
  await machine.run(['undo', '--config', other]);
  expect(existsSync(other)).toBe(false);
  expect(textOf(machine.configPath)).toBe(before);

  await machine.run(['enable', 'b']);
  await eventually(async () => expect(await machine.status('b')).toMatchObject({ state: 'connected' }));
  expect(await machine.status('a')).toMatchObject({ pid });
}, 180_000);

test('with no host, adding a server starts nothing', async () => {
  const { run, folder } = createMachine();
  const startLog = join(folder, 'starts');
  const { command, args } = fixture({ startLog });
  expect(await run(['add', 'a', '--', command, ...args])).toMatchObject({ code: 0 });
  expect(existsSync(startLog)).toBe(false);
});

test('import takes each server of the apps found once, and a dry run writes and shows no secret', async () => {
  const { run, json, env, folder, configPath } = createMachine(ORIGINAL);
  env.HOME = folder;
  const git = { command: 'git-server', env: { GIT_TOKEN: 'very-hidden-value' } };
  mkdirSync(join(folder, '.cursor'));
  writeFileSync(
    join(folder, '.cursor/mcp.json'),
    JSON.stringify({ mcpServers: { git, notes: { command: 'other' } } }),
  );
  writeFileSync(join(folder, '.claude.json'), JSON.stringify({ mcpServers: { git } }));

  const dry = await json('import', '--dry-run');
  expect(dry.servers).toMatchObject({
    git: { env: { GIT_TOKEN: '[REDACTED]' } },
    'notes-2': { command: 'other' },
  });
  expect(textOf(configPath)).toBe(ORIGINAL);

  expect(await run(['import', '--move-secrets'])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('Hermes'),
  });
  expect(Object.keys(asHermesReads(configPath))).toEqual(['notes', 'git', 'notes-2']);
  expect(asHermesReads(configPath).git.env).toEqual({ GIT_TOKEN: '${GIT_TOKEN}' });
  expect(textOf(join(env.HERMES_HOME, '.env'))).toBe('GIT_TOKEN=very-hidden-value\n');
  expect(await json('import')).toMatchObject({ changed: false });
}, 180_000);

test('import says that it writes secrets plainly, before and after', async () => {
  const { run, folder, configPath } = createMachine(ORIGINAL);
  const git = { command: 'git-server', env: { GIT_TOKEN: 'very-hidden-value' } };
  writeFileSync(join(folder, 'other.json'), JSON.stringify({ mcpServers: { git } }));
  for (const flags of [['--dry-run'], []]) {
    const { stdout, stderr } = await run(['import', 'other.json', ...flags]);
    expect(stderr).toMatch(/1 secret in(to)? the config in plain text/);
    expect(stdout + stderr).not.toContain('keychain');
  }
  expect(asHermesReads(configPath).git.env).toEqual(git.env);
}, 180_000);

test('a file that does not parse is reported with its line, as check does', async () => {
  const { run, folder } = createMachine();
  writeFileSync(join(folder, 'broken.toml'), '[mcp_servers.a]\ncommand = "open\n');
  const { code, stdout } = await run(['import', 'broken.toml', '--dry-run', '--json']);
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({ servers: {}, problems: [{ severity: 'error', line: 2 }] });
});

test('a value may start with a dash, and secrets can go to .env from the command line', async () => {
  const { run, configPath, hermesHome } = createMachine(ORIGINAL);
  expect(await run(['set', 'notes', 'args', '-y --token moved-secret'])).toMatchObject({ code: 0 });
  expect(await run(['secret', 'move', '--dotenv', '--purge'])).toMatchObject({ code: 0 });
  expect(await run(['secret', 'set', '--dotenv', 'OTHER'], 'typed-secret')).toMatchObject({ code: 0 });
  expect(asHermesReads(configPath).notes.args).toEqual(['-y', '--token', '${NOTES_TOKEN}']);
  expect(textOf(join(hermesHome, '.env'))).toBe('NOTES_TOKEN=moved-secret\nOTHER=typed-secret\n');
}, 180_000);

test('import reads a snippet from stdin', async () => {
  const { run, configPath } = createMachine(ORIGINAL);
  expect(await run(['import', '-'], 'https://mcp.tracker.test/mcp\n')).toMatchObject({ code: 0 });
  expect(asHermesReads(configPath).tracker).toEqual({ url: 'https://mcp.tracker.test/mcp' });
});
