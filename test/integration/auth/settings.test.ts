import { describe, expect, it } from 'vitest';
import { createNetwork } from '#node/network/network';
import { hostAt, startBentProvider, visit } from '../../support/bent-provider';
import { createMachine } from '../../support/cli';
import { authWithKeychain } from '../../support/keychain-auth';
import { listen } from '../../support/oauth-provider';

async function signedIn(oauth, bend = {}) {
  const mock = Object.assign(await startBentProvider(), bend);
  const host = await hostAt(mock, oauth);
  expect(await host.attempt()).toBeNull();
  return { mock, host, asked: mock.seen.authorize[0] };
}

async function freePort() {
  const { port, down } = await listen(() => {});
  down();
  return port;
}

it('`authorize_params` reach the sign-in page as text', async () => {
  const authorize_params = { access_type: 'offline', login_hint: 'a&state=b c' };
  const { mock, host, asked } = await signedIn({ authorize_params });
  expect(asked).toMatchObject(authorize_params);
  expect(mock.seen.token[0]).not.toHaveProperty('access_type');
  expect(host.view().loosened).toEqual([]);
});

it('`user_agent` goes with requests for tokens alone', async () => {
  const { mock, host } = await signedIn({ user_agent: 'Desk/1.0' });
  mock.expireTokens();
  await host.call();
  const agents = [...mock.seen.register, ...mock.seen.token].map(({ headers }) => headers['user-agent']);
  expect(agents).toEqual(['Talaria', 'Desk/1.0', 'Desk/1.0']);
});

describe('the redirect', () => {
  it('is taken at the port and path of a `redirect_uri` on this machine', async () => {
    const redirect_uri = `http://localhost:${await freePort()}/oauth/done`;
    const { mock, asked } = await signedIn({ client_id: 'desk', redirect_uri });
    expect([asked.redirect_uri, mock.seen.token[0].redirect_uri]).toEqual([redirect_uri, redirect_uri]);
  });

  it('may go through a proxy to `redirect_port`, which Overview shows', async () => {
    const [mock, redirect_port] = [await startBentProvider(), await freePort()];
    mock.refuse.register = ({ application_type }) =>
      application_type !== 'web' && { error: 'invalid_redirect_uri' };
    const host = await hostAt(mock, { redirect_uri: 'https://proxy.invalid/back', redirect_port });
    await host.apply((await host.attempt()).remedies[0]);
    const { url, outcome } = await host.begin();
    const back = new URL((await fetch(url, { redirect: 'manual' })).headers.get('location'));
    expect(back.origin).toBe('https://proxy.invalid');
    await fetch(`http://127.0.0.1:${redirect_port}/callback${back.search}`);
    expect(await outcome).toBeNull();
    expect(host.view().loosened).toMatchObject([{ key: 'oauth.redirect_uri' }]);
  });
});

describe('a client metadata document', () => {
  const client_metadata_url = 'https://desk.invalid/client.json';
  const metadata = { client_id_metadata_document_supported: true };

  it('stands in for registering, on Hermes’s ports, until `cimd` is off', async () => {
    const { mock, host, asked } = await signedIn({ client_metadata_url }, { metadata });
    expect([asked.client_id, mock.seen.register]).toEqual([client_metadata_url, []]);
    expect(asked.redirect_uri).toMatch(/^http:\/\/127\.0\.0\.1:2789[0-4]\/callback$/);
    await host.apply({ key: 'oauth.cimd', value: false });
    await host.attempt();
    expect(mock.seen.authorize[1].client_id).toBe('registered');
  });

  it.each([
    ['the provider takes none', {}, {}],
    ['the entry names the client', { client_name: 'Desk' }, metadata],
    ['its address has no path', { client_metadata_url: 'https://desk.invalid' }, metadata],
  ])('is not used when %s', async (_when, oauth, metadata) => {
    const { asked } = await signedIn({ client_metadata_url, ...oauth }, { metadata });
    expect(asked.client_id).toBe('registered');
  });
});

