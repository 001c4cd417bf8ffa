import { existsSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { createCertificates } from '../../support/certificates';
import { createMachine } from '../../support/cli';
import { filesHolding } from '../../support/files-holding';
import { authorize, browse, listen, startProvider } from '../../support/oauth-provider';
import { openHost, protectedSetup } from '../../support/signing-in';

const redirectOf = (url) => new URL(new URL(url).searchParams.get('redirect_uri'));
const withParameter = (url, name, value) => {
  const changed = new URL(url);
  if (value === null) changed.searchParams.delete(name);
  else changed.searchParams.set(name, value);
  return changed;
};
const rewriteMetadata = (change) => async (context, next) => {
  await next();
  if (context.path.startsWith('/.well-known/')) Object.assign(context.body, change);
};

async function setup(options) {
  const parts = await protectedSetup(options);
  const host = await openHost(parts.machine);
  await host.reaches('needs-auth');
  return { ...parts, host };
}

describe('signing in', () => {
  it('registers, uses PKCE and a resource indicator, and connects', async () => {
    const { provider, server, host } = await setup({ entry: { oauth: { client_name: 'My desk' } } });
    expect(await host.call()).toContain('talaria login notes');
    const url = await host.signIn();

    expect(Object.fromEntries(url.searchParams)).toMatchObject({
      code_challenge_method: 'S256',
      resource: server.url,
      scope: 'notes:read offline_access',
      redirect_uri: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+\/callback$/),
    });
    expect(provider.registrations).toMatchObject([
      { client_name: 'My desk', token_endpoint_auth_method: 'none' },
    ]);
    expect(await host.call()).toBe('the notes');
    expect(host.view().auth).toMatchObject({
      store: 'file',
      signIn: null,
      failure: null,
      grant: { issuer: provider.issuer, scopes: ['notes:read'], renewable: true, refreshes: 0 },
    });
    expect(host.view().auth.grant.expiresAt / 60_000).toBeCloseTo(Date.now() / 60_000 + 60, -1);
    expect(await host.events()).toEqual(['sign-in-started', 'signed-in']);
    await expect(fetch(redirectOf(url)), 'the callback stops listening').rejects.toThrow();
  });

  it('posts the secret of a client from the config, and does not store it', async () => {
    const oauth = {
      client_id: 'desk',
      client_secret: 'a-secret-of-the-desk',
      scope: 'notes:read notes:write',
    };
    const { client_id, client_secret } = oauth;
    const client = {
      client_id,
      client_secret,
      application_type: 'native',
      redirect_uris: ['http://127.0.0.1/callback'],
      grant_types: ['authorization_code', 'refresh_token'],
      token_endpoint_auth_method: 'client_secret_post',
    };
    const { provider, host, stored } = await setup({
      registration: false,
      clients: [client],
      entry: { oauth },
    });
    await host.signIn();
    await provider.expireTokens();
    expect(await host.call('write')).toBe('written');
    const posted = { client_id, client_secret, authorization: '' };
    expect(provider.tokenRequests).toMatchObject([posted, posted]);
    expect(stored('client.json')).not.toHaveProperty('client_secret');
    expect(await host.client.call('auth.signOut', { name: 'notes' })).toBe('revoked');
  });

  it('refuses a wrong state, a wrong issuer or no code, and keeps waiting', async () => {
    const { provider, host } = await setup();
    const { url, outcome } = await host.begin();
    const redirect = await authorize(url);
    const forgeries = [
      ['state', 'guessed', 'another sign-in'],
      ['state', null, 'another sign-in'],
      ['iss', 'https://other.example', 'does not come from'],
      ['iss', null, 'does not come from'],
      ['code', null, 'no authorization code'],
    ];
    for (const [name, value, reason] of forgeries) {
      const response = await fetch(withParameter(redirect, name, value));
      expect([response.status, await response.text()]).toEqual([400, expect.stringContaining(reason)]);
    }
    const denial = withParameter(withParameter(redirect, 'error', 'access_denied'), 'state', 'guessed');
    expect((await fetch(denial)).status).toBe(400);
    expect((await fetch(new URL('/favicon.ico', redirect))).status).toBe(404);
    expect(provider.tokenRequests).toEqual([]);
    expect(host.view().auth.signIn).toMatchObject({ step: 'waiting', url });

    const landing = await fetch(redirect, { headers: { 'accept-language': 'zh-CN,zh' } });
    expect(await landing.text()).toContain('已登录 notes');
    expect(await outcome).toBeNull();
  });

  it.each([
    ['whole', ({ href }) => href],
    ['in quotes and spaces', ({ href }) => `  "${href}"\r\n`],
    ['without its scheme', ({ href }) => href.replace('http://', '')],
    ['with a fragment', ({ href }) => `${href}#_=_`],
    ['as its query alone', ({ search }) => search.slice(1)],
  ])('takes the redirect pasted %s', async (_how, spell) => {
    const { host } = await setup();
    const { url, outcome } = await host.begin();
    const paste = (redirect) => host.client.call('auth.paste', { name: 'notes', redirect });
    await expect(paste('hello')).rejects.toThrow('address bar');
    await expect(paste(url)).rejects.toThrow('still waiting');
    await paste(spell(await authorize(url)));
    expect(await outcome).toBeNull();
    await expect(paste(url)).rejects.toThrow('No sign-in');
  });

  it('says that consent was denied, and keeps the provider’s text as text', async () => {
    const { provider, host } = await setup();
    provider.denies = '<img src=x onerror=alert(1)>';
    const { url, outcome } = await host.begin();
    const landing = await browse(url);
    expect(landing.headers.get('content-security-policy')).toContain("default-src 'none'");
    expect(await landing.text()).toContain('&#60;img src=x onerror=alert(1)&#62;');
    expect(await outcome).toMatchObject({ cause: 'consent-denied' });
    expect(host.view().auth.failure.nextStep.message).toBe('Sign in again and allow access.');

    provider.denies = '';
    await host.signIn();
    expect(host.view().auth.failure).toBeNull();
  });

  it('hides a code that the provider quotes when it refuses the exchange', async () => {
    const { provider, host } = await setup();
    const { url, outcome } = await host.begin();
    const redirect = await authorize(url);
    const body = {
      error: 'invalid_grant',
      error_description: `Unknown: ${redirect.searchParams.get('code')}`,
    };
    provider.intercept = (context) => Object.assign(context, { status: 400, body });
    expect(await (await fetch(redirect)).text()).toContain('invalid_grant: Unknown: [REDACTED]');
    expect((await outcome).summary.message).toContain('Unknown: [REDACTED]');
  });

  it('has one pending sign-in for a server, which Cancel ends', async () => {
    const { provider, host } = await setup();
    const [first, second] = await Promise.all([host.begin(), host.begin()]);
    expect(second.url).toBe(first.url);
    expect(provider.registrations).toHaveLength(1);
    await host.client.call('auth.cancel', { name: 'notes' });
    expect(await second.outcome).toMatchObject({ cause: 'sign-in-cancelled' });
    expect(host.view().auth).toMatchObject({ signIn: null, failure: null });
    await expect(fetch(redirectOf(first.url))).rejects.toThrow();
  });

  it('names a port that is taken', async () => {
    const { port } = await listen(() => {});
    const { host } = await setup({ entry: { oauth: { redirect_port: port } } });
    const { failure } = await host.begin();
    expect(failure.summary.message).toContain(`Port ${port}`);
    expect(failure.nextStep.message).toContain('oauth.redirect_port');
  });

  it('reuses a registration with its port, and registers again when the port is gone', async () => {
    const { provider, host } = await setup();
    const first = redirectOf(await host.signIn());
    expect(redirectOf(await host.signIn())).toEqual(first);
    expect(provider.registrations).toHaveLength(1);

    await listen(() => {}, { port: Number(first.port) });
    expect(redirectOf(await host.signIn()).port).not.toBe(first.port);
    expect(provider.registrations).toHaveLength(2);
  });

  it('registers anew after a sign-in with an old registration came to nothing', async () => {
    const { provider, host } = await setup();
    await host.signIn();
    await provider.revokeGrants();
    await host.call();
    await host.begin();
    await host.client.call('auth.cancel', { name: 'notes' });
    expect(provider.registrations).toHaveLength(1);
    await host.signIn();
    expect(provider.registrations).toHaveLength(2);
  });

  it('asks for a client_id when the provider has no registration', async () => {
    const { host } = await setup({ registration: false });
    const { failure } = await host.begin();
    expect(failure.cause).toBe('no-registration');
    expect(failure.nextStep.message).toContain('oauth.client_id');
  });

  it.each([
    ['http://sign-in.example/authorize', 'insecure-provider'],
    ['file:///etc/hosts', 'insecure-provider'],
    ['javascript:alert(1)', 'provider-error'],
  ])('never opens %s', async (authorization_endpoint, cause) => {
    const { provider, host } = await setup();
    provider.intercept = rewriteMetadata({ authorization_endpoint });
    expect(await host.client.call('auth.signIn', { name: 'notes' })).toMatchObject({ cause });
    expect(host.opened).toEqual([]);
  });

  it('reaches the provider with the entry’s TLS settings, but not its headers', async () => {
    const { authority, serverOptions: tls } = createCertificates();
    expect((await (await setup({ tls })).host.begin()).failure.cause).toBe('tls');

    const { provider, host } = await setup({
      tls,
      entry: { ssl_verify: authority.cert, headers: { 'x-team': 'a' } },
    });
    const headers = [];
    provider.intercept = (context, next) => headers.push(...Object.keys(context.headers)) && next();
    expect((await host.begin()).url).toContain(provider.issuer);
    expect(headers).toContain('accept');
    expect(headers).not.toContain('x-team');
  });

  it('shows why a provider refused the registration', async () => {
    const { host } = await setup({ entry: { oauth: { scope: 'unheard-of' } } });
    expect((await host.begin()).failure).toMatchObject({
      cause: 'no-registration',
      evidence: [expect.stringContaining('scope')],
    });
  });

  it('refuses a server that wants a token for another address', async () => {
    const { provider, server, host } = await setup();
    server.resource = `${provider.issuer}/bank`;
    expect((await host.begin()).failure.cause).toBe('resource-mismatch');
    expect(provider.registrations).toEqual([]);
  });

  it('turns OAuth on for an entry that lacks it, but only once the sign-in has succeeded', async () => {
    const { provider, host } = await setup({ entry: { auth: undefined } });
    const text = async () => (await host.client.call('config.readText', {})).text;
    const before = await text();
    expect(host.view()).toMatchObject({ auth: null, status: { failure: { cause: 'unauthorized' } } });
    provider.denies = 'No thanks';
    const denied = await host.begin();
    await browse(denied.url);
    expect([(await denied.outcome).cause, await text()]).toEqual(['consent-denied', before]);

    provider.denies = '';
    const { url, outcome } = await host.begin();
    const other = { op: 'add', server: 'other', entry: { command: 'none', enabled: false } };
    await host.client.call('config.edit', { operations: [other] });
    await browse(url);
    expect(await outcome).toBeNull();
    expect(await text()).toContain('auth: oauth');
    expect(await host.call()).toBe('the notes');
  });
});

