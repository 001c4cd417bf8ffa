import { CLIENT_AUTH_METHODS } from '#shared/config-keys';
import { failure } from '#shared/failure';
import { excerpt } from '#core/connections/failures';
import type { Trip } from './flow';
import { refusal, REMEDIES, tryLocalhost } from './remedies';
import { covers, splitScopes } from './scopes';
import { clientSchema, parseJson, type RegisteredClient } from './stored-grant';

/** What a client is needed for. */
export interface ClientPurpose {
  grantType: string;
  /** `null` in a flow in which no browser returns. */
  redirectUri: string | null;
}

/** Some providers register no client without one, whatever its flow. */
const UNUSED_REDIRECT = 'http://127.0.0.1/callback';

/** A registration remembers its flow, its redirect URI and its scopes, and its secret may expire. */
export function stillServes(
  client: RegisteredClient,
  { grantType, redirectUri }: ClientPurpose,
  scopes: string[],
  now: number,
): boolean {
  const { client_id, grant_types, redirect_uris, scope, client_secret_expires_at: expiry } = client;
  return (
    // Such an id is the address of a metadata document, which counts only while the entry names it.
    !client_id.startsWith('https://') &&
    (grant_types ?? ['authorization_code']).includes(grantType) &&
    (redirectUri === null || (redirect_uris?.includes(redirectUri) ?? false)) &&
    (!scope || covers(splitScopes(scope), scopes)) &&
    (!expiry || expiry * 1000 > now)
  );
}

/** RFC 7591. The SDK has deprecated its function for this, but most providers offer no other way in. */
async function register(
  { provider, scopes }: Trip,
  { grantType, redirectUri }: ClientPurpose,
): Promise<RegisteredClient> {
  const { settings, facts } = provider;
  const { issuer, address, metadata } = facts;
  const cause = (...evidence: string[]): ReturnType<typeof failure> =>
    failure('no-registration', { issuer }, evidence);
  if (metadata && !metadata.registration_endpoint) throw refusal(cause());
  const offered: readonly string[] = metadata?.token_endpoint_auth_methods_supported ?? CLIENT_AUTH_METHODS;
  const clientMetadata = {
    client_name: settings.client_name ?? 'Talaria',
    application_type: settings.application_type,
    redirect_uris: [redirectUri ?? UNUSED_REDIRECT],
    response_types: redirectUri === null ? [] : ['code'],
    scope: scopes.join(' ') || undefined,
    grant_types: [grantType, 'refresh_token'],
    token_endpoint_auth_method:
      settings.token_endpoint_auth_method ??
      CLIENT_AUTH_METHODS.find((method) => offered.includes(method)) ??
      'none',
  };
  const response = await provider.fetch(metadata?.registration_endpoint ?? new URL('/register', address), {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json' },
    body: JSON.stringify(clientMetadata),
  });
  const text = await response.text();
  if (!response.ok) {
    // Some firewalls answer 403 to any request that holds 127.0.0.1.
    const blamesRedirect = redirectUri !== null && (response.status === 403 || text.includes('redirect_uri'));
    throw refusal(
      cause(excerpt(`HTTP ${response.status}: ${text}`)),
      blamesRedirect && tryLocalhost(settings),
      blamesRedirect &&
        redirectUri.startsWith('https:') &&
        settings.application_type !== 'web' &&
        REMEDIES.web,
    );
  }
  const { data } = clientSchema.safeParse(parseJson(text));
  if (!data) throw refusal(cause('The answer is not a registration'));
  // It would let its holder change the registration, which Talaria never does.
  const { registration_access_token, ...client } = data;
  return { ...client, grant_types: client.grant_types ?? clientMetadata.grant_types };
}

/** The client that `named` or the entry names, else the earlier registration, else a new one. */
export async function clientFor(
  trip: Trip,
  use: ClientPurpose,
  named: string | null = null,
): Promise<RegisteredClient> {
  const { provider, registered, scopes, services } = trip;
  const { client_id, token_endpoint_auth_method: method } = provider.settings;
  const id = client_id ?? named;
  if (id !== null) return { client_id: id, redirect_uris: [use.redirectUri ?? UNUSED_REDIRECT] };
  const isOfOtherMethod = method !== null && method !== registered?.token_endpoint_auth_method;
  if (registered && !isOfOtherMethod && stillServes(registered, use, scopes, services.clock.now()))
    return registered;
  return register(trip, use);
}
