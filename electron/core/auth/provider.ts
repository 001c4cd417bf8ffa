// The SDK is heavy, so this module is only ever imported lazily.
// The SDK's own `auth()` is not used: it starts a browser sign-in when a refresh meets a network error.
import { Buffer } from 'node:buffer';
import {
  exchangeAuthorization,
  OAuthError,
  parseErrorResponse,
  refreshAuthorization,
  selectClientAuthMethod,
} from '@modelcontextprotocol/client';
import { z } from 'zod';
import type { SignInFlow } from '#shared/auth';
import type { OAuthSettings, RemoteEndpoint } from '#shared/config';
import { messageOf } from '#shared/errors';
import { failure, FailureError, type Failure } from '#shared/failure';
import { isObject } from '#shared/json';
import type { Clock } from '#core/base/clock';
import type { Fetch } from '#core/base/network';
import { excerpt } from '#core/connections/failures';
import { describeServer, findIssuer, type ProviderFacts, type ServerFacts } from './discovery';
import { settingsAt } from './known-providers';
import { probeForChallenge } from './probe';
import { providerFetch, type ProviderServices } from './provider-fetch';
import { applicable, omit, sendSecret } from './remedies';
import { parseJson, tokensSchema, type RegisteredClient, type Revocable, type Tokens } from './stored-grant';

/** The errors that say for certain what the provider no longer accepts. */
const DEAD = new Map<string, 'grant' | 'client'>([
  ['invalid_grant', 'grant'],
  // GitHub's word for the same.
  ['bad_refresh_token', 'grant'],
  ['invalid_client', 'client'],
  ['unauthorized_client', 'client'],
]);
/** The SDK also calls an answer that is no OAuth error `server_error`. */
const PASSING = ['server_error', 'temporarily_unavailable', 'too_many_requests', 'slow_down'];

const issuedSchema = tokensSchema.extend({ expires_in: z.coerce.number().optional() });

export type RefreshAnswer = { tokens: Tokens } | { refusal: Failure; dead: 'grant' | 'client' | undefined };

export function explain(error: unknown): never {
  if (error instanceof FailureError) throw error;
  let reason = messageOf(error);
  if (error instanceof z.ZodError) reason = z.prettifyError(error);
  // The parser quotes the text, which may hold a token.
  if (error instanceof SyntaxError) reason = 'The answer is not JSON';
  throw new FailureError(failure('provider-error', { reason: excerpt(reason) }));
}

const reasonIn = ({ code, message }: OAuthError): string =>
  excerpt(message && message !== code ? `${code}: ${message}` : code);

/** RFC 8707's name for a server. The query is left out, since it may hold a key. */
function resourceAt(address: string): string {
  const { origin, pathname } = new URL(address);
  return pathname === '/' ? origin : origin + pathname;
}

/** A server's authorization server. Its methods reject with a `FailureError`, except for `post`. */
export class AuthProvider {
  readonly facts: ProviderFacts;
  /** The entry's settings, and those that this provider is known to need. */
  readonly settings: OAuthSettings;
  /** Which server its tokens are asked for. */
  readonly resource: string | null;
  /** The scopes that the server asks for. */
  readonly scopes: string[];

  private constructor(
    private readonly clock: Clock,
    private readonly own: OAuthSettings,
    readonly fetch: Fetch,
    { provider, resource, scopes }: ServerFacts,
  ) {
    const { metadata } = (this.facts = provider);
    this.settings = metadata
      ? settingsAt([metadata.authorization_endpoint, metadata.token_endpoint], own)
      : own;
    this.resource = this.settings.omit_params.includes('resource') ? null : resource;
    this.scopes = scopes;
  }

  /** Asks the server who signs its users in. `challenge` is its `WWW-Authenticate` header, if it has sent one. */
  static async forSignIn(
    services: ProviderServices,
    endpoint: RemoteEndpoint,
    challenge: string | undefined,
    flow: SignInFlow,
    signal: AbortSignal,
  ): Promise<AuthProvider> {
    const fetch = providerFetch(services, endpoint, signal);
    const header = challenge ?? (await probeForChallenge(services, endpoint, signal));
    const server = await describeServer(fetch, endpoint, header, flow).catch(explain);
    const resource = server.resource ?? resourceAt(endpoint.url);
    return new AuthProvider(services.clock, endpoint.oauth, fetch, { ...server, resource });
  }

  /** A grant is renewed for the resource that it was issued for, or for none if it had none. */
  static async ofGrant(
    services: ProviderServices,
    endpoint: RemoteEndpoint,
    origin: AuthProvider['origin'],
    resource: string | null,
  ): Promise<AuthProvider> {
    const fetch = providerFetch(services, endpoint, undefined);
    const provider = await findIssuer(fetch, origin).catch(explain);
    return new AuthProvider(services.clock, endpoint.oauth, fetch, { provider, resource, scopes: [] });
  }

  /** For tokens that another program stored, with no note of where they came from. */
  static async ofUnknownGrant(
    services: ProviderServices,
    endpoint: RemoteEndpoint,
    challenge: string | undefined,
  ): Promise<AuthProvider> {
    const fetch = providerFetch(services, endpoint, undefined);
    const header = challenge ?? (await probeForChallenge(services, endpoint, undefined));
    const server = await describeServer(fetch, endpoint, header, endpoint.oauth.flow).catch(explain);
    return new AuthProvider(services.clock, endpoint.oauth, fetch, server);
  }

  get origin(): Pick<ProviderFacts, 'issuer' | 'address'> {
    return { issuer: this.facts.issuer, address: this.facts.address };
  }

