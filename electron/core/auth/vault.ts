import pLimit from 'p-limit';
import type { Failure } from '#shared/failure';
import { failureIn, hasCause } from '#core/connections/failures';
import { NO_GRANT, type StoredGrant, type TokenStore } from './stored-grant';

export interface VaultEvents {
  onChange: () => void;
  /** The store holds other tokens than this process last saw there. */
  onOutsideChange: (before: StoredGrant, after: StoredGrant) => void;
  onSecrets: (values: (string | null | undefined)[]) => void;
}

/** A store's grant, held in memory. Reads and changes take turns, so an older reading never replaces a newer one. */
export class Vault {
  /** `undefined` until the store has been read. */
  held: StoredGrant | undefined;
  failure: Failure | null = null;
  /** The store refused what is held. A rotated refresh token exists nowhere else, so it is written again later. */
  isUnsaved = false;
  private readonly inTurn = pLimit(1);
  private reading: Promise<StoredGrant> | undefined;

  constructor(
    readonly store: TokenStore,
    private readonly events: VaultEvents,
  ) {}

  /** Resolves when the changes that have begun are over. */
  get settled(): Promise<unknown> {
    return this.inTurn(() => undefined);
  }

  reread(): Promise<StoredGrant> {
    return (this.reading ??= this.inTurn(() =>
      this.isUnsaved ? this.store.locked(() => this.read()) : this.read(),
    ).finally(() => (this.reading = undefined)));
  }

  /** Runs `work` as the grant's only owner among Talaria's processes. It may call `read` and `write`. */
  exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.inTurn(() => this.store.locked(work));
  }

  async read(): Promise<StoredGrant> {
    const before = this.held;
    if (before && this.isUnsaved) return this.writeOrHold(before);
    const grant = await this.watched(this.store.read());
    this.hold(grant);
    if (before && before.tokens?.access_token !== grant.tokens?.access_token)
      this.events.onOutsideChange(before, grant);
    return grant;
  }

  async write(grant: StoredGrant): Promise<void> {
    await this.watched(this.store.write(grant));
    this.isUnsaved = false;
    this.hold(grant);
  }

  async writeOrHold(grant: StoredGrant): Promise<StoredGrant> {
    await this.write(grant).catch(() => {
      this.isUnsaved = true;
      this.hold(grant);
    });
    return grant;
  }

  private hold(grant: StoredGrant): void {
    const { tokens, client, replaced } = (this.held = grant);
    this.events.onSecrets([
      tokens?.access_token,
      tokens?.refresh_token,
      client?.client_secret,
      ...replaced.map(({ token }) => token),
    ]);
    this.events.onChange();
  }

  private async watched<Result>(work: Promise<Result>): Promise<Result> {
    try {
      const result = await work;
      this.failure = null;
      return result;
    } catch (error) {
      this.failure = failureIn(error);
      this.events.onChange();
      throw error;
    }
  }
}

/** For signing in and out, which both replace what cannot be read. */
export function unlessDamaged(error: unknown): StoredGrant {
  if (hasCause(error, 'tokens-damaged')) return NO_GRANT;
  throw error;
}