describe('stepping up', () => {
  it('keeps the connection, and adds the missing scope at the next sign-in', async () => {
    const { host } = await setup();
    await host.signIn();
    expect(await host.call('write')).toContain('more permissions: notes:write');
    expect(host.view()).toMatchObject({ breaker: { failures: 0 }, auth: { missingScopes: ['notes:write'] } });
    expect(await host.call()).toBe('the notes');

    await host.signIn();
    expect(host.view().auth).toMatchObject({
      missingScopes: [],
      grant: { scopes: ['notes:read', 'notes:write'] },
    });
    expect(await host.call('write')).toBe('written');
  });

  it('stops asking for a scope that did not help', async () => {
    const { server, host } = await setup({ entry: { oauth: { scope: 'notes:read notes:write' } } });
    server.allowsWriting = false;
    await host.signIn();
    expect(await host.call('write')).toContain('HTTP 403');
    expect(host.view().auth.missingScopes).toEqual([]);
  });
});

describe('signing out', () => {
  it('revokes the grant, deletes the files and disconnects', async () => {
    const { provider, host, tokenFile } = await setup();
    await host.signIn();
    expect(await provider.isGrantAlive()).toBe(true);
    expect(await host.client.call('auth.signOut', { name: 'notes' })).toBe('revoked');
    expect(await provider.isGrantAlive()).toBe(false);
    expect(await provider.check(provider.issued[0].access_token)).toBeUndefined();
    expect(['json', 'client.json', 'talaria.json'].map(tokenFile).filter(existsSync)).toEqual([]);
    await host.reaches('needs-auth');
    expect(await host.client.call('auth.signOut', { name: 'notes' })).toBe('not-signed-in');
  });

  it('also revokes the grants that later sign-ins replaced, after a restart and at any provider', async () => {
    const { provider, server, machine, host } = await setup();
    await host.signIn();
    await host.signIn();
    const other = (server.provider = await startProvider());
    await host.signIn();
    await host.stop();
    const alive = () =>
      Promise.all([provider.isGrantAlive(0), provider.isGrantAlive(1), other.isGrantAlive()]);
    expect(await alive()).toEqual([true, true, true]);

    const again = await openHost(machine);
    await expect.poll(() => again.view().auth.replaced).toBe(2);
    expect(await again.client.call('auth.signOut', { name: 'notes' })).toBe('revoked');
    expect(await alive()).toEqual([false, false, false]);
    expect(filesHolding(machine.folder, provider.secrets())).toEqual([]);
  });

  it('does not say that access is revoked while a replaced grant may live', async () => {
    const { provider, server, host } = await setup();
    await host.signIn();
    const other = (server.provider = await startProvider());
    await host.signIn();
    provider.down();
    expect(await host.client.call('auth.signOut', { name: 'notes' })).toBe('failed');
    expect(await other.isGrantAlive()).toBe(false);
  });

  it('revokes a replaced grant after the newer one was rejected and a sign-in was cancelled', async () => {
    const { provider, host } = await setup();
    await host.signIn();
    await host.signIn();
    await provider.expireTokens();
    const body = { error: 'invalid_grant' };
    provider.intercept = (context, next) =>
      context.path === '/token' ? Object.assign(context, { status: 400, body }) : next();
    expect(await host.call()).toContain('not signed in');
    await host.begin();
    expect(await host.client.call('auth.signOut', { name: 'notes' })).toBe('revoked');
    expect(await provider.isGrantAlive(0)).toBe(false);
  });

  it('revokes at a provider that only has an OpenID document', async () => {
    const { provider, host } = await setup();
    provider.intercept = (context, next) =>
      context.path.endsWith('oauth-authorization-server') ? null : next();
    await host.signIn();
    expect(await host.client.call('auth.signOut', { name: 'notes' })).toBe('revoked');
  });

  it.each([
    ['failed', (provider) => provider.down()],
    ['not-offered', (provider) => (provider.intercept = rewriteMetadata({ revocation_endpoint: undefined }))],
  ])('still forgets the tokens, and says so, when revocation is %s', async (revocation, disturb) => {
    const { provider, host, tokenFile } = await setup();
    await host.signIn();
    disturb(provider);
    expect(await host.client.call('auth.signOut', { name: 'notes' })).toBe(revocation);
    expect(existsSync(tokenFile())).toBe(false);
  });
});

