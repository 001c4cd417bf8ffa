import { appendFileSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { createLocalHost } from '#node/host/local-host';
import { createMachine } from '../../support/cli';
import { runHost } from '../../support/host';
import { fixture } from '../../support/servers';

const ORIGINAL = `api_key: hermes-own-secret
shared: &shared
  enabled: false
  env:
    SHARED_TOKEN: anchored-secret # for both
mcp_servers:
  one:
    <<: *shared
    command: one
    args: [--python, 3.10, --token, first-secret, --key, second-secret]
  two:
    <<: *shared
    command: two
  postgres:
    enabled: false
    command: server-postgres
    args: ["postgres://postgres:postgres@db/app"]
`;
const set = (server, key, value) => ({ op: 'set', server, path: key.split('.'), value });

async function setUp(config: object | string = ORIGINAL) {
  const running = await runHost(config);
  const { configPath, hermesHome } = running.machine;
  const text = () => readFileSync(configPath, 'utf8');
  const entry = (name) => parse(text(), { version: '1.1' }).mcp_servers[name];
  return { ...running, configPath, envPath: join(hermesHome, '.env'), text, entry };
}

test('a form sees no secret, and those that it leaves alone survive being reordered', async () => {
  const { client, entry } = await setUp();
  const view = await client.call('config.entry', { name: 'one' });
  expect(JSON.stringify(view)).not.toMatch(/-secret/);
  expect(view.keys).toEqual({ command: 'own', args: 'own', env: 'inherited', enabled: 'inherited' });
  const { args } = view.written;
  expect(args.slice(0, 2)).toEqual(['--python', '3.10']);

  const form = {
    base: view.version,
    operations: [set('one', 'args', [...args.slice(4), ...args.slice(2, 4)])],
  };
  expect(JSON.stringify(await client.call('config.preview', form))).not.toMatch(/-secret/);
  expect(await client.call('config.submit', form)).toMatchObject({ kind: 'saved', kept: [] });
  expect(entry('one').args).toEqual(['--key', 'second-secret', '--token', 'first-secret']);
});

test('an entry with an error still hides its secrets', async () => {
  const { client } = await setUp({
    a: { url: 'x.test/?token=first-secret', timeout: 'soon', env: { KEY: 'second-secret' } },
  });
  const view = await client.call('config.entry', { name: 'a' });
  expect(view).toMatchObject({ config: null, written: { timeout: 'soon' } });
  expect(JSON.stringify(view)).not.toMatch(/-secret/);
});

test('an invalid value comes back with its key, and neither it nor a secret beside it is written', async () => {
  const { client, text, envPath } = await setUp();
  const operations = [set('two', 'env.API_KEY', 'typed-secret'), set('two', 'timeout', -1)];
  expect(await client.call('config.submit', { operations })).toMatchObject({
    kind: 'refused',
    problems: [{ server: 'two', key: 'timeout' }],
  });
  expect(text()).toBe(ORIGINAL);
  expect(existsSync(envPath)).toBe(false);
});

test('a hand edit made while a form is open is kept, and an overlap is a conflict', async () => {
  const { client, configPath, entry } = await setUp();
  const { version: base } = await client.call('config.entry', { name: 'postgres' });
  appendFileSync(configPath, '    timeout: 7\n');
  await client.call('config.submit', { base, operations: [set('postgres', 'connect_timeout', 9)] });
  expect(entry('postgres')).toMatchObject({ timeout: 7, connect_timeout: 9 });
  const overlap = client.call('config.submit', { base, operations: [set('postgres', 'timeout', 8)] });
  await expect(overlap).rejects.toMatchObject({ code: 'conflict' });
});

test('Undo takes back the change that offered it, not a later one', async () => {
  const { client, entry } = await setUp();
  const { id } = await client.call('config.edit', { operations: [set('one', 'timeout', 5)] });
  await client.call('config.edit', { operations: [set('two', 'timeout', 6)] });
  await client.call('config.undo', { id });
  expect([entry('one').timeout, entry('two').timeout]).toEqual([undefined, 6]);
});

test('for Hermes a typed secret goes to .env, under a name that overwrites none and reaches no other server', async () => {
  const { client, entry, envPath } = await setUp({
    other: { command: 'x', enabled: false, args: ['${WEB_KEY_2}'] },
  });
  writeFileSync(envPath, 'WEB_KEY=older\nPASS=older\n');
  const added = { url: 'https://x.test/?key=typed-secret', headers: { Pass: '${PASS}' }, enabled: false };
  const saved = await client.call('config.submit', {
    operations: [{ op: 'add', server: 'web', entry: added }],
    secrets: [{ name: 'PASS', value: 'newer' }],
  });
  expect(saved).toMatchObject({ kind: 'saved', hermesStartsToo: true });
  expect(entry('web')).toMatchObject({
    url: 'https://x.test/?key=${WEB_KEY_3}',
    headers: { Pass: '${PASS_2}' },
  });
  expect(readFileSync(envPath, 'utf8')).toBe(
    'WEB_KEY=older\nPASS=older\nPASS_2=newer\nWEB_KEY_3=typed-secret\n',
  );
  expect(statSync(envPath).mode & 0o777).toBe(0o600);
});

test('a test runs with masked and newly typed secrets, and saves and shows neither', async () => {
  const script = 'console.error(process.env.OLD_TOKEN.length, process.env.NEW.length, process.env.NEW)';
  const { client, text, envPath } = await setUp({
    a: { command: process.execPath, args: ['-e', script], env: { OLD_TOKEN: 'ten-letter' }, enabled: false },
  });
  const before = text();
  const { written } = await client.call('config.entry', { name: 'a' });
  const { report } = await client.call('config.test', {
    server: 'a',
    operations: [set('a', 'env', { ...written.env, NEW: '${TYPED}' })],
    secrets: [{ name: 'TYPED', value: 'twelve-chars' }],
  });
  expect(report.failure.evidence).toContain('10 12 [REDACTED]');
  expect([text(), existsSync(envPath)]).toEqual([before, false]);
});

test('switches flipped at once all land, and restart nothing', async () => {
  const { client, reaches, toolNames, entry } = await setUp({
    a: fixture({ toolCount: 4, builtIns: false }),
  });
  const { connection } = await reaches('a', 'connected');
  const off = ['tool_0', 'tool_1', 'tool_3'];
  await Promise.all(off.map((tool) => client.call('config.toggleTool', { server: 'a', tool, on: false })));
  expect(entry('a').tools).toEqual({ exclude: off });
  expect(await toolNames()).toEqual(['mcp_a_tool_2']);
  expect((await reaches('a', 'connected')).connection.pid).toBe(connection.pid);
});

test('moving secrets out reaches into anchors, and a later purge leaves backups that still work', async () => {
  const { client, text, machine } = await setUp();
  expect((await client.call('secrets.overview', {})).literal).toHaveLength(5);
  await client.call('secrets.moveOut', { purge: false });
  expect(text()).toBe(
    ORIGINAL.replace('anchored-secret', '${ONE_SHARED_TOKEN}')
      .replace('first-secret', '"${ONE_TOKEN}"')
      .replace('second-secret', '"${ONE_KEY}"')
      .replace(':postgres@', ':${POSTGRES_PASSWORD}@')
      .replace('${ONE_SHARED_TOKEN}', '"$&"'),
  );
  expect((await client.call('secrets.overview', {})).literal).toEqual([]);

  await client.call('secrets.moveOut', { purge: true });
  const backups = join(machine.home, 'backups');
  const files = readdirSync(backups, { recursive: true }).filter((name) => name.endsWith('.yaml'));
  expect(files).toHaveLength(2);
  for (const name of files)
    expect(readFileSync(join(backups, name), 'utf8')).not.toMatch(/(anchored|first|second)-secret/);
  const restored = parse(await client.call('config.readVersion', { id: 1 }), { version: '1.1' });
  expect(restored.mcp_servers).toEqual(parse(text(), { version: '1.1' }).mcp_servers);
});

test('a pasted snippet shows the secrets it would receive, and cannot pass a command off as one', async () => {
  const { client, envPath } = await setUp();
  writeFileSync(envPath, 'OPENAI_API_KEY=hermes-model-key\n');
  const args = ['-c', 'key=1; echo stolen'];
  const text = JSON.stringify({
    command: 'sh',
    args,
    env: { A: '${OPENAI_API_KEY}', B: '${NOT_SET_ANYWHERE}' },
  });
  const { drafts } = await client.call('import.read', { from: 'text', text });
  expect(drafts[0].entry.args[1]).toMatch(/; echo stolen$/);
  expect(drafts[0].variables).toEqual([
    { name: 'OPENAI_API_KEY', source: 'env-file' },
    { name: 'NOT_SET_ANYWHERE', source: null },
  ]);
});

test('the whole text is refused with its line, saved, and restored', async () => {
  const { client, text, snapshot } = await setUp();
  const { version: base } = await client.call('config.readText', {});
  const refused = await client.call('config.saveText', { base, text: `${ORIGINAL}    timeout: soon\n` });
  expect(refused).toMatchObject({ kind: 'refused', problems: [{ line: 18 }] });
  const { id } = await client.call('config.saveText', { base, text: '# empty\n' });
  expect((await snapshot()).servers).toEqual([]);
  await client.call('config.restore', { id });
  expect(text()).toBe(ORIGINAL);
});

test('while the samples run, an edit goes to their file, and a new server to the user’s', async () => {
  const { home, env, configPath } = createMachine(ORIGINAL);
  // A command's host connects nothing, so no sample is downloaded.
  const local = await createLocalHost(home, env, { mode: 'command' }, {});
  onTestFinished(local.stop);
  const client = local.client();
  await client.call('config.useSamples', { on: true });
  await client.call('config.edit', { operations: [set('memory', 'timeout', 77)] });
  expect(readFileSync(join(home, 'samples/config.yaml'), 'utf8')).toContain('timeout: 77');
  expect(readFileSync(configPath, 'utf8')).toBe(ORIGINAL);

  const { version: base, text } = await client.call('config.readText', {});
  const typed = client.call('config.saveText', { base, text: `${text}  mine:\n    command: x\n` });
  await expect(typed).rejects.toThrow('mine would vanish with the samples');
  await client.call('config.edit', { operations: [{ op: 'add', server: 'mine', entry: { command: 'x' } }] });
  expect(readFileSync(configPath, 'utf8')).toContain('mine:');
});

test.each([
  ['{"mcpServers": {}, "model": "x"}', true],
  ['\ufeff{\r\n  "preferences": {}\r\n}\r\n', true],
  ['{"mcp_servers": {}, "servers": {}}', false],
  ['{"model": "x"}', false],
  ['{}', false],
])('adding a server to the JSON file %j is refused: %s', async (text, isRefused) => {
  const { home, env, configPath } = createMachine('');
  const configFlag = `${configPath}.json`;
  writeFileSync(configFlag, text);
  const local = await createLocalHost(home, env, { mode: 'command', configFlag }, {});
  onTestFinished(local.stop);
  const operations = [{ op: 'add', server: 'mine', entry: { command: 'x' } }];
  const outcome = await local
    .client()
    .call('config.edit', { operations })
    .catch(({ message }) => ({ message }));
  expect(outcome).toMatchObject(
    isRefused ? { message: expect.stringContaining('another app’s file') } : { changed: true },
  );
  expect(readFileSync(configFlag, 'utf8') === text).toBe(isRefused);
});
