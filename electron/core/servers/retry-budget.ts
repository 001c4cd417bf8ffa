import type { Cause } from '#shared/failure';

const RETRIES = { first: 3, lost: 5 };
const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 60_000;

/** A connection that lasted this long was not part of a crash loop. */
const HEALTHY_AFTER_MS = 30_000;

/** The causes that put a server in `needs-auth`. */
export const MENDED_BY_SIGNING_IN = new Set<Cause>([
  'unauthorized',
  'sign-in-needed',
  'more-scope-needed',
  'token-refused',
  'tokens-damaged',
]);

const MENDED_ONLY_BY_THE_USER = new Set<Cause>([
  'unset-variable',
  'command-not-found',
  'cannot-launch',
  'folder-not-found',
  'package-not-found',
  'install-failed',
  'install-timeout',
  'malware',
  'risky-command',
  'untrusted-code',
  'sandbox-unsupported',
  'sandbox-tool-missing',
  'sandbox-restricted',
  'sandbox-failed',
  'sandbox-path',
  'tls-file',
  'redirected',
  'foreign-endpoint',
  ...MENDED_BY_SIGNING_IN,
  'keychain-unavailable',
  'unknown-token-store',
  'too-many-tools',
  'too-many-pages',
  'list-too-large',
]);

export function isWorthRetrying(cause: Cause): boolean {
  return !MENDED_ONLY_BY_THE_USER.has(cause);
}

export interface PlannedRetry {
  number: number;
  of: number;
  waitMs: number;
}

/** Counts retries: one budget until a server first connects, and another for each loss after that. */
export class RetryBudget {
  private phase: keyof typeof RETRIES = 'first';
  private used = { first: 0, lost: 0 };

  get hasConnected(): boolean {
    return this.phase === 'lost';
  }

  connectionEnded(lastedMs: number): void {
    this.phase = 'lost';
    if (lastedMs >= HEALTHY_AFTER_MS) this.used.lost = 0;
  }

  /** The next retry, or `null` when the budget is spent. */
  take(after: Cause): PlannedRetry | null {
    const of = RETRIES[this.phase];
    // The user's own work does this, as often as they run `git config`. It is no fault of the server's.
    if (after === 'sandbox-outdated') return { number: 1, of, waitMs: FIRST_WAIT_MS };
    if (this.used[this.phase] >= of) return null;
    const number = ++this.used[this.phase];
    return { number, of, waitMs: Math.min(FIRST_WAIT_MS * 2 ** (number - 1), LONGEST_WAIT_MS) };
  }
}