describe('the browser', () => {
  it('opens by itself once: not after a restart, a test or a sign-out', async () => {
    const { machine } = await protectedSetup();
    const host = await openHost(machine, { isWindowOpen: true });
    await expect.poll(() => host.opened).toHaveLength(1);
    await browse(host.opened[0]);
    await host.reaches('connected');
    await host.client.call('auth.signOut', { name: 'notes' });
    await host.client.call('servers.test', { name: 'notes' });
    await host.stop();

    const again = await openHost(machine, { isWindowOpen: true });
    await again.reaches('needs-auth');
    await again.client.call('servers.restart', { name: 'notes' });
    expect([host.opened.length, again.opened.length, again.view().auth.signIn]).toEqual([1, 0, null]);
  });

  it('waits for a click while the window is closed', async () => {
    const { host } = await setup();
    await host.client.call('servers.restart', { name: 'notes' });
    expect(await host.events()).toEqual([]);
    const outcome = host.client.call('auth.signIn', { name: 'notes' });
    await expect.poll(() => host.opened).toHaveLength(1);
    await browse(host.opened[0]);
    expect(await outcome).toBeNull();
  });

  it('opens for one server at a time, and stops when the user lets one go', async () => {
    const { server } = await protectedSetup();
    const names = ['a', 'b', 'c'];
    const servers = Object.fromEntries(names.map((name) => [name, { ...server.entry }]));
    const host = await openHost(createMachine(servers, { TALARIA_TOKEN_STORE: 'file' }), {
      isWindowOpen: true,
    });
    const pending = () => names.filter((name) => host.view(name).auth.signIn);
    for (const name of names) await host.reaches('needs-auth', name);
    await expect.poll(() => host.opened).toHaveLength(1);
    expect(pending()).toHaveLength(1);

    await browse(host.opened[0]);
    await expect.poll(() => host.opened).toHaveLength(2);
    await host.client.call('auth.cancel', { name: pending()[0] });
    for (const name of names) await host.client.call('servers.restart', { name });
    expect([pending(), host.opened.length]).toEqual([[], 2]);
  });
});

