// The one module that uses the SDK's OAuth functions. It is heavy, so it is only ever imported lazily.
// The SDK's own `auth()` is not used: it starts a browser sign-in when a refresh meets a network error.
import { Buffer } from 'node:buffer';
import {
  checkResourceAllowed,
  discoverAuthorizationServerMetadata,
  discoverOAuthProtectedResourceMetadata,
  exchangeAuthorization,
  extractWWWAuthenticateParams,
  OAuthError,
  refreshAuthorization,
  selectClientAuthMethod,
  startAuthorization,
  validateAuthorizationResponseIssuer,
  type AuthorizationServerMetadata,
  type OAuthClientInformationMixed,
  type OAuthTokens,
} from '@modelcontextprotocol/client';
import { z } from 'zod';
import type { RemoteEndpoint } from '#shared/config';
import { messageOf } from '#shared/errors';
import { failure, FailureError } from '#shared/failure';
import type { Clock } from '#core/base/clock';
import { excerpt } from '#core/connections/failures';
import type { Fetch } from '#core/base/network';
import { probeForChallenge } from './probe';
import { providerFetch, requireSecure, type ProviderServices } from './provider-fetch';
import { splitScopes } from './scopes';
import {
  clientSchema,
  parseJson,
  tokensSchema,
  type Client,
  type Revocable,
  type Tokens,
} from './stored-grant';

const AUTH_METHODS = ['none', 'client_secret_post', 'client_secret_basic'];
const REJECTIONS = new Map<string, Rejection>([
  ['invalid_grant', 'grant'],
  // GitHub's word for the same.
  ['bad_refresh_token', 'grant'],
  ['invalid_client', 'client'],
  ['unauthorized_client', 'client'],
]);

/** What the provider no longer accepts. */
export type Rejection = 'grant' | 'client';

interface Facts {
  issuer: string;
  /** `undefined` for an early server, whose endpoints have fixed paths. */
  metadata: AuthorizationServerMetadata | undefined;
  revocationEndpoint: string | undefined;
  resource: string | null;
  /** The scopes that the server asks for. */
  scopes: string[];
}

export function readChallenge(header: string): ReturnType<typeof extractWWWAuthenticateParams> {
  return extractWWWAuthenticateParams(new Response(null, { headers: { 'www-authenticate': header } }));
}

function explain(error: unknown): never {
  if (error instanceof FailureError) throw error;
  let reason = messageOf(error);
  if (error instanceof OAuthError) reason = `${error.code}: ${reason}`;
  if (error instanceof z.ZodError) reason = z.prettifyError(error);
  // The parser quotes the text, which may hold a token.
  if (error instanceof SyntaxError) reason = 'The answer is not JSON';
  throw new FailureError(failure('provider-error', { reason: excerpt(reason) }));
}

async function describeIssuer(fetch: Fetch, issuer: string): Promise<Omit<Facts, 'resource' | 'scopes'>> {
  // The SDK drops `revocation_endpoint` from an OpenID document, so it is read from the document itself.
  let document: Response | undefined;
  const fetchFn: Fetch = async (url, init) => (document = await fetch(url, init)).clone();
  const metadata = await discoverAuthorizationServerMetadata(issuer, { fetchFn });
  const extra = z.object({ revocation_endpoint: z.url() }).safeParse(metadata && (await document?.json()));
  return {
    issuer: metadata?.issuer ?? issuer,
    metadata,
    revocationEndpoint: extra.data?.revocation_endpoint,
  };
}

async function describeServer(fetch: Fetch, address: string, header: string): Promise<Facts> {
  const url = new URL(address);
  url.username = url.password = url.hash = '';
  const { resourceMetadataUrl, scope } = readChallenge(header);
  const described = await discoverOAuthProtectedResourceMetadata(url, { resourceMetadataUrl }, fetch).catch(
    (error: unknown) => {
      // An early server has no such document, and is its own authorization server.
      if (error instanceof FailureError) throw error;
    },
  );
  const resource = described?.resource ?? null;
  if (resource !== null && !checkResourceAllowed({ requestedResource: url, configuredResource: resource }))
    throw new FailureError(failure('resource-mismatch', { resource: excerpt(resource) }));
  return {
    ...(await describeIssuer(fetch, described?.authorization_servers?.[0] ?? `${url.origin}/`)),
    resource,
    scopes: scope === undefined ? (described?.scopes_supported ?? []) : splitScopes(scope),
  };
}

/** A server's authorization server. Its methods reject with a `FailureError`. */
export class Provider {
  private constructor(
    private readonly clock: Clock,
    private readonly endpoint: RemoteEndpoint,
    private readonly fetch: Fetch,
    readonly facts: Facts,
  ) {}

  /** Asks the server who signs its users in. `challenge` is its `WWW-Authenticate` header, if it has sent one. */
  static async discover(
    services: ProviderServices,
    endpoint: RemoteEndpoint,
    challenge: string | undefined,
    signal?: AbortSignal,
  ): Promise<Provider> {
    const fetch = providerFetch(services, endpoint, signal);
    const header = challenge ?? (await probeForChallenge(services, endpoint, signal));
    const facts = await describeServer(fetch, endpoint.url, header).catch(explain);
    return new Provider(services.clock, endpoint, fetch, facts);
  }

  /** The provider that issued a grant. The server has no say, so it cannot have the tokens sent elsewhere. */
  static async at(
    services: ProviderServices,
    endpoint: RemoteEndpoint,
    issuer: string,
    resource: string | null,
  ): Promise<Provider> {
    const fetch = providerFetch(services, endpoint, undefined);
    const facts = await describeIssuer(fetch, issuer).catch(explain);
    return new Provider(services.clock, endpoint, fetch, { ...facts, resource, scopes: [] });
  }

