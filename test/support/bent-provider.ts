import { createHash, randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { createMachine } from './cli';
import { listen } from './oauth-provider';
import { openHost } from './signing-in';

const RESULTS = {
  initialize: {
    protocolVersion: '2025-11-25',
    capabilities: { tools: {} },
    serverInfo: { name: 'notes', version: '1' },
  },
  'tools/list': { tools: [{ name: 'read', inputSchema: { type: 'object' } }] },
  'tools/call': { content: [{ type: 'text', text: 'the notes' }] },
};

/** `route` gets what was sent, and answers `[status, body, headers]`. */
const serve = (route) =>
  listen(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://mock');
    const body = await text(request);
    const isForm = request.headers['content-type']?.includes('urlencoded');
    const sent = isForm
      ? Object.fromEntries(new URLSearchParams(body))
      : body
        ? JSON.parse(body)
        : Object.fromEntries(searchParams);
    const [status, answer = '', headers] = route(pathname, sent, request.headers);
    response
      .writeHead(status, { 'content-type': 'application/json', ...headers })
      .end(answer && JSON.stringify(answer));
  });

/**
 * A protected server and a provider that checks PKCE, and that a test bends as real ones are bent.
 * `metadata` and `about` change the two documents, or remove one with `null`. `refuse[step]` may answer an OAuth error.
 */
export async function startBentProvider() {
  const live = new Set();
  const seen = { register: [], authorize: [], token: [], device: [], revoke: [] };
  const issue = () => {
    const access_token = randomUUID();
    live.add(access_token);
    const refresh_token = mock.givesRefreshToken() ? randomUUID() : undefined;
    return [200, { access_token, token_type: 'Bearer', expires_in: 3600, refresh_token }];
  };
  const steps = {
    register: (client) => [201, { ...client, client_id: 'registered', ...mock.registration }],
    authorize: ({ redirect_uri, state }, refusal) => {
      const query = new URLSearchParams({ ...(refusal ?? { code: 'the-code' }), state, ...mock.returns });
      return [302, '', { location: `${redirect_uri}?${query}` }];
    },
    token: ({ code, code_verifier = '' }) =>
      !code ||
      createHash('sha256').update(code_verifier).digest('base64url') === seen.authorize.at(-1).code_challenge
        ? issue()
        : [400, { error: 'invalid_grant' }],
    device: () => [
      200,
      {
        device_code: 'the-device-code',
        user_code: 'WDJB-MJHT',
        verification_uri: `${mock.site}/enter`,
        expires_in: 900,
        ...mock.codes,
      },
    ],
    revoke: () => [200],
  };

  function provide(path, sent, headers) {
    const step = path.split('/').at(-1);
    if (step in steps) {
      seen[step].push({ ...sent, headers });
      const { status = 400, ...error } = mock.refuse[step]?.(sent, headers) || {};
      if (step === 'authorize') return steps.authorize(sent, error.error && error);
      return error.error ? [status, error] : steps[step](sent);
    }
    if (!path.includes('oauth-authorization-server') || mock.metadata === null) return [404];
    return [
      200,
      {
        issuer: mock.site,
        authorization_endpoint: `${mock.site}/authorize`,
        token_endpoint: `${mock.site}/token`,
        registration_endpoint: `${mock.site}/register`,
        revocation_endpoint: `${mock.site}/revoke`,
        response_types_supported: ['code'],
        code_challenge_methods_supported: ['S256'],
        ...mock.metadata,
      },
    ];
  }

  const provider = await serve(provide);
  const server = await serve((path, sent, headers) => {
    if (path.includes('oauth-protected-resource'))
      return mock.about === null
        ? [404]
        : [200, { resource: mock.url, authorization_servers: [mock.site], ...mock.about }];
    // With no metadata of its own, a server is its own provider.
    if (path !== '/mcp') return provide(path, sent, headers);
    if (!live.has(headers.authorization?.replace('Bearer ', '')))
      return [401, '', { 'www-authenticate': 'Bearer' }];
    if (sent.id === undefined) return [sent.method ? 202 : 405];
    const result = RESULTS[sent.method];
    return [
      200,
      {
        jsonrpc: '2.0',
        id: sent.id,
        ...(result ? { result } : { error: { code: -32601, message: 'Unknown' } }),
      },
    ];
  });

  const mock = {
    url: `${server.origin}/mcp`,
    origin: provider.origin,
    /** What the provider calls its own site. */
    site: provider.origin,
    metadata: {},
    about: {},
    registration: {},
    codes: {},
    /** More parameters for the browser's return. */
    returns: {},
    refuse: {},
    givesRefreshToken: () => true,
    seen,
    expireTokens: () => live.clear(),
  };
  return mock;
}

/** Plays the browser, to which `localhost` is this machine. */
export async function visit(url) {
  const { headers } = await fetch(url, { redirect: 'manual' });
  return fetch(headers.get('location').replace('//localhost', '//127.0.0.1'));
}

/** A host whose server `notes` is at `mock`. `attempt` answers why a sign-in failed, or `null`. */
export async function hostAt(mock, oauth = {}, others = {}) {
  const machine = createMachine(
    { notes: { url: mock.url, auth: 'oauth', oauth }, ...others },
    { TALARIA_TOKEN_STORE: 'file' },
  );
  const host = await openHost(machine);
  async function attempt(name = 'notes') {
    const { url, outcome, failure } = await host.begin(name);
    if (failure !== undefined) return failure;
    await visit(url);
    return outcome;
  }
  const apply = ({ key, value }) =>
    host.client.call('config.edit', {
      operations: [{ op: 'set', server: 'notes', path: key.split('.'), value }],
    });
  return { ...host, machine, attempt, apply };
}