describe('a token', () => {
  it('is not sent to an edited URL, and works again when the edit is undone', async () => {
    const { server, machine, host } = await setup();
    await host.signIn();
    machine.writeConfig({ notes: { ...server.entry, url: `${server.url}/other` } });
    await host.client.call('config.reload', {});
    await host.reaches('needs-auth');
    expect(server.tokensSeen.filter(({ path }) => path !== '/mcp')).toEqual([]);

    machine.writeConfig({ notes: server.entry });
    await host.client.call('config.reload', {});
    await host.reaches('connected');
  });

  it('is not sent to a provider that the server names later', async () => {
    const { server, host } = await setup();
    await host.signIn();
    const other = (server.provider = await startProvider());
    expect(await host.call()).toContain('Sign in again');
    expect(other.tokenRequests).toEqual([]);

    await host.signIn();
    expect(other.registrations).toHaveLength(1);
    expect(await host.call()).toBe('the notes');
  });

  it('is in no snapshot, event or error, even after it was replaced', async () => {
    const { provider, host } = await setup();
    await host.signIn();
    await provider.expireTokens();
    expect(await host.call('leak')).toBe('Cannot use [REDACTED]');
    const shown = JSON.stringify([
      await host.client.call('state.snapshot', {}),
      await host.client.call('activity.list', {}),
    ]);
    expect(provider.secrets()).toHaveLength(6);
    for (const secret of provider.secrets()) {
      expect(shown).not.toContain(secret);
      expect(host.core.scrubber.scrub(secret)).toBe('[REDACTED]');
    }
  });
});
