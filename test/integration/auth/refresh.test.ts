import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openHost, protectedSetup } from '../../support/signing-in';

async function signedIn(options) {
  const parts = await protectedSetup(options);
  const host = await openHost(parts.machine);
  await host.signIn();
  const { tokenFile, stored, provider } = parts;
  const store = (tokens) => {
    writeFileSync(tokenFile('next'), JSON.stringify(tokens));
    renameSync(tokenFile('next'), tokenFile());
  };
  /** Moves the stored expiry, and waits for the host to have seen that. */
  async function expireIn(seconds) {
    const expires_at = Math.round(Date.now() / 1000) + seconds;
    store({ ...stored(), expires_at });
    await expect.poll(() => host.view().auth.grant.expiresAt).toBe(expires_at * 1000);
  }
  /** Refreshes as Hermes does: with no lock. */
  async function refreshOutside() {
    const { client_id } = stored('client.json');
    const { refresh_token } = stored();
    const body = new URLSearchParams({
      grant_type: 'refresh_token',
      refresh_token,
      client_id,
      resource: parts.server.url,
    });
    return (await fetch(`${provider.issuer}/token`, { method: 'POST', body })).json();
  }
  return { ...parts, host, store, expireIn, refreshOutside };
}

const hundred = (host) => Promise.all(Array.from({ length: 100 }, () => host.call()));

describe('refreshing', () => {
  it('happens once for 100 concurrent 401s, and every call succeeds', async () => {
    const { provider, host } = await signedIn();
    await provider.expireTokens();
    expect(await hundred(host)).toEqual(Array(100).fill('the notes'));
    expect(provider.refreshes()).toBe(1);
    expect(host.view().auth.grant).toMatchObject({ refreshes: 1, refreshedAt: expect.any(Number) });
  });

  it('happens once for 100 concurrent calls with a token known to have expired, which is never sent', async () => {
    const { provider, server, host, expireIn } = await signedIn();
    await expireIn(-1);
    await provider.expireTokens();
    server.refusals = 0;
    expect(await hundred(host)).toEqual(Array(100).fill('the notes'));
    expect([provider.refreshes(), server.refusals]).toEqual([1, 0]);
  });

  it('happens ahead of expiry, and no sooner', async () => {
    const { provider, host, expireIn } = await signedIn();
    await expireIn(600);
    await host.call();
    expect(provider.refreshes()).toBe(0);
    await expireIn(200);
    await host.call();
    await expect.poll(() => host.view().auth.grant.refreshes).toBe(1);
  });

  it('happens ahead of expiry on an idle connection too, at its liveness check', async () => {
    const { server, host, expireIn } = await signedIn({ entry: { keepalive_interval: 1 } });
    server.refusals = 0;
    await expireIn(200);
    await expect.poll(() => host.view().auth.grant.refreshes).toBe(1);
    expect(server.refusals).toBe(0);
  });

  it('lets calls go on with a token that is still good when the provider is down', async () => {
    const { provider, host, expireIn } = await signedIn();
    await expireIn(200);
    provider.down();
    expect(await host.call()).toBe('the notes');
    await expect.poll(() => host.view().auth.failure?.cause).toBe('auth-server-unreachable');
  });

  it('keeps the refresh token when the answer has none, and fields that it does not know', async () => {
    const { provider, host, stored, store } = await signedIn({ rotate: false });
    const before = { ...stored(), from_hermes: { kept: true } };
    store(before);
    provider.intercept = async (context, next) => {
      await next();
      if (context.path === '/token') delete context.body.refresh_token;
    };
    await provider.expireTokens();
    expect(await host.call()).toBe('the notes');
    expect(stored()).toMatchObject({ refresh_token: before.refresh_token, from_hermes: { kept: true } });
    expect(stored().access_token).not.toBe(before.access_token);
  });

  it('happens once for a call whose new token is refused too', async () => {
    const { provider, server, host } = await signedIn();
    server.refusesAll = true;
    expect(await host.call()).toContain('just been issued');
    expect(provider.refreshes()).toBe(1);
    server.refusesAll = false;
    expect(await host.call()).toBe('the notes');
  });

  it('leads to needs-auth when the grant is rejected, without opening the browser or the breaker', async () => {
    const { provider, host, tokenFile } = await signedIn();
    await provider.revokeGrants();
    for (const text of await hundred(host)) expect(text).toContain('not signed in');
    await host.reaches('needs-auth');
    expect(provider.refreshes()).toBe(1);
    expect(host.view()).toMatchObject({ auth: { grant: null }, breaker: { failures: 0 } });
    expect([existsSync(tokenFile()), host.opened]).toEqual([false, []]);
  });

  it('stores the tokens of a refresh that is running when the host stops', async () => {
    const { provider, host, stored } = await signedIn();
    let stopping;
    provider.intercept = async (context, next) => {
      await next();
      if (context.path === '/token') stopping = host.stop();
    };
    await provider.expireTokens();
    await host.call();
    await stopping;
    expect(stored().refresh_token).toBe(provider.issued[1].refresh_token);
  });
});

