// Providers that depart from the specification: each is refused, and the setting on offer gets past it.
import { describe, expect, it } from 'vitest';
import { hostAt, startBentProvider, visit } from '../../support/bent-provider';
import { listen } from '../../support/oauth-provider';

const refusesResource = ({ resource }) => resource && { error: 'invalid_target' };
const loosenedKeys = (host, name) => host.view(name).loosened.map(({ key }) => key);

const DEPARTURES = [
  {
    how: 'drops the tenant from its issuer',
    bend: (mock) => (mock.about = { authorization_servers: [`${mock.site}/tenant`] }),
    cause: 'issuer-mismatch',
    key: 'oauth.issuer',
    loosens: true,
  },
  {
    how: 'names a sibling host as its issuer',
    bend: (mock) => {
      mock.metadata = {
        issuer: 'https://sibling.invalid',
        authorization_response_iss_parameter_supported: true,
      };
      mock.returns = { iss: 'https://sibling.invalid' };
    },
    cause: 'issuer-mismatch',
    key: 'oauth.issuer',
    loosens: true,
  },
  {
    how: 'does not announce PKCE',
    bend: (mock) => (mock.metadata = { code_challenge_methods_supported: undefined }),
    cause: 'pkce-unannounced',
    key: 'oauth.assume_pkce',
    loosens: true,
  },
  {
    how: 'has no metadata at all',
    bend: (mock) => (mock.metadata = mock.about = null),
    cause: 'no-provider',
    key: 'oauth.assume_pkce',
    loosens: true,
  },
  {
    how: 'serves a server that names another resource',
    bend: (mock) => {
      mock.about = { resource: 'https://canonical.invalid/mcp' };
      mock.refuse.token = ({ resource }) => resource !== mock.url && { error: 'invalid_target' };
    },
    cause: 'resource-mismatch',
    key: 'oauth.trust_prm_resource',
    loosens: true,
  },
  {
    how: 'refuses `resource` everywhere',
    bend: (mock) => (mock.refuse = { authorize: refusesResource, token: refusesResource }),
    cause: 'provider-error',
    key: 'oauth.omit_params',
    loosens: true,
  },
  {
    how: 'lets only admins see a consent page',
    oauth: { scope: 'notes' },
    bend: (mock) => {
      mock.metadata = { scopes_supported: ['offline_access'] };
      mock.refuse.authorize = ({ prompt }) => prompt && { error: 'consent_required' };
    },
    cause: 'provider-error',
    key: 'oauth.omit_params',
  },
  {
    how: 'wants the secret of a client that it calls public',
    bend: (mock) => {
      mock.registration = { client_secret: 'a-handed-out-secret', token_endpoint_auth_method: 'none' };
      mock.refuse.token = ({ client_secret }) => !client_secret && { error: 'invalid_client' };
    },
    cause: 'provider-error',
    key: 'oauth.token_endpoint_auth_method',
  },
  {
    how: 'takes a secret only as HTTP Basic, whatever it announces',
    oauth: { client_id: 'desk', client_secret: 'a-secret-of-the-desk' },
    bend: (mock) => {
      mock.metadata = { token_endpoint_auth_methods_supported: ['client_secret_post'] };
      mock.refuse.token = (_form, { authorization }) =>
        authorization !== `Basic ${btoa('desk:a-secret-of-the-desk')}` && {
          error: 'invalid_client',
          status: 401,
        };
    },
    cause: 'provider-error',
    key: 'oauth.token_endpoint_auth_method',
  },
  {
    how: 'registers only localhost',
    bend: (mock) =>
      (mock.refuse.register = ({ redirect_uris: [uri] }) =>
        !uri.startsWith('http://localhost:') && { error: 'invalid_redirect_uri' }),
    cause: 'no-registration',
    key: 'oauth.redirect_host',
  },
];

it.each(DEPARTURES)('a provider that $how takes $key', async ({ bend, oauth, cause, key, loosens }) => {
  const mock = await startBentProvider();
  bend(mock);
  const host = await hostAt(mock, oauth, { twin: { url: mock.url, auth: 'oauth', oauth: { ...oauth } } });
  const failure = await host.attempt();
  expect(failure).toMatchObject({ cause, remedies: [{ key }] });
  expect(host.view().auth.failure.remedies).toEqual(failure.remedies);

  await host.apply(failure.remedies[0]);
  expect(await host.attempt()).toBeNull();
  expect(await host.call()).toBe('the notes');
  mock.expireTokens();
  expect(await host.call(), 'after a refresh').toBe('the notes');
  expect(await host.attempt('twin'), 'another server at the same provider').toMatchObject({ cause });
  expect([loosenedKeys(host), loosenedKeys(host, 'twin')]).toEqual([loosens ? [key] : [], []]);
});

