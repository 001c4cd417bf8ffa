import type { AuthEvent, AuthView, GrantView, Revocation, SignInFlow } from '#shared/auth';
import type { RemoteEndpoint } from '#shared/config';
import type { Failure } from '#shared/failure';
import type { Cancel } from '#core/base/clock';
import { Grant } from './grant';
import { splitScopes } from './scopes';
import type { SignInServices } from './flow';
import { SignIn } from './sign-in';
import { NO_GRANT, type StoredGrant, type TokenStore } from './stored-grant';
import { Vault } from './vault';

/** Replaced tokens stay secret for a while: a server may still quote them in an error. */
const REMEMBERED_SECRETS = 16;

export interface AccountEvents {
  onChange: () => void;
  /** The user signed in or out, here or in another process. */
  onAccessChange: () => void;
  onEvent: (event: AuthEvent, failure: Failure | null) => void;
  onSecrets: (values: string[]) => void;
}

function viewOfGrant({ tokens, notes }: StoredGrant): GrantView | null {
  if (!tokens) return null;
  return {
    issuer: notes.issuer,
    // A provider may leave the scope out when it granted what was asked.
    scopes: tokens.scope == null ? notes.askedScopes : splitScopes(tokens.scope),
    expiresAt: tokens.expires_at == null ? null : Math.round(tokens.expires_at * 1000),
    renewable: Boolean(tokens.refresh_token),
    refreshes: notes.refreshes,
    refreshedAt: notes.refreshedAt,
  };
}

/** One server at one URL in one store: its grant, and the sign-in that may be pending. */
export class Account {
  readonly grant: Grant;
  pending: SignIn | undefined;
  private readonly vault: Vault;
  private signInFailure: Failure | null = null;
  private secrets: string[] = [];
  private unwatch: Cancel | undefined;

  constructor(
    private readonly services: SignInServices,
    server: string,
    store: TokenStore,
    private readonly events: AccountEvents,
  ) {
    this.vault = new Vault(store, {
      onChange: events.onChange,
      onSecrets: (values) => this.remember(values),
      onOutsideChange: (before, after) => {
        if (!before.tokens || !after.tokens) events.onAccessChange();
        this.grant.refreshFailure = this.signInFailure = null;
        this.record(after.tokens ? 'picked-up' : 'signed-out');
      },
    });
    this.grant = new Grant(services, server, this.vault, (event, cause) => this.record(event, cause));
  }

  get view(): Omit<AuthView, 'canMoveFromHermes'> {
    const { held = NO_GRANT, store, failure } = this.vault;
    return {
      store: store.kind,
      grant: viewOfGrant(held),
      replaced: held.replaced.length,
      signIn: this.pending?.view ?? null,
      missingScopes: held.tokens ? held.notes.missingScopes : [],
      failure:
        failure ?? (this.pending ? this.pending.refusal : (this.signInFailure ?? this.grant.refreshFailure)),
    };
  }

  /** Reads the store, and follows what other processes write to it, until `close`. */
  watch(): void {
    this.vault.reread().catch(() => undefined);
    this.unwatch = this.vault.store.watch?.(() => {
      const wasUnread = this.vault.failure !== null && !this.vault.held;
      this.vault.reread().then(
        () => wasUnread && this.events.onAccessChange(),
        () => undefined,
      );
    });
  }

  /** Starts a sign-in, unless one is pending. */
  signIn(endpoint: RemoteEndpoint, flow: SignInFlow): SignIn {
    if (this.pending) return this.pending;
    this.signInFailure = null;
    this.pending = new SignIn(this.services, this.grant, endpoint, flow, {
      onChange: this.events.onChange,
      onSecrets: (values) => this.remember(values),
      onEnd: (cause) => {
        this.pending = undefined;
        this.signInFailure = cause?.cause === 'sign-in-cancelled' ? null : cause;
        this.record(cause ? 'sign-in-failed' : 'signed-in', cause ?? undefined);
        if (cause) return;
        this.grant.refreshFailure = null;
        this.events.onAccessChange();
      },
    });
    this.record('sign-in-started');
    return this.pending;
  }

  async cancel(): Promise<void> {
    this.pending?.cancel();
    await this.pending?.outcome;
  }

  async signOut(endpoint: RemoteEndpoint): Promise<Revocation> {
    await this.cancel();
    this.signInFailure = null;
    const revocation = await this.grant.signOut(endpoint);
    if (revocation !== 'not-signed-in') this.events.onAccessChange();
    return revocation;
  }

  /** The grant leaves `source` only once it is safe here. */
  async moveFrom(source: TokenStore): Promise<void> {
    await source.locked(async () => {
      const grant = await source.read();
      await this.grant.adopt(grant);
      await source.write(NO_GRANT);
    });
    this.record('moved');
    this.events.onAccessChange();
  }

  /** Lets a running refresh store its tokens first. */
  async close(): Promise<void> {
    this.unwatch?.();
    await this.cancel();
    await this.vault.settled;
    if (this.vault.isUnsaved) await this.vault.reread().catch(() => undefined);
  }

  private record(event: AuthEvent, cause?: Failure): void {
    this.events.onEvent(event, cause ?? null);
    this.events.onChange();
  }

  private remember(values: (string | null | undefined)[]): void {
    const newest = values.flatMap((value) => value || []);
    this.secrets = [...new Set([...newest, ...this.secrets])].slice(0, REMEMBERED_SECRETS);
    this.events.onSecrets(this.secrets);
  }
}