describe('a known provider', () => {
  /** Signs in at a mock that stands at `site`. No request leaves this machine. */
  async function signInAt(site, bend, oauth = {}) {
    const mock = Object.assign(await startBentProvider(), { site });
    bend(mock);
    const here = (url) =>
      new URL(url).hostname === '127.0.0.1' ? url : String(url).replace(new URL(url).origin, mock.origin);
    const real = createNetwork({});
    const withTls = async (...options) => {
      const fetch = await real.withTls(...options);
      return (url, init) => fetch(here(url), init);
    };
    const entry = { url: mock.url, auth: 'oauth', oauth: { client_id: 'desk', scope: 'notes', ...oauth } };
    const parts = authWithKeychain(createMachine(), entry, { network: { withTls } });
    const { invitation, outcome } = parts.begin();
    const page = await invitation;
    if (page) await visit(here(page.url));
    return { ...parts, mock, failure: await outcome, asked: mock.seen.authorize[0] };
  }

  async function renews({ mock, clock, token }) {
    const first = await token();
    clock.suspend(3_600_000);
    return (await token()) !== first && mock.seen.token.at(-1).grant_type === 'refresh_token';
  }

  const google = (mock) => {
    mock.about = { authorization_servers: ['https://accounts.google.com/'] };
    mock.metadata = { token_endpoint: 'https://oauth2.googleapis.com/token' };
    mock.givesRefreshToken = () => mock.seen.authorize[0].access_type === 'offline';
  };
  const entra = (issuer) => (mock) => {
    mock.metadata = {
      issuer,
      code_challenge_methods_supported: undefined,
      scopes_supported: ['offline_access'],
    };
    mock.refuse.token = ({ resource }) => resource && { error: 'invalid_target' };
    mock.refuse.authorize = ({ resource, prompt }) =>
      (resource ?? prompt === 'consent') && { error: 'invalid_request' };
  };
  const COMMON = 'https://login.microsoftonline.com/common/v2.0';
  const ANY_TENANT = 'https://login.microsoftonline.com/{tenantid}/v2.0';

  it('such as Google gives a grant that can be renewed', async () => {
    const parts = await signInAt('https://accounts.google.com', google);
    expect([parts.failure, parts.asked.prompt, await renews(parts)]).toEqual([null, 'consent', true]);
  });

  it('such as Google may call a grant unknown once the one after it is revoked', async () => {
    const { mock, auth, config } = await signInAt('https://accounts.google.com', google);
    mock.refuse.revoke = () => ({ error: 'invalid_token' });
    expect(await auth.signOut('notes', config)).toBe('revoked');
  });

  it.each([
    [COMMON, ANY_TENANT],
    [
      'https://login.microsoftonline.us/contoso.example/v2.0',
      'https://login.microsoftonline.us/1111-2222/v2.0',
    ],
  ])('such as Entra at %s needs no setting', async (site, issuer) => {
    const parts = await signInAt(site, entra(issuer));
    expect([parts.failure, parts.asked.scope, await renews(parts)]).toEqual([
      null,
      'notes offline_access',
      true,
    ]);
  });

  it('such as Figma gets its secret, and need not name itself', async () => {
    const figma = (mock) => {
      mock.metadata = { authorization_response_iss_parameter_supported: true };
      mock.registration = { client_secret: 'a-handed-out-secret', token_endpoint_auth_method: 'none' };
      mock.refuse.token = ({ client_secret }) => !client_secret && { error: 'invalid_client' };
    };
    expect((await signInAt('https://api.figma.com', figma, { client_id: null })).failure).toBeNull();
  });

  it('gives way to the entry’s own settings', async () => {
    const prompt = 'select_account';
    expect((await signInAt(COMMON, entra(ANY_TENANT), { authorize_params: { prompt } })).asked.prompt).toBe(
      prompt,
    );
    const { asked } = await signInAt('https://accounts.google.com', google, { omit_params: ['prompt'] });
    expect([asked.access_type, asked.prompt]).toEqual(['offline', undefined]);
  });

  it.each([
    ['its name', 'https://other.invalid', ANY_TENANT, 'issuer-mismatch'],
    ['a host like its own', 'https://login.microsoftonline.com.invalid', undefined, 'pkce-unannounced'],
  ])('lends nothing to a provider that takes %s', async (_what, site, issuer, cause) => {
    expect((await signInAt(site, entra(issuer ?? site))).failure.cause).toBe(cause);
  });
});
