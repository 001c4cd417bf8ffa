import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { FileStore } from '#core/auth/file-store';
import { NO_GRANT } from '#core/auth/stored-grant';
import { systemClock } from '#node/host/system-clock';
import { failureOf } from '../../support/connect';

const TOKENS = { access_token: 'first-token', token_type: 'Bearer', refresh_token: null, expires_at: 1.5 };

function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'tokens-'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const store = (url = 'https://a.example/mcp', server = 'notes') =>
    new FileStore(systemClock, folder, server, url);
  return { folder, store };
}

it.each([
  ['my-api', 'my-api'],
  ['my.api', 'my_api'],
  ['../../up', 'up'],
  ['文件', '文件'],
  ['...', 'default'],
  ['n'.repeat(300), 'n'.repeat(128)],
])('names the files of %s as Hermes does', async (server, stem) => {
  const { folder, store } = folderWith();
  await store(undefined, server).write({ ...NO_GRANT, tokens: TOKENS });
  expect(readdirSync(folder).sort()).toEqual([`${stem}.json`, `${stem}.talaria.json`]);
});

it('reads a file saved with a BOM and CRLF', async () => {
  const { store } = folderWith({
    'notes.json': `\ufeff${JSON.stringify(TOKENS, null, 2).replaceAll('\n', '\r\n')}`,
  });
  expect((await store().read()).tokens).toEqual(TOKENS);
});

it('binds Hermes’s files to the first URL that reads them, without writing that URL down', async () => {
  const { folder, store } = folderWith({ 'notes.json': JSON.stringify(TOKENS) });
  await store().read();
  expect(await store('https://b.example/mcp').read()).toEqual(NO_GRANT);
  await store('https://b.example/mcp').write(NO_GRANT);
  expect((await store().read()).tokens).toEqual(TOKENS);
  expect(readFileSync(join(folder, 'notes.talaria.json'), 'utf8')).not.toContain('example');
});

it('forgets the issuer when Hermes signs in with another registration', async () => {
  const { folder, store } = folderWith();
  const notes = { ...NO_GRANT.notes, issuer: 'https://old.example' };
  await store().write({ ...NO_GRANT, tokens: TOKENS, client: { client_id: 'old' }, notes });
  expect((await store().read()).notes).toEqual(notes);
  writeFileSync(join(folder, 'notes.client.json'), '{"client_id": "new"}');
  expect((await store().read()).notes.issuer).toBeNull();
});

it.each(['', '[]', '{"access_token": 7}', '{"access_token": "two\\nlines"}'])(
  'calls %j damaged',
  async (text) => {
    const { store } = folderWith({ 'notes.json': text });
    expect(await failureOf(store().read())).toMatchObject({ cause: 'tokens-damaged' });
  },
);

it('refuses a format from a newer release', async () => {
  const { store } = folderWith({ 'notes.talaria.json': '{"version": 2}' });
  expect(await failureOf(store().read())).toMatchObject({ cause: 'token-store' });
});

it('keeps apart the servers of projects whose folders differ only in punctuation', async () => {
  const { store } = folderWith();
  await store(undefined, 'notes@/code/a/b').write({ ...NO_GRANT, tokens: TOKENS });
  expect(await store(undefined, 'notes@/code/a_b').read()).toEqual(NO_GRANT);
  expect((await store(undefined, 'notes@/code/a/b').read()).tokens).toEqual(TOKENS);
});

it('keeps the grant of an earlier URL for revoking, when a sign-in at a new one takes its files', async () => {
  const { store } = folderWith();
  const notes = { ...NO_GRANT.notes, issuer: 'https://old.example' };
  await store().write({ ...NO_GRANT, tokens: TOKENS, client: { client_id: 'old' }, notes });
  await store('https://b.example/mcp').write({ ...NO_GRANT, tokens: { access_token: 'second-token' } });
  expect((await store('https://b.example/mcp').read()).replaced).toMatchObject([
    { token: 'first-token', issuer: 'https://old.example', client: { client_id: 'old' } },
  ]);
});
