// Grants exactly as release 1 stored them. Their provider announces no PKCE and was never told a resource,
// so a new sign-in there would be refused.
import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { startBentProvider } from '../../support/bent-provider';
import { createMachine } from '../../support/cli';
import { authWithKeychain } from '../../support/keychain-auth';
import { openHost } from '../../support/signing-in';

async function releaseOne() {
  const mock = await startBentProvider();
  Object.assign(mock, { about: null, metadata: { code_challenge_methods_supported: undefined } });
  mock.refuse.token = ({ resource, refresh_token, client_id }) =>
    (resource ?? (refresh_token !== 'stored-refresh' || client_id !== 'stored-client')) && {
      error: 'invalid_grant',
    };
  const entry = { url: mock.url, auth: 'oauth' };
  return {
    mock,
    entry,
    machine: createMachine({ notes: entry }, { TALARIA_TOKEN_STORE: 'file' }),
    url: createHash('sha256').update(mock.url).digest('hex').slice(0, 32),
    tokens: {
      access_token: 'stored-access',
      token_type: 'Bearer',
      expires_in: 3600,
      refresh_token: 'stored-refresh',
      expires_at: 1_700_000_000.5,
    },
    client: {
      client_id: 'stored-client',
      redirect_uris: ['http://127.0.0.1:40123/callback'],
      token_endpoint_auth_method: 'none',
    },
    notes: {
      issuer: mock.site,
      resource: null,
      askedScopes: [],
      missingScopes: [],
      refreshes: 4,
      refreshedAt: 1_699_996_400_000,
    },
  };
}

it('a grant in the keychain is renewed and revoked', async () => {
  const { mock, entry, machine, url, tokens, client, notes } = await releaseOne();
  const { keychain, auth, config, token } = authWithKeychain(machine, entry);
  await keychain.set(`oauth/notes/${url}`, JSON.stringify({ version: 1, tokens, client, notes }));
  expect(await token()).toMatch(/^[\da-f-]{36}$/);
  expect(auth.view('notes', config)).toMatchObject({
    grant: { issuer: mock.site, refreshes: 5 },
    replaced: 0,
  });
  expect([await auth.signOut('notes', config), keychain.text()]).toEqual(['revoked', '']);
});

it('a grant in the file store is renewed and revoked', async () => {
  const { mock, machine, url, tokens, client, notes } = await releaseOne();
  const folder = join(machine.hermesHome, 'mcp-tokens');
  const binding = { version: 1, url, clientId: 'stored-client', notes };
  mkdirSync(folder);
  for (const [suffix, value] of Object.entries({
    json: tokens,
    'client.json': client,
    'talaria.json': binding,
  }))
    writeFileSync(join(folder, `notes.${suffix}`), JSON.stringify(value));
  const host = await openHost(machine);
  expect(await host.call()).toBe('the notes');
  expect(host.view().auth.grant).toMatchObject({ issuer: mock.site, refreshes: 5 });
  expect(await host.client.call('auth.signOut', { name: 'notes' })).toBe('revoked');
});
