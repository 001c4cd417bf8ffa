import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { TokenStoreKind } from '#shared/auth';
import type { Cancel } from '#core/base/clock';

// Tokens and registration are loose, because Hermes may keep fields of its own in them.
export const tokensSchema = z.looseObject({
  // Anything else could not travel in a header, and the error about that would quote it.
  access_token: z.string().regex(/^[\x20-\x7e]+$/),
  refresh_token: z.string().nullish(),
  scope: z.string().nullish(),
  expires_in: z.number().nullish(),
  /** Seconds since the epoch. */
  expires_at: z.number().nullish(),
});

export const clientSchema = z.looseObject({
  client_id: z.string(),
  client_secret: z.string().nullish(),
  client_secret_expires_at: z.number().nullish(),
  redirect_uris: z.array(z.string()).nullish(),
  grant_types: z.array(z.string()).nullish(),
  token_endpoint_auth_method: z.string().nullish(),
  scope: z.string().nullish(),
});

/** Which provider issued a grant. */
const originSchema = z.object({
  issuer: z.string().nullable(),
  /** Where its metadata was found. Without it, at the issuer. */
  address: z.string().optional(),
});

/** What Talaria knows about a grant, and Hermes's layout has no place for. */
export const notesSchema = z.object({
  ...originSchema.shape,
  resource: z.string().nullable(),
  askedScopes: z.array(z.string()),
  missingScopes: z.array(z.string()),
  refreshes: z.number(),
  refreshedAt: z.number().nullable(),
});

/** All that it takes to revoke a grant. */
export const revocableSchema = z.object({
  token: z.string(),
  kind: z.enum(['refresh_token', 'access_token']),
  client: clientSchema.nullable(),
  ...originSchema.shape,
});

export type GrantOrigin = z.infer<typeof originSchema>;
export type Revocable = z.infer<typeof revocableSchema>;
export type Tokens = z.infer<typeof tokensSchema>;
export type RegisteredClient = z.infer<typeof clientSchema>;

export interface StoredGrant {
  tokens: Tokens | null;
  client: RegisteredClient | null;
  notes: z.infer<typeof notesSchema>;
  /**
   * The grants that later sign-ins replaced, kept until sign-out. They are not revoked sooner, because
   * a provider may then end all of the user's grants to the client, the new one included. Google does.
   */
  replaced: Revocable[];
}

export const NO_GRANT: StoredGrant = {
  tokens: null,
  client: null,
  notes: {
    issuer: null,
    resource: null,
    askedScopes: [],
    missingScopes: [],
    refreshes: 0,
    refreshedAt: null,
  },
  replaced: [],
};

export const isEmpty = ({ tokens, client, replaced }: StoredGrant): boolean =>
  !tokens && !client && replaced.length === 0;

/** Every grant that may still be alive at a provider, the newest first. */
export function revocablesOf({ tokens, client, notes, replaced }: StoredGrant): Revocable[] {
  if (!tokens) return replaced;
  // Revoking the refresh token ends the grant, and with it the access token.
  const kind = tokens.refresh_token ? 'refresh_token' : 'access_token';
  const token = tokens[kind] ?? '';
  return [
    { token, kind, client, issuer: notes.issuer, address: notes.address },
    ...replaced.filter((other) => other.token !== token),
  ];
}

/** Keeps the grant of one server at one URL. Its methods reject with a `FailureError`. */
export interface TokenStore {
  kind: TokenStoreKind;
  read: () => Promise<StoredGrant>;
  /** An empty grant leaves nothing behind. */
  write: (grant: StoredGrant) => Promise<void>;
  /** Runs `work` while no other Talaria process changes this grant. */
  locked: <Result>(work: () => Promise<Result>) => Promise<Result>;
  watch?: (onChange: () => void) => Cancel;
}

/** Stands for a URL, which may itself hold a secret. */
export const fingerprint = (text: string): string =>
  createHash('sha256').update(text).digest('hex').slice(0, 32);

/** `undefined` for text that is no JSON. The parser's own error would quote the tokens. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const LONGEST_LEAD_SECONDS = 300;
const LEAD_SHARE_OF_LIFETIME = 1 / 4;

type Freshness = 'fresh' | 'due' | 'expired';

/** A token is due for a refresh in the last quarter of its life, or in its last five minutes if that is later. */
export function freshnessOf({ expires_at, expires_in }: Tokens, now: number): Freshness {
  if (expires_at == null) return 'fresh';
  const left = expires_at - now / 1000;
  if (left <= 0) return 'expired';
  const lead = Math.min(LONGEST_LEAD_SECONDS, (expires_in ?? Infinity) * LEAD_SHARE_OF_LIFETIME);
  return left <= lead ? 'due' : 'fresh';
}
