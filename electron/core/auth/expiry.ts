import type { Tokens } from './stored-grant';

const LONGEST_LEAD_SECONDS = 300;
const LEAD_SHARE_OF_LIFETIME = 1 / 4;

export type Freshness = 'fresh' | 'due' | 'expired';

/** A token is due for a refresh in the last quarter of its life, or in its last five minutes if that is later. */
export function freshnessOf({ expires_at, expires_in }: Tokens, now: number): Freshness {
  if (expires_at == null) return 'fresh';
  const left = expires_at - now / 1000;
  if (left <= 0) return 'expired';
  const lead = Math.min(LONGEST_LEAD_SECONDS, (expires_in ?? Infinity) * LEAD_SHARE_OF_LIFETIME);
  return left <= lead ? 'due' : 'fresh';
}
