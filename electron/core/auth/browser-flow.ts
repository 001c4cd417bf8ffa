// The authorization code flow with PKCE: the browser brings a code back to a port on this machine.
import { randomBytes } from 'node:crypto';
import { OAuthError, startAuthorization } from '@modelcontextprotocol/client';
import { failure, FailureError } from '#shared/failure';
import { say, type Message } from '#shared/message';
import { onAbort } from '#core/base/signal';
import { isClientDocument } from '#core/config/oauth-settings';
import { failureIn } from '#core/connections/failures';
import { listenForRedirect, type Callback } from './callback';
import type { Flow, Trip } from './flow';
import { isTenantOf } from './known-providers';
import type { Landing } from './landing-page';
import { explain, type AuthProvider } from './provider';
import { requireSecure } from './provider-fetch';
import { redirectOf } from './redirect';
import { clientFor } from './registration';
import { applicable, omit, refusal, REMEDIES, tryLocalhost } from './remedies';
import type { RegisteredClient } from './stored-grant';

/** The ports that Hermes has its users list in a client metadata document. */
const DOCUMENT_PORTS = [27890, 27891, 27892, 27893, 27894];

/** A provider that ignores PKCE would let whoever sees the code use it, and only its metadata tells. */
function requirePkce({ facts: { issuer, metadata }, settings }: AuthProvider): void {
  const methods = metadata?.code_challenge_methods_supported;
  if (methods?.includes('S256') ?? settings.assume_pkce) return;
  if (methods) throw refusal(failure('pkce-unsupported', { issuer }));
  throw refusal(failure(metadata ? 'pkce-unannounced' : 'no-provider', { issuer }), REMEDIES.pkce);
}

/** The entry's metadata document, unless it sets something that the document would have to say itself. */
function documentOf({ facts, settings }: AuthProvider): string | null {
  const { client_metadata_url: url, cimd, client_id, client_secret, client_name, redirect_uri } = settings;
  const isOverruled =
    (client_id ?? client_secret ?? client_name ?? redirect_uri) !== null ||
    settings.redirect_port !== 0 ||
    (settings.token_endpoint_auth_method ?? 'none') !== 'none';
  const isTaken = facts.metadata?.client_id_metadata_document_supported === true;
  return url !== null && cimd && isTaken && !isOverruled && isClientDocument(url) ? url : null;
}

/** Listens until the sign-in ends, and returns the redirect URI. */
async function listen(
  { services, oauth, registered, signal }: Trip,
  hasDocument: boolean,
  onRedirect: (query: URLSearchParams) => Promise<Landing>,
): Promise<string> {
  const redirect = redirectOf(oauth);
  const registeredPort = Number(URL.parse(registered?.redirect_uris?.[0] ?? '')?.port ?? 0);
  const usual = hasDocument ? DOCUMENT_PORTS : [registeredPort, 0];
  const [first = 0, ...others] = redirect.port === 0 ? usual : [redirect.port];
  const on = (port: number): Promise<Callback> =>
    listenForRedirect(redirect, port, services.language(), onRedirect);
  const callback = await others
    .reduce((trying, port) => trying.catch(() => on(port)), on(first))
    .catch((error: unknown) => {
      const isFreeToMove = oauth.client_id === null && oauth.redirect_uri === null;
      throw refusal(failureIn(error), hasDocument ? REMEDIES.register : isFreeToMove && REMEDIES.anyPort);
    });
  onAbort(signal, () => void callback.close());
  return redirect.uriAt(callback.port);
}

async function pageFor(
  { provider, scopes }: Trip,
  { client_id }: RegisteredClient,
  request: { redirectUrl: string; state: string },
): Promise<{ url: URL; codeVerifier: string }> {
  const { facts, settings, resource } = provider;
  const { authorizationUrl: url, codeVerifier } = await startAuthorization(facts.address, {
    ...request,
    metadata: facts.metadata,
    clientInformation: { client_id },
    resource: resource ?? undefined,
    scope: scopes.join(' '),
  }).catch(explain);
  requireSecure(url);
  for (const name of settings.omit_params) url.searchParams.delete(name);
  for (const [name, value] of Object.entries(settings.authorize_params)) url.searchParams.set(name, value);
  return { url, codeVerifier };
}

