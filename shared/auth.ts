import type { ConfigKey, SIGN_IN_FLOWS } from './config-keys';
import type { Failure, Remedy } from './failure';
import type { Message } from './message';

export const TOKEN_STORES = ['keychain', 'file'] as const;
export type TokenStoreKind = (typeof TOKEN_STORES)[number];

export type SignInFlow = (typeof SIGN_IN_FLOWS)[number];

/** What may be shown of the tokens that Talaria holds for a server. */
export interface GrantView {
  /** `null` for tokens that another program stored, until their first refresh. */
  issuer: string | null;
  scopes: string[];
  expiresAt: number | null;
  renewable: boolean;
  refreshes: number;
  refreshedAt: number | null;
}

/** The page on which the user signs in, and until when Talaria waits for them. */
export interface Invitation {
  url: string;
  deadline: number;
  /** What the user enters or confirms there, in the device flow. */
  code: string | null;
  /** The provider would take a code too, in place of the browser's return. */
  offersCode: boolean;
  /** A provider may refuse on its own page, where Talaria cannot see it. These get past the usual reasons. */
  remedies: Remedy[];
}

/** A setting with which one server is checked less than others. */
export interface LoosenedCheck {
  key: ConfigKey;
  effect: Message;
}

export type SignInView = { step: 'preparing' } | ({ step: 'waiting' } & Invitation) | { step: 'finishing' };

/** The sign-in of a server with `auth: oauth`. It never holds a token. */
export interface AuthView {
  store: TokenStoreKind;
  /** `null` while signed out, and until the store has been read. */
  grant: GrantView | null;
  /** How many grants later sign-ins replaced. Signing out revokes them too. */
  replaced: number;
  signIn: SignInView | null;
  /** Scopes that the server asked for, which take another sign-in. */
  missingScopes: string[];
  /** Hermes has tokens for this server that it no longer uses. */
  canMoveFromHermes: boolean;
  /** Why the latest sign-in, refresh or use of the store failed. */
  failure: Failure | null;
}

export type AuthEvent =
  | 'sign-in-started'
  | 'signed-in'
  | 'sign-in-failed'
  | 'refreshed'
  | 'refresh-failed'
  | 'picked-up'
  | 'rejected'
  | 'scope-needed'
  | 'moved'
  | 'signed-out';

/** What became of the tokens at the provider: of several grants, the worst. Talaria's own copy is gone in every case. */
export type Revocation = 'revoked' | 'not-offered' | 'not-asked' | 'failed' | 'not-signed-in';
