import type { OAuthSettings } from '#shared/config';
import type { StoredGrant } from './stored-grant';

const OFFLINE = 'offline_access';

export const splitScopes = (scope: string | null | undefined): string[] => scope?.match(/\S+/g) ?? [];

export const unite = (...lists: string[][]): string[] => [...new Set(lists.flat())];

export const covers = (held: string[], wanted: string[]): boolean =>
  wanted.every((scope) => held.includes(scope));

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
