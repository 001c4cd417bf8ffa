import type { OAuthSettings } from '#shared/config';
import { covers, splitScopes, unite } from './scopes';
import type { Client, StoredGrant } from './stored-grant';

const OFFLINE = 'offline_access';

/** The entry's scopes, else the server's; and all that an earlier grant had or lacked, so that a step up loses none. */
export function scopesToAsk(
  oauth: OAuthSettings,
  { notes, tokens }: StoredGrant,
  ofServer: string[],
  ofProvider: string[] = [],
): string[] {
  const earlier = notes.missingScopes.length > 0 || oauth.scope === null;
  const scopes = unite(
    oauth.scope === null ? ofServer : splitScopes(oauth.scope),
    earlier ? unite(notes.askedScopes, splitScopes(tokens?.scope), notes.missingScopes) : [],
  );
  // Asked for alone, it would replace the provider's default scopes.
  return scopes.length > 0 && ofProvider.includes(OFFLINE) ? unite(scopes, [OFFLINE]) : scopes;
}

/** The port of a registration's redirect URI, or 0 for any. */
export function portOf(client: Client | null): number {
  return Number(URL.parse(client?.redirect_uris?.[0] ?? '')?.port ?? 0);
}

/** A registration remembers its redirect URI and its scopes, and its secret may expire. */
export function stillServes(client: Client, redirectUri: string, scopes: string[], now: number): boolean {
  const { redirect_uris, scope, client_secret_expires_at: expiry } = client;
  return (
    (redirect_uris?.includes(redirectUri) ?? false) &&
    (!scope || covers(splitScopes(scope), scopes)) &&
    (!expiry || expiry * 1000 > now)
  );
}
