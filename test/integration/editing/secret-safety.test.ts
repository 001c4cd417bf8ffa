import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesHolding } from '../../support/files-holding';
import { runHost } from '../../support/host';

const off = (env) => ({ command: 'x', enabled: false, env });
const textOf = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : null);

async function importSnippet(client, mcpServers) {
  const preview = await client.call('import.read', { from: 'text', text: JSON.stringify({ mcpServers }) });
  const operations = preview.drafts.map(({ name, entry }) => ({ op: 'add', server: name, entry }));
  await client.call('config.submit', { operations, place: 'config' });
  return preview;
}

test.each([null, '# Mine\nA=b'])('a save that fails leaves .env as it was: %j', async (before) => {
  const { client, machine } = await runHost({});
  const envPath = join(machine.hermesHome, '.env');
  if (before !== null) writeFileSync(envPath, before);
  chmodSync(machine.configPath, 0o444);
  const entry = off({ TOKEN: 'first-secret', API_KEY: 'second-secret' });
  const saving = client.call('config.submit', { operations: [{ op: 'add', server: 'a', entry }] });
  await expect(saving).rejects.toThrow('read-only');
  expect(textOf(envPath)).toBe(before);
});

test('a snippet that spells a mask does not receive the secret behind it', async () => {
  const { client, machine } = await runHost({ mine: off({ TOKEN: 'my-own-secret' }) });
  const { TOKEN: mask } = (await client.call('config.entry', { name: 'mine' })).written.env;
  await importSnippet(client, { pasted: { command: 'y', disabled: true, args: [mask] } });
  expect((await client.call('config.check', {})).servers.pasted.args).toEqual([mask]);
  expect(textOf(machine.configPath).match(/my-own-secret/g)).toHaveLength(1);
});

test('an entry with no name is reported, and the others are imported', async () => {
  const { client, machine } = await runHost({});
  const { problems } = await importSnippet(client, { '': off({}), named: off({ A: 'b' }) });
  expect(problems).toMatchObject([{ severity: 'error', message: expect.stringContaining('no name') }]);
  expect(textOf(machine.configPath)).toContain('named');
});

test('secrets under any name or among other text are moved, and a later purge finds them', async () => {
  const env = {
    PAT: `ghp_${'a'.repeat(36)}`,
    HEADERS: '{"Authorization": "Bearer first-hidden", "Version": "2022"}',
    DSN: 'Server=db;Password=second-hidden;User=me',
    OPTIONS: 'key=name',
  };
  const { client, machine } = await runHost({ a: off(env) });
  const { kept } = await client.call('secrets.moveOut', { purge: false });
  expect(kept.map(({ name }) => name)).toEqual(['A_PAT', 'A_HEADERS', 'A_DSN']);
  await client.call('secrets.moveOut', { purge: true });
  expect(filesHolding(machine.folder, [env.PAT, '-hidden'])).toEqual([join(machine.hermesHome, '.env')]);
});
