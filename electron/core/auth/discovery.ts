// Finds out who signs a server's users in. Like `provider.ts`, it loads the SDK, so it is only ever imported lazily.
import {
  checkResourceAllowed,
  discoverAuthorizationServerMetadata,
  discoverOAuthProtectedResourceMetadata,
  extractWWWAuthenticateParams,
  type AuthorizationServerMetadata,
} from '@modelcontextprotocol/client';
import { z } from 'zod';
import type { SignInFlow } from '#shared/auth';
import type { RemoteEndpoint } from '#shared/config';
import { failure, FailureError } from '#shared/failure';
import { say } from '#shared/message';
import type { Fetch } from '#core/base/network';
import { excerpt } from '#core/connections/failures';
import { isTenantOf } from './known-providers';
import { acceptIssuer, refusal, REMEDIES } from './remedies';
import { splitScopes } from './scopes';

const MOST_OTHER_PROVIDERS = 4;

/** The SDK drops these from an OpenID document, so they are read from the document itself. */
const extrasSchema = z.object({
  revocation_endpoint: z.url().optional().catch(undefined),
  device_authorization_endpoint: z.url().optional().catch(undefined),
});

export interface ProviderFacts {
  /** What the provider calls itself. */
  issuer: string;
  /** Where it was found. */
  address: string;
  /** `undefined` for an early server, whose endpoints have fixed paths. */
  metadata: (AuthorizationServerMetadata & z.infer<typeof extrasSchema>) | undefined;
}

export interface ServerFacts {
  provider: ProviderFacts;
  /** What the server's metadata calls it, if that covers its URL. */
  resource: string | null;
  /** The scopes that the server asks for. */
  scopes: string[];
}

export function readChallenge(header: string): ReturnType<typeof extractWWWAuthenticateParams> {
  return extractWWWAuthenticateParams(new Response(null, { headers: { 'www-authenticate': header } }));
}

/** Providers and servers often disagree about a final slash. */
const isSameAddress = (one: string, other: string): boolean =>
  one.replace(/\/$/, '') === other.replace(/\/$/, '');

async function describeProvider(fetch: Fetch, address: string): Promise<ProviderFacts> {
  let document: Response | undefined;
  const fetchFn: Fetch = async (url, init) => (document = await fetch(url, init)).clone();
  // Both callers check the issuer, each against what it expects.
  const known = await discoverAuthorizationServerMetadata(address, { fetchFn, skipIssuerValidation: true });
  const metadata = known && { ...known, ...extrasSchema.parse(await document?.json()) };
  return { issuer: metadata?.issuer ?? address, address, metadata };
}

/** The provider that issued a grant. The server has no say, so it cannot have the tokens sent elsewhere. */
export async function findIssuer(
  fetch: Fetch,
  { issuer, address }: Pick<ProviderFacts, 'issuer' | 'address'>,
): Promise<ProviderFacts> {
  const facts = await describeProvider(fetch, address);
  if (!facts.metadata) return { ...facts, issuer };
  if (isSameAddress(facts.issuer, issuer)) return facts;
  throw new FailureError({
    ...failure('issuer-mismatch', { named: excerpt(facts.issuer), expected: issuer }),
    nextStep: say('failures:issuer-mismatch.changed'),
  });
}

/** RFC 8414: a provider that takes another's name could be handed that one's codes. */
function requireIssuer({ issuer, address }: ProviderFacts, accepted: string | null): void {
  const expected = accepted ?? address;
  if (isSameAddress(issuer, expected) || (accepted === null && isTenantOf(address, issuer))) return;
  const cause = failure('issuer-mismatch', { named: excerpt(issuer), expected: excerpt(expected) });
  throw refusal(cause, acceptIssuer(issuer));
}

/** The first of a server's providers, or for a sign-in with a code the first that offers one. */
async function chooseProvider(
  fetch: Fetch,
  [first, ...others]: [string, ...string[]],
  flow: SignInFlow,
): Promise<ProviderFacts> {
  const usual = await describeProvider(fetch, first);
  if (flow === 'browser' || usual.metadata?.device_authorization_endpoint) return usual;
  for (const address of others.slice(0, MOST_OTHER_PROVIDERS)) {
    const other = await describeProvider(fetch, address);
    if (other.metadata?.device_authorization_endpoint) return other;
  }
  return usual;
}

/** `challenge` is the server's `WWW-Authenticate` header. */
export async function describeServer(
  fetch: Fetch,
  { url: written, oauth }: RemoteEndpoint,
  challenge: string,
  flow: SignInFlow,
): Promise<ServerFacts> {
  const url = new URL(written);
  url.username = url.password = url.hash = '';
  const { resourceMetadataUrl, scope } = readChallenge(challenge);
  const described = await discoverOAuthProtectedResourceMetadata(url, { resourceMetadataUrl }, fetch).catch(
    (error: unknown) => {
      // An early server has no such document, and is its own authorization server.
      if (error instanceof FailureError) throw error;
    },
  );
  const named = described?.resource ?? null;
  const isOwn = named === null || checkResourceAllowed({ requestedResource: url, configuredResource: named });
  if (!isOwn && !oauth.trust_prm_resource)
    throw refusal(failure('resource-mismatch', { resource: excerpt(named) }), REMEDIES.otherResource);

  const listed = described?.authorization_servers ?? [];
  const [first = `${url.origin}/`, ...others] = listed;
  const accepted = listed.find((address) => isSameAddress(address, oauth.issuer ?? ''));
  const provider = await chooseProvider(fetch, accepted ? [accepted] : [first, ...others], flow);
  requireIssuer(provider, oauth.issuer);
  return {
    provider,
    resource: isOwn ? named : null,
    scopes: scope === undefined ? (described?.scopes_supported ?? []) : splitScopes(scope),
  };
}