  /** RFC 7591. The SDK has deprecated its function for this, but most providers offer no other way in. */
  async register(redirectUri: string, scopes: string[]): Promise<Client> {
    const { issuer, metadata } = this.facts;
    const refusal = (evidence: string[]): FailureError =>
      new FailureError(failure('no-registration', { issuer }, evidence));
    if (metadata && !metadata.registration_endpoint) throw refusal([]);
    const offered = metadata?.token_endpoint_auth_methods_supported ?? AUTH_METHODS;
    const clientMetadata = {
      client_name: this.endpoint.oauth.client_name ?? 'Talaria',
      application_type: 'native',
      redirect_uris: [redirectUri],
      response_types: ['code'],
      scope: scopes.join(' ') || undefined,
      grant_types: ['authorization_code', 'refresh_token'],
      token_endpoint_auth_method: AUTH_METHODS.find((method) => offered.includes(method)) ?? 'none',
    };
    const response = await this.fetch(metadata?.registration_endpoint ?? new URL('/register', issuer), {
      method: 'POST',
      headers: { 'content-type': 'application/json', accept: 'application/json' },
      body: JSON.stringify(clientMetadata),
    });
    const text = await response.text();
    if (!response.ok) throw refusal([excerpt(`HTTP ${response.status}: ${text}`)]);
    const { data } = clientSchema.safeParse(parseJson(text));
    if (!data) throw refusal(['The answer is not a registration']);
    // It would let its holder change the registration, which Talaria never does.
    const { registration_access_token, ...client } = data;
    return client;
  }

  async invite(
    client: Client,
    redirectUrl: string,
    scopes: string[],
    state: string,
  ): Promise<{ url: string; verifier: string }> {
    const options = { ...this.optionsFor(client), redirectUrl, state, scope: scopes.join(' ') };
    const started = await startAuthorization(this.facts.issuer, options).catch(explain);
    requireSecure(started.authorizationUrl);
    return { url: started.authorizationUrl.href, verifier: started.codeVerifier };
  }

  /** Whether a redirect with this `iss` parameter, or with none, can have come from this provider. */
  isSenderOf(iss: string | undefined): boolean {
    const { metadata } = this.facts;
    const issParameterSupported = metadata?.authorization_response_iss_parameter_supported === true;
    try {
      validateAuthorizationResponseIssuer({ iss, expectedIssuer: metadata?.issuer, issParameterSupported });
      return true;
    } catch {
      return false;
    }
  }

  exchange(
    client: Client,
    proof: { authorizationCode: string; codeVerifier: string; redirectUri: string; iss?: string },
  ): Promise<Tokens> {
    return this.stamp(
      exchangeAuthorization(this.facts.issuer, { ...this.optionsFor(client), ...proof }),
    ).catch(explain);
  }

  /** A provider that sends no new refresh token leaves the old one in force. */
  refresh(client: Client, refreshToken: string): Promise<Tokens | Rejection> {
    return this.stamp(
      refreshAuthorization(this.facts.issuer, { ...this.optionsFor(client), refreshToken }),
    ).catch(
      (error: unknown) => (error instanceof OAuthError && REJECTIONS.get(error.code)) || explain(error),
    );
  }

  /** RFC 7009, which the SDK lacks. Answers `false` if the provider lacks it too. */
  async revoke(client: Client, { token, kind }: Revocable): Promise<boolean> {
    const { revocationEndpoint, metadata } = this.facts;
    if (revocationEndpoint === undefined) return false;
    const information = this.optionsFor(client).clientInformation;
    const { client_id, client_secret = '' } = information;
    const method = selectClientAuthMethod(information, metadata?.token_endpoint_auth_methods_supported ?? []);
    const headers = new Headers();
    if (method === 'client_secret_basic')
      headers.set(
        'authorization',
        `Basic ${Buffer.from(`${client_id}:${client_secret}`).toString('base64')}`,
      );
    const body = new URLSearchParams({ token, token_type_hint: kind, client_id });
    if (method === 'client_secret_post') body.set('client_secret', client_secret);
    const response = await this.fetch(revocationEndpoint, { method: 'POST', headers, body });
    return response.ok || explain(`HTTP ${response.status} from the revocation endpoint`);
  }

  private optionsFor(client: Client): {
    metadata: AuthorizationServerMetadata | undefined;
    clientInformation: OAuthClientInformationMixed;
    resource: string | undefined;
    fetchFn: Fetch;
  } {
    const { oauth } = this.endpoint;
    const secret =
      (oauth.client_id === client.client_id ? oauth.client_secret : null) ?? client.client_secret;
    const clientInformation = {
      client_id: client.client_id,
      client_secret: secret ?? undefined,
      redirect_uris: client.redirect_uris ?? [],
      token_endpoint_auth_method:
        client.token_endpoint_auth_method ?? (secret ? 'client_secret_post' : 'none'),
    };
    const { metadata, resource } = this.facts;
    return { metadata, clientInformation, resource: resource ?? undefined, fetchFn: this.fetch };
  }

  /** `expires_in` means nothing after a restart, so the moment itself is kept. */
  private async stamp(issuing: Promise<OAuthTokens>): Promise<Tokens> {
    const askedAt = this.clock.now() / 1000;
    const { id_token, ...tokens } = await issuing;
    // Some providers say 0 for a token that does not expire.
    const expires_in = tokens.expires_in || undefined;
    return tokensSchema.parse({ ...tokens, expires_in, expires_at: expires_in && askedAt + expires_in });
  }
}