describe('an issuer', () => {
  it('that differs is shown beside the expected one, before anything is sent', async () => {
    const mock = await startBentProvider();
    mock.metadata = { issuer: 'https://sibling.invalid' };
    const { summary } = await (await hostAt(mock)).attempt();
    expect(summary.message).toContain(`https://sibling.invalid, but ${mock.site} was expected`);
    expect(mock.seen.register).toEqual([]);
  });

  it('that the entry names is the only one accepted', async () => {
    const host = await hostAt(await startBentProvider(), { issuer: 'https://sibling.invalid' });
    expect((await host.attempt()).cause).toBe('issuer-mismatch');
  });

  it.each(['https://a.invalid/${HOME}', "https://a.invalid/'; echo", 'https://a.invalid\nb: c'])(
    'such as %j is not offered for the config',
    async (issuer) => {
      const mock = await startBentProvider();
      mock.metadata = { issuer };
      expect(await (await hostAt(mock)).attempt()).toMatchObject({ cause: 'issuer-mismatch', remedies: [] });
    },
  );

  it('that was accepted at one address brings no client or token to another that takes its name', async () => {
    const [mock, impostor] = [await startBentProvider(), await startBentProvider()];
    mock.metadata = impostor.metadata = { issuer: 'https://sibling.invalid' };
    mock.registration = { client_id: 'first', client_secret: 'only-for-the-first' };
    const host = await hostAt(mock, { issuer: 'https://sibling.invalid' });
    await host.attempt();
    mock.about = { authorization_servers: [impostor.site] };
    mock.expireTokens();
    expect([await host.call(), impostor.seen.token]).toEqual(['the notes', []]);
    await host.attempt();
    await host.client.call('auth.signOut', { name: 'notes' });
    expect(JSON.stringify(impostor.seen)).not.toContain('first');
    expect([mock.seen.revoke.length, impostor.seen.revoke.length]).toEqual([1, 1]);
  });

  it('that changes gets no refresh token', async () => {
    const mock = await startBentProvider();
    const host = await hostAt(mock);
    await host.attempt();
    mock.metadata = { issuer: 'https://sibling.invalid' };
    mock.expireTokens();
    expect(await host.call()).toContain('calls itself');
    expect(mock.seen.token).toHaveLength(1);
  });

  it('that is promised but missing from the return can be waived, and a wrong one cannot', async () => {
    const mock = await startBentProvider();
    mock.metadata = { authorization_response_iss_parameter_supported: true };
    const host = await hostAt(mock);
    expect((await visit((await host.begin()).url)).status).toBe(400);
    const { signIn, failure } = host.view().auth;
    expect([signIn.step, failure.cause]).toEqual(['waiting', 'issuer-unnamed']);
    await host.client.call('auth.cancel', { name: 'notes' });
    await host.apply(failure.remedies[0]);

    const { url, outcome } = await host.begin();
    mock.returns = { iss: 'https://other.invalid' };
    expect((await visit(url)).status).toBe(400);
    mock.returns = {};
    await visit(url);
    expect(await outcome).toBeNull();
  });
});

it('no setting gets past a provider that has PKCE without S256', async () => {
  const mock = await startBentProvider();
  mock.metadata = { code_challenge_methods_supported: ['plain'] };
  const host = await hostAt(mock, { assume_pkce: true });
  expect(await host.attempt()).toMatchObject({ cause: 'pkce-unsupported', remedies: [] });
});

it('a server with no metadata is named as the resource, without its query', async () => {
  const mock = await startBentProvider();
  Object.assign(mock, { about: null, site: new URL(mock.url).origin });
  const host = await hostAt({ url: `${mock.url}?key=not-for-the-provider` });
  await host.attempt();
  mock.expireTokens();
  await host.call();
  const requests = [...mock.seen.authorize, ...mock.seen.token];
  expect(requests.map(({ resource }) => resource)).toEqual([mock.url, mock.url, mock.url]);
});

it('a sign-in that never returns offers the usual settings, and keeps what the entry leaves out', async () => {
  const host = await hostAt(await startBentProvider(), {
    client_id: 'desk',
    omit_params: ['prompt'],
    timeout: 0.05,
  });
  expect(await (await host.begin()).outcome).toMatchObject({
    cause: 'sign-in-timeout',
    remedies: [
      { key: 'oauth.redirect_host', value: 'localhost' },
      { key: 'oauth.omit_params', value: ['prompt', 'resource'] },
    ],
  });
});

it('a taken port is given up only by a client that can register another', async () => {
  const [mock, { port }] = [await startBentProvider(), await listen(() => {})];
  const remediesWith = async (oauth) =>
    (await (await hostAt(mock, { redirect_port: port, ...oauth })).attempt()).remedies;
  expect(await remediesWith({})).toMatchObject([{ key: 'oauth.redirect_port', value: 0 }]);
  expect(await remediesWith({ client_id: 'desk' })).toEqual([]);
});

it('a refresh that is refused in unusual words asks for a sign-in, is not repeated, and loses nothing', async () => {
  const mock = await startBentProvider();
  const host = await hostAt(mock);
  await host.attempt();
  await host.reaches('connected');
  mock.refuse.token = ({ resource }) =>
    resource && { error: 'invalid_request', error_description: 'Unknown resource parameter' };
  mock.expireTokens();
  for (let calls = 0; calls < 3; calls++) expect(await host.call()).toContain('invalid_request');
  await host.reaches('needs-auth');
  expect(mock.seen.token).toHaveLength(2);

  await host.apply(host.view().auth.failure.remedies[0]);
  await host.reaches('connected');
  expect([mock.seen.authorize.length, host.view().auth.failure]).toEqual([1, null]);
});