/** RFC 9207: says why a redirect with this `iss`, or with none, cannot have come from the provider. */
function checkSender({ provider, oauth, onRefusal }: Trip, iss: string | null): Message | null {
  const { issuer, address, metadata } = provider.facts;
  if (iss !== null)
    return !metadata || iss === issuer || isTenantOf(address, iss)
      ? null
      : say('auth:refused.issuer', { issuer });
  const isPromised = metadata?.authorization_response_iss_parameter_supported === true;
  if (!isPromised || provider.settings.omit_params.includes('iss')) return null;
  onRefusal({ ...failure('issuer-unnamed', { issuer }), remedies: [omit(oauth, 'iss')] });
  return say('auth:refused.unnamed', { issuer });
}

/** The page waits for the tokens, so that it never says "signed in" too soon. */
async function landing({ server, outcome }: Trip, refused: Message | null): Promise<Landing> {
  if (refused) return { ok: false, title: say('auth:page.refused'), lines: [refused] };
  const cause = await outcome;
  return cause
    ? { ok: false, title: say('auth:page.failed', { server }), lines: [cause.summary, cause.nextStep] }
    : { ok: true, title: say('auth:page.signedIn', { server }), lines: [say('auth:page.close')] };
}

export async function startFlow(trip: Trip): Promise<Flow> {
  const { provider, oauth, signal } = trip;
  requirePkce(provider);
  const state = randomBytes(24).toString('base64url');
  let take: ((query: URLSearchParams) => void) | undefined;

  // Anyone can send a redirect, so one that is refused ends nothing.
  function accept(query: URLSearchParams): Message | null {
    if (!take || query.get('state') !== state) return say('auth:refused.state');
    const refused = checkSender(trip, query.get('iss'));
    if (refused) return refused;
    if (!query.get('code') && !query.get('error')) return say('auth:refused.empty');
    take(query);
    return null;
  }

  const document = documentOf(provider);
  const redirectUri = await listen(trip, document !== null, (query) => landing(trip, accept(query)));
  const client = await clientFor(trip, { grantType: 'authorization_code', redirectUri }, document);
  const { url, codeVerifier } = await pageFor(trip, client, { redirectUrl: redirectUri, state });
  trip.onSecrets([codeVerifier]);
  const skipConsent =
    url.searchParams.has('prompt') && !('prompt' in oauth.authorize_params) && omit(oauth, 'prompt');

  function codeIn(query: URLSearchParams): string {
    const [code, description] = [query.get('error'), query.get('error_description') ?? ''];
    if (!code) return query.get('code') ?? '';
    const cause = provider.failureOf(new OAuthError(code, description), client);
    const blamesPrompt =
      /^(consent|interaction)_required$/.test(code) || /\b(admin|prompt)/i.test(description);
    throw refusal(cause, ...(cause.remedies ?? []), blamesPrompt && skipConsent);
  }

  return {
    client,
    accept,
    seconds: Infinity,
    page: {
      url: url.href,
      code: null,
      offersCode: provider.facts.metadata?.device_authorization_endpoint !== undefined,
      remedies: applicable(
        oauth.client_id !== null && tryLocalhost(oauth),
        document !== null && REMEDIES.register,
        url.searchParams.has('resource') && omit(oauth, 'resource'),
        skipConsent,
      ),
    },
    async finish(onConsent) {
      const query = await new Promise<URLSearchParams>((resolve, reject) => {
        take = resolve;
        onAbort(signal, () => reject(new FailureError(failureIn(signal.reason))));
      });
      onConsent();
      const authorizationCode = codeIn(query);
      trip.onSecrets([authorizationCode]);
      return provider.exchange(client, { authorizationCode, codeVerifier, redirectUri });
    },
  };
}
