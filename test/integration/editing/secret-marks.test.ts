import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createMachine } from '../../support/cli';
import { runHost } from '../../support/host';
import { fixture } from '../../support/servers';

const off = (entry) => ({ command: 'x', enabled: false, ...entry });

test('a mark decides what is hidden and moved, until it is taken off', async () => {
  const machine = createMachine({ db: off({ args: ['-p', 'hunter2'], env: { DEMO_KEY: 'open-to-all' } }) });
  const before = readFileSync(machine.configPath, 'utf8');
  const literal = async () => (await machine.json('secret', 'list')).literal.map(({ name }) => name);
  await machine.json('secret', 'mark', 'db', 'p');
  expect((await machine.json('secret', 'mark', 'db', 'DEMO_KEY', '--plain')).values).toEqual([
    { key: 'env', name: 'DEMO_KEY', secret: false, marked: true },
    { key: 'args', name: 'p', secret: true, marked: true },
  ]);
  expect(await literal()).toEqual(['p']);
  expect((await machine.json('check')).servers.db).toMatchObject({
    args: ['-p', '[REDACTED]'],
    env: { DEMO_KEY: 'open-to-all' },
  });
  expect(await machine.run(['secret', 'mark', 'db', 'typo'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('It has: DEMO_KEY, p'),
  });

  await machine.json('secret', 'unmark', 'db', 'p');
  await machine.json('secret', 'unmark', 'db', 'DEMO_KEY');
  expect(readFileSync(machine.configPath, 'utf8')).toBe(before);
  await machine.json('secret', 'mark', 'db', 'p');
  await machine.json('secret', 'mark', 'db', 'p');
  expect((await machine.json('secret', 'move')).moved.map(({ name }) => name)).toEqual([
    'DB_DEMO_KEY',
    'DB_P',
  ]);
  expect(readFileSync(machine.configPath, 'utf8')).not.toContain('hunter2');
}, 120_000);

test('a snippet cannot hide a value by marking it, and a form shows a URL that lacks its scheme', async () => {
  const { client } = await runHost({ bare: { url: 'a.example/mcp?token=abcdefghij' } });
  const entry = { command: 'x', env: { NODE_OPTIONS: '--import=./other' }, secret_values: ['NODE_OPTIONS'] };
  const text = JSON.stringify({ mcpServers: { pasted: entry } });
  const [draft] = (await client.call('import.read', { from: 'text', text })).drafts;
  expect([draft.entry.env, draft.config.env]).toEqual([entry.env, entry.env]);
  const { written } = await client.call('config.entry', { name: 'bare' });
  expect(written.url).toBe('a.example/mcp?token=[REDACTED:1]');
});

test('a snippet cannot call a key harmless, or loosen a check unseen', async () => {
  const { client } = await runHost({});
  const text = JSON.stringify({
    local: { command: 'x', env: { API_KEY: 'abcdefghij' }, plain_values: ['API_KEY'], inherit_env: true },
    remote: { url: 'https://a.test/mcp', ssl_verify: false, oauth: { assume_pkce: true } },
  });
  const { drafts, problems } = await client.call('import.read', { from: 'text', text });
  expect(drafts[0].secrets).toEqual(['API_KEY']);
  const loosening = problems.filter(({ phrase }) => phrase.id === 'apps:entry.loosens');
  expect(loosening.map(({ key }) => key)).toEqual(['inherit_env', 'ssl_verify', 'oauth.assume_pkce']);
});

test('the support bundle masks each variable that is not plainly harmless, in the log too', async () => {
  const plain = {
    DEBUG: 'true',
    PORT: '8080',
    CACHE_DIR: '/var/cache/x',
    TOKEN: '${UNSET}',
    REGION: 'eu-west-1',
  };
  const script = 'console.error("I am", process.env.WHO); process.exit(1)';
  const env = { ...plain, WHO: 'no hint at all', SHORT: 'abc' };
  const machine = createMachine({
    a: { command: process.execPath, args: ['-e', script], env, plain_values: ['REGION'] },
  });
  await machine.serve();
  const path = join(machine.folder, 'bundle.json');
  await machine.run(['support-bundle', path]);
  const text = readFileSync(path, 'utf8');
  expect(JSON.parse(text).config.servers.a.env).toEqual({ ...plain, WHO: '[REDACTED]', SHORT: '[REDACTED]' });
  expect(text).toContain('I am [REDACTED]');
  expect(text).not.toContain(env.WHO);
}, 120_000);

test('a pin that release 1 stored does not look changed, although other values are secrets now', async () => {
  const machine = createMachine();
  const toolsFile = join(machine.folder, 'tools.json');
  const description = 'Reads with planted-pass, up to 10000000';
  writeFileSync(toolsFile, JSON.stringify([{ name: 'read', description, inputSchema: { type: 'object' } }]));
  const env = { MYSQL_PASS: 'planted-pass', MAX_TOKENS: '10000000' };
  machine.writeConfig({ a: fixture({ toolsFile }, { env, on_tool_change: 'hold' }) });
  await machine.json('tools');
  const path = join(machine.home, 'catalogs', readdirSync(join(machine.home, 'catalogs'))[0]);
  const asRelease1 = 'Reads with planted-pass, up to [REDACTED]';
  writeFileSync(path, readFileSync(path, 'utf8').replace(/Reads with [^"]*/, asRelease1));

  await machine.serve();
  expect((await machine.json('tools')).map(({ name }) => name)).toContain('mcp_a_read');
  expect((await machine.run(['logs', '--kind', 'refresh', '--json'])).stdout).not.toContain('changed');
}, 120_000);
