import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, sep } from 'node:path';
import { expect, test } from 'vitest';
import { readDocument } from '#core/apps/import/documents';
import { readPlainEntry } from '#core/config/entry';
import { loadConfig } from '#core/config/load';
import { reportOf } from '#core/config/report';
import { Masks } from '#core/editing/secrets/masks';
import { setFromYaml } from '#core/editing/set-from-yaml';
import { placeEntry } from '#core/servers/placement';

const url = 'https://a.test/mcp';
const command = 'run';
const sources = { env: {}, userHome: '/me', gatewayEndpoints: () => [], storedSecret: async () => undefined };

function load(entry: object, folder = '') {
  const path = join(mkdtempSync(join(tmpdir(), 'h-')), folder, 'config.yaml');
  mkdirSync(join(path, '..'), { recursive: true });
  writeFileSync(path, JSON.stringify({ mcp_servers: { a: entry } }));
  return loadConfig({ path, origin: 'hermes' }, sources);
}

test.each([
  [
    { url, client_cert: ['a.crt', 'a.key'] },
    { client_cert: 'a.crt', client_key: 'a.key' },
  ],
  [{ url, client_cert: ['a.crt', 'a.key', 'open'] }, { client_key_passphrase: 'open' }],
  [
    { command, lifecycle: { idle_timeout_seconds: 60, max_lifetime_seconds: 0 } },
    { idle_timeout_seconds: 60, max_lifetime_seconds: null },
  ],
  [
    { command, idle_timeout_seconds: 5, lifecycle: { idle_timeout_seconds: 60 } },
    { idle_timeout_seconds: 5 },
  ],
  [{ url, auth: 'header', skip_preflight: true, strict_redirect_headers: false }, { auth: null }],
  [{ url, auth: 'None', sampling: { log_level: 'debug' } }, { auth: null }],
  [{ url, protocol: 'modern' }, { protocol: 'stateless' }],
  [{ url, protocol: 'handshake' }, { protocol: 'legacy' }],
])('%j reads with no remark, and is imported whole', (entry, meaning) => {
  expect(readPlainEntry('a', entry)).toMatchObject({ config: meaning, problems: [] });
  const [imported] = readDocument(JSON.stringify({ mcp_servers: { a: entry } }), 'json').servers;
  expect(imported.entry).toEqual(entry);
});

test('args may be a list as Python prints it', () => {
  const args = String.raw`['-y', "it's", 'say "hi"', 'C:\\tools', 'a\'b', 8]`;
  expect(readPlainEntry('a', { command, args }).config.args).toEqual([
    '-y',
    "it's",
    'say "hi"',
    'C:\\tools',
    "a'b",
    '8',
  ]);
});

test.each([
  ['trust', 'untrusted'],
  ['protocol', 'auto'],
  ['scope', 'session'],
  ['auth', null],
])('an unknown %s counts as %s, with a warning, and cannot be set', (key, meaning) => {
  expect(readPlainEntry('a', { url, [key]: 'constructor' })).toMatchObject({
    config: { [key]: meaning },
    problems: [{ severity: 'warning', key }],
  });
  expect(() => setFromYaml('a', key, 'maybe')).toThrow(/must be one of/);
});

test.each([
  { client_cert: ['a'] },
  { client_cert: ['a', 'b', 'c', 'd'] },
  { client_cert: ['a', 'b'], client_key: 'c' },
])('%j is refused, as in Hermes', (keys) => {
  expect(readPlainEntry('a', { url, ...keys }).error.message).toContain('[certificate, key]');
});

test('a key that Talaria does not know may be one of a newer Hermes, so nobody is told to remove it', () => {
  const { problems } = readPlainEntry('a', { command, quantum_entanglement: true, name: 'A' });
  expect(problems.map(({ message }) => message)).toEqual(
    Array(2).fill(expect.not.stringMatching(/remove|indent/i)),
  );
});

test('a passphrase shows neither in a report nor in a form', async () => {
  const entry = { url, client_cert: ['a.crt', 'a.key', 'open sesame'] };
  const loaded = await load(entry);
  expect(JSON.stringify([reportOf(loaded), new Masks().hide(entry)])).not.toContain('sesame');
  expect(loaded.secrets).toContain('open sesame');
});

test.each([
  ['', 'default'],
  ['profiles/coder', 'coder'],
])('an identity from the profile in %j is %s', async (folder, value) => {
  const { entries } = await load({ url, identity_header: { name: 'X-User', value_from: 'profile' } }, folder);
  expect(entries.get('a').config.identity_header.value).toBe(value);
});

test('the separator and the project’s name are variables', async () => {
  const args = ['${userHome}${/}a${pathSeparator}b', '${workspaceFolderBasename}'];
  const { entries, problems } = await load({ command, args });
  const placed = placeEntry(entries.get('a'), { project: '/code/shop', session: null }, {}, () => true);
  expect([placed.entry.config, problems]).toMatchObject([
    { scope: 'project', args: [`/me${sep}a${sep}b`, 'shop'] },
    [],
  ]);
});
