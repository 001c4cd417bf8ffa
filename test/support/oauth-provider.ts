import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import Provider from 'oidc-provider';
import { createMemoryAdapter } from 'oidc-provider/lib/adapters/memory_adapter.js';
import { onTestFinished } from 'vitest';

const SCOPES = ['notes:read', 'notes:write'];
const DAY = 86_400;
const signingKey = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });

/** Listens on a free loopback port until the test ends. `down` and `up` close and reopen that port. */
export async function listen(handle, { port: wantedPort = 0, tls } = {}) {
  const server = tls ? createSecureServer(tls, handle) : createServer(handle);
  const up = (port) => once(server.listen(port, '127.0.0.1'), 'listening');
  const down = () => {
    server.close();
    server.closeAllConnections();
  };
  await up(wantedPort);
  onTestFinished(down);
  const { port } = server.address();
  return { origin: `${tls ? 'https' : 'http'}://127.0.0.1:${port}`, port, down, up: () => up(port) };
}

/** Plays the browser: follows redirects, keeping cookies, and answers the one that leads back to the app. */
export async function authorize(url: string) {
  const { origin } = new URL(url);
  const cookies = new Map();
  let next = new URL(url);
  while (next.origin === origin) {
    const headers = { cookie: [...cookies.values()].join('; ') };
    const response = await fetch(next, { redirect: 'manual', headers });
    for (const cookie of response.headers.getSetCookie())
      cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
    const body = await response.text();
    if (!response.headers.has('location')) throw new Error(`HTTP ${response.status} from ${next}: ${body}`);
    next = new URL(response.headers.get('location'), next);
  }
  return next;
}

/** A whole visit: signs in, and lands on Talaria's page. */
export const browse = async (url: string) => fetch(await authorize(url));

/**
 * A real authorization server. Refresh tokens rotate, and using one twice revokes the whole grant.
 * Its user consents at once, unless `denies` is set. `intercept` is a Koa middleware that runs first.
 */
export async function startProvider({
  tokenSeconds = 3600,
  registration = true,
  clients = [],
  rotate = true,
  device = false,
  tls,
} = {}) {
  const site = await listen(
    (request, response) =>
      request.url.startsWith('/interaction/')
        ? consent(request, response)
        : oidc.callback()(request, response),
    { tls },
  );
  const oidc = new Provider(site.origin, {
    adapter: createMemoryAdapter(),
    clients,
    scopes: ['openid', 'offline_access', ...SCOPES],
    jwks: { keys: [signingKey] },
    cookies: { keys: ['only for tests'] },
    rotateRefreshToken: rotate,
    findAccount: (_context, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    renderError: (context, error) => void (context.body = error),
    clientBasedCORS: () => false,
    ttl: {
      AccessToken: () => provider.tokenSeconds,
      RefreshToken: DAY,
      Grant: DAY,
      Session: DAY,
      Interaction: DAY,
      DeviceCode: DAY,
    },
    features: {
      devInteractions: { enabled: false },
      deviceFlow: { enabled: device },
      registration: { enabled: registration },
      revocation: {
        enabled: true,
        allowedPolicy: (_context, client, token) => token.clientId === client.clientId,
      },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: (_context, audience) => ({ audience, scope: SCOPES.join(' ') }),
      },
    },
  });

  async function consent(request, response) {
    const { params } = await oidc.interactionDetails(request, response);
    if (provider.denies)
      return oidc.interactionFinished(request, response, {
        error: 'access_denied',
        error_description: provider.denies,
      });
    const grant = new oidc.Grant({ accountId: 'user', clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    grant.addResourceScope(params.resource, params.scope);
    const result = { login: { accountId: 'user' }, consent: { grantId: await grant.save() } };
    return oidc.interactionFinished(request, response, result);
  }

  /** As when the user enters a code of the device flow and consents. */
  async function approve(userCode) {
    const code = await oidc.DeviceCode.findByUserCode(userCode.replace(/\W/g, ''));
    const { scope, resource } = code.params;
    const grant = new oidc.Grant({ accountId: 'user', clientId: code.clientId });
    grant.addOIDCScope(scope);
    grant.addResourceScope(resource, scope);
    await Object.assign(code, { accountId: 'user', grantId: await grant.save(), scope, resource }).save();
  }

  const destroyAll = (model, field) =>
    Promise.all(provider.issued.map(async (tokens) => (await model.find(tokens[field]))?.destroy()));

  const provider = {
    issuer: site.origin,
    down: site.down,
    up: site.up,
    tokenSeconds,
    denies: '',
    approve,
    intercept: (_context, next) => next(),
    /** Every answer of the token endpoint that held tokens, and every request to it. */
    issued: [],
    tokenRequests: [],
    registrations: [],
    refreshes: () => provider.tokenRequests.filter(({ grant_type }) => grant_type === 'refresh_token').length,
    /** All that must never be seen outside the token store. */
    secrets: () =>
      [
        ...provider.issued.flatMap(({ access_token, refresh_token }) => [access_token, refresh_token]),
        ...provider.tokenRequests.flatMap(({ code, code_verifier }) => [code, code_verifier]),
      ].filter(Boolean),
    check: (token) => oidc.AccessToken.find(token),
    isGrantAlive: async (nth = -1) =>
      (await oidc.RefreshToken.find(provider.issued.at(nth).refresh_token))?.isValid ?? false,
    /** Ends the access tokens without telling their holder. */
    expireTokens: () => destroyAll(oidc.AccessToken, 'access_token'),
    revokeGrants: () =>
      Promise.all([provider.expireTokens(), destroyAll(oidc.RefreshToken, 'refresh_token')]),
  };

  oidc.use((context, next) => provider.intercept(context, next));
  oidc.use(async (context, next) => {
    await next();
    if (context.oidc?.route === 'registration') provider.registrations.push(context.body);
    // Left unsaid, the pause between two tries would be five seconds.
    if (context.oidc?.route === 'device_authorization') context.body.interval = 1;
    if (context.oidc?.route !== 'token') return;
    provider.tokenRequests.push({ ...context.oidc.body, authorization: context.get('authorization') });
    if (context.status === 200) provider.issued.push({ ...context.body });
  });
  return provider;
}