  /** The caller has checked who sent the code. */
  exchange(
    client: RegisteredClient,
    proof: { authorizationCode: string; codeVerifier: string; redirectUri: string },
  ): Promise<Tokens> {
    const { address, issuer: iss } = this.facts;
    return this.stamp(exchangeAuthorization(address, { ...this.optionsFor(client), ...proof, iss })).catch(
      (error: unknown) => this.refused(error, client),
    );
  }

  /** A provider that sends no new refresh token leaves the old one in force. */
  async refresh(client: RegisteredClient, refreshToken: string): Promise<RefreshAnswer> {
    const options = { ...this.optionsFor(client), refreshToken };
    try {
      return { tokens: await this.stamp(refreshAuthorization(this.facts.address, options)) };
    } catch (error) {
      if (!(error instanceof OAuthError) || PASSING.includes(error.code)) return this.refused(error, client);
      const { remedies } = this.failureOf(error, client);
      const refusal = { ...failure('refresh-refused', { reason: reasonIn(error) }), remedies };
      return { refusal, dead: DEAD.get(error.code) };
    }
  }

  /** RFC 7009, which the SDK lacks. Returns `false` if the provider lacks it too. */
  async revoke(client: RegisteredClient, { token, kind }: Revocable): Promise<boolean> {
    const endpoint = this.facts.metadata?.revocation_endpoint;
    if (endpoint === undefined) return false;
    const form = { token, token_type_hint: kind, client_id: client.client_id };
    await this.post(endpoint, client, form).catch((error: unknown) => {
      // Google's answer for a token that has already ended.
      if (!(error instanceof OAuthError && error.code === 'invalid_token')) this.refused(error, client);
    });
    return true;
  }

  /** Sends a form as `client`. Rejects with an `OAuthError` if the provider refuses. */
  async post(url: string, client: RegisteredClient, form: Record<string, string>): Promise<unknown> {
    const [headers, body] = [new Headers({ accept: 'application/json' }), new URLSearchParams(form)];
    this.identify(client, headers, body);
    const response = await this.fetch(url, { method: 'POST', headers, body });
    const answer = parseJson(await response.clone().text());
    // GitHub and Slack refuse with the status 200.
    if (!response.ok || (isObject(answer) && 'error' in answer)) throw await parseErrorResponse(response);
    return answer;
  }

  /** `expires_in` means nothing after a restart, so the moment itself is kept. */
  async stamp(issuing: Promise<unknown>): Promise<Tokens> {
    const askedAt = this.clock.now() / 1000;
    const { id_token, ...tokens } = issuedSchema.parse(await issuing);
    // Some providers say 0 for a token that does not expire.
    const expires_in = tokens.expires_in || undefined;
    return { ...tokens, expires_in, expires_at: expires_in && askedAt + expires_in };
  }

  refused(error: unknown, client: RegisteredClient): never {
    if (error instanceof OAuthError) throw new FailureError(this.failureOf(error, client));
    return explain(error);
  }

  /** A provider's refusal, with the settings that could get past it. */
  failureOf(error: OAuthError, client: RegisteredClient): Failure {
    const { code, message } = error;
    // Few providers use the code that RFC 8707 has for this. A wrong guess is only an offer.
    const blamesResource = code === 'invalid_target' || /\bresource['"]? (request )?param/i.test(message);
    const { client_secret, method } = this.credentialsOf(client);
    const remedies = applicable(
      blamesResource && this.resource !== null && omit(this.own, 'resource'),
      code === 'invalid_client' &&
        client_secret !== undefined &&
        sendSecret(method === 'client_secret_post' ? 'client_secret_basic' : 'client_secret_post'),
    );
    const cause = code === 'access_denied' ? 'consent-denied' : 'provider-error';
    return { ...failure(cause, { reason: reasonIn(error) }), remedies };
  }

  private credentialsOf(client: RegisteredClient): { client_secret: string | undefined; method: string } {
    const { client_id, client_secret: configured, token_endpoint_auth_method: chosen } = this.settings;
    const client_secret = (client_id === client.client_id ? configured : null) ?? client.client_secret;
    if (!client_secret) return { client_secret: undefined, method: 'none' };
    const registered = {
      client_id: client.client_id,
      client_secret,
      redirect_uris: [],
      token_endpoint_auth_method: client.token_endpoint_auth_method ?? 'client_secret_post',
    };
    const offered = this.facts.metadata?.token_endpoint_auth_methods_supported ?? [];
    return { client_secret, method: chosen ?? selectClientAuthMethod(registered, offered) };
  }

  private identify(client: RegisteredClient, headers: Headers, form: URLSearchParams): void {
    const { client_secret = '', method } = this.credentialsOf(client);
    const { user_agent } = this.settings;
    if (user_agent !== null) headers.set('user-agent', user_agent.trim());
    if (method === 'client_secret_basic')
      headers.set(
        'authorization',
        `Basic ${Buffer.from(`${client.client_id}:${client_secret}`).toString('base64')}`,
      );
    else form.set('client_id', client.client_id);
    if (method === 'client_secret_post') form.set('client_secret', client_secret);
  }

  private optionsFor(
    client: RegisteredClient,
  ): Omit<Parameters<typeof refreshAuthorization>[1], 'refreshToken'> {
    return {
      metadata: this.facts.metadata,
      clientInformation: { client_id: client.client_id },
      addClientAuthentication: (headers, form) => this.identify(client, headers, form),
      resource: this.resource ?? undefined,
      fetchFn: this.fetch,
    };
  }
}