describe('with the authorization server down', () => {
  const answering = (status, body) => (provider) =>
    (provider.intercept = (context, next) =>
      context.path === '/token' ? Object.assign(context, { status, body }) : next());

  it.each([
    ['refusing connections', (provider) => provider.down(), (provider) => provider.up()],
    ['answering 503', answering(503, { error: 'invalid_grant' })],
    ['answering 429', answering(429, '')],
    ['behind a captive portal', answering(200, '<html>Log in to the Wi-Fi</html>')],
  ])('%s, the tokens are kept, no browser opens, and calls resume', async (_how, disturb, mend) => {
    const { provider, host, stored } = await signedIn();
    const before = stored();
    await provider.expireTokens();
    disturb(provider);
    for (let calls = 0; calls < 5; calls++) expect(await host.call()).toContain('sign-in provider');
    expect(host.view()).toMatchObject({ status: { state: 'connected' }, breaker: { state: 'closed' } });
    expect([stored(), host.opened]).toEqual([before, []]);

    provider.intercept = (_context, next) => next();
    await mend?.(provider);
    expect(await host.call()).toBe('the notes');
    expect(host.view().auth.failure).toBeNull();
    expect((await host.events()).slice(2)).toEqual(['refresh-failed', 'refreshed']);
  });

  it('a host that starts meanwhile connects by itself afterwards', async () => {
    const { provider, machine, host } = await signedIn();
    await host.stop();
    await provider.expireTokens();
    provider.down();
    const again = await openHost(machine, { isWindowOpen: true });
    await expect.poll(() => again.view().status.retry?.after.cause).toBe('auth-server-unreachable');
    await provider.up();
    await again.reaches('connected');
    expect(again.opened).toEqual([]);
  });
});

describe('the file store', () => {
  it('has Hermes’s layout, readable by the user alone', async () => {
    const { provider, stored, tokenFile } = await signedIn();
    expect(stored()).toEqual({
      ...provider.issued[0],
      expires_at: expect.closeTo(Date.now() / 1000 + 3600, -3),
    });
    expect(stored('client.json').client_id).toBe(provider.registrations[0].client_id);
    const paths = [tokenFile(), tokenFile('client.json'), dirname(tokenFile())];
    expect(paths.map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o600, 0o700]);
  });

  it('uses and refreshes the files that Hermes left', async () => {
    const { provider, machine, host, tokenFile } = await signedIn();
    await host.stop();
    rmSync(tokenFile('talaria.json'));
    await provider.expireTokens();
    const again = await openHost(machine);
    await again.reaches('connected');
    expect(again.view().auth.grant).toMatchObject({ issuer: provider.issuer, refreshes: 1 });
  });

  it('picks up a token that another process renewed, in place of refreshing', async () => {
    const { provider, host, store, refreshOutside } = await signedIn();
    await provider.expireTokens();
    store(await refreshOutside());
    expect(await host.call()).toBe('the notes');
    expect(provider.refreshes()).toBe(1);
    expect(await host.events()).toContain('picked-up');
  });

  it('keeps a token that Hermes stored while Talaria’s own refresh was being rejected', async () => {
    const { provider, host, store, refreshOutside } = await signedIn();
    await provider.expireTokens();
    const renewed = await refreshOutside();
    provider.intercept = (context, next) => {
      if (context.path !== '/token') return next();
      store(renewed);
      Object.assign(context, { status: 400, body: { error: 'invalid_grant' } });
    };
    expect(await host.call()).toBe('the notes');
  });

  it('is watched: a sign-out and a sign-in elsewhere take effect', async () => {
    const { host, tokenFile, stored, store } = await signedIn();
    const tokens = stored();
    await host.call();
    rmSync(tokenFile());
    await host.reaches('needs-auth');
    store(tokens);
    await host.reaches('connected');
  });

  it('names a damaged file without quoting it, and a sign-in replaces it', async () => {
    const { provider, machine, host, tokenFile } = await signedIn();
    await host.stop();
    writeFileSync(tokenFile(), readFileSync(tokenFile(), 'utf8').slice(0, -10));
    const again = await openHost(machine);
    await again.reaches('needs-auth');
    expect(again.view().status.failure.summary.message).toContain(tokenFile());
    expect(JSON.stringify(again.view())).not.toContain(provider.issued[0].access_token);
    await again.signIn();
  });
});
