import type { AuthEvent, Revocation } from '#shared/auth';
import type { RemoteEndpoint } from '#shared/config';
import { failure, FailureError, type Failure } from '#shared/failure';
import { failureIn, hasCause } from '#core/connections/failures';
import { within } from '#core/base/waiting';
import {
  freshnessOf,
  NO_GRANT,
  revocablesOf,
  type RegisteredClient,
  type GrantOrigin,
  type Revocable,
  type StoredGrant,
} from './stored-grant';
import type { AuthProvider } from './provider';
import type { ProviderServices } from './provider-fetch';
import { covers, unite } from './scopes';
import { unlessDamaged, type Vault } from './vault';

/** How long a call waits for an early refresh before it goes ahead with the token that is still good. */
const PATIENCE_MS = 2000;
/** The pause between tries at work that can wait: an early or a refused refresh, or a write that the store refused. */
const HOLD_OFF_MS = 15_000;

/** One server's tokens: hands them out, keeps them fresh, and gives them up. */
export class Grant {
  /** The server's latest `WWW-Authenticate` header. */
  challenge: string | undefined;
  /** The access token of this process's latest refresh. */
  lastRefreshed: string | undefined;
  refreshFailure: Failure | null = null;
  private renewing: Promise<string> | undefined;
  private holdOffUntil = -Infinity;
  /** The refresh that the provider last refused, which is not sent again at once. */
  private refused: { request: string; error: FailureError; until: number } | undefined;

  constructor(
    private readonly services: ProviderServices,
    readonly server: string,
    readonly vault: Vault,
    private readonly record: (event: AuthEvent, failure?: Failure) => void,
  ) {}

  async token(endpoint: RemoteEndpoint): Promise<string | undefined> {
    const { clock } = this.services;
    const { tokens } = this.vault.held ?? (await this.vault.reread());
    if (this.vault.isUnsaved && this.mayTryNow()) this.vault.reread().catch(() => undefined);
    // With nothing to renew it by, the server is the judge of whether a token has expired.
    if (!tokens?.refresh_token) return tokens?.access_token;
    const freshness = freshnessOf(tokens, clock.now());
    if (freshness === 'expired') return this.renew(endpoint, tokens.access_token);
    if (freshness === 'fresh' || !(this.renewing ?? this.mayTryNow())) return tokens.access_token;
    const early = this.renew(endpoint, tokens.access_token).catch((error: unknown) => {
      if (hasCause(error, 'sign-in-needed') && !this.vault.held?.tokens) throw error;
      return undefined;
    });
    return (await within(clock, PATIENCE_MS, early)) ?? tokens.access_token;
  }

  /** Gets a token in place of `stale`. However many ask at once, the provider is asked once. */
  async renew(endpoint: RemoteEndpoint, stale: string | undefined): Promise<string> {
    if (this.renewing) {
      const token = await this.renewing;
      return token === stale && token !== this.lastRefreshed ? this.renew(endpoint, stale) : token;
    }
    const known = this.replacementIn(this.vault.held, stale);
    if (known) return known;
    return (this.renewing = this.replace(endpoint, stale).finally(() => (this.renewing = undefined)));
  }

  /** Notes scopes for the next sign-in. Returns `false` if the last one asked for them and did not get them. */
  async lacks(scopes: string[], cause: Failure): Promise<boolean> {
    const { notes } = this.vault.held ?? NO_GRANT;
    if (covers(notes.askedScopes, scopes)) return false;
    if (covers(notes.missingScopes, scopes)) return true;
    await this.vault.exclusively(async () => {
      const grant = await this.vault.read();
      if (covers(grant.notes.missingScopes, scopes)) return;
      const missingScopes = unite(grant.notes.missingScopes, scopes);
      await this.vault.write({ ...grant, notes: { ...grant.notes, missingScopes } });
      this.record('scope-needed', cause);
    });
    return true;
  }

  /** Stores a new grant, and keeps the one before it for `signOut`. */
  adopt(next: StoredGrant): Promise<void> {
    return this.vault.exclusively(async () => {
      const before = await this.vault.read().catch(unlessDamaged);
      await this.vault.write({ ...next, replaced: [...next.replaced, ...revocablesOf(before)] });
    });
  }

  async signOut(endpoint: RemoteEndpoint): Promise<Revocation> {
    const grant = await this.vault.exclusively(async () => {
      const last = await this.vault.read().catch(unlessDamaged);
      await this.vault.write(NO_GRANT);
      return last;
    });
    this.refreshFailure = null;
    const grants = revocablesOf(grant);
    if (grants.length === 0) return 'not-signed-in';
    const answers = await Promise.allSettled(grants.map((each) => this.revoke(each, endpoint)));
    const refusal = answers.find((answer) => answer.status === 'rejected');
    this.record('signed-out', refusal && failureIn(refusal.reason));
    if (refusal) return 'failed';
    return answers.every((answer) => 'value' in answer && answer.value) ? 'revoked' : 'not-offered';
  }

  private async revoke(grant: Revocable, endpoint: RemoteEndpoint): Promise<boolean> {
    const client = clientOf(grant, endpoint);
    return client !== null && (await this.providerOf(grant, null, endpoint)).revoke(client, grant);
  }

  private mayTryNow(): boolean {
    const now = this.services.clock.elapsed();
    if (now < this.holdOffUntil) return false;
    this.holdOffUntil = now + HOLD_OFF_MS;
    return true;
  }

  private replacementIn(grant: StoredGrant | undefined, stale: string | undefined): string | undefined {
    const tokens = grant?.tokens;
    if (!tokens || tokens.access_token === stale) return undefined;
    const isSpent = tokens.refresh_token && freshnessOf(tokens, this.services.clock.now()) === 'expired';
    return isSpent ? undefined : tokens.access_token;
  }

  private async replace(endpoint: RemoteEndpoint, stale: string | undefined): Promise<string> {
    // A server that was never signed in to takes no lock, and so leaves nothing beside the config.
    if (!this.vault.held?.tokens && !(await this.vault.reread()).tokens) throw this.signInNeeded();
    return this.vault.exclusively(async () => {
      const grant = await this.vault.read();
      return this.replacementIn(grant, stale) ?? this.refresh(grant, endpoint);
    });
  }

  private async refresh(grant: StoredGrant, endpoint: RemoteEndpoint): Promise<string> {
    const { tokens, notes } = grant;
    const client = clientOf(grant, endpoint);
    if (!tokens) throw this.signInNeeded();
    if (!tokens.refresh_token || !client) return this.giveUp({ ...grant, tokens: null });
    const { clock } = this.services;
    const request = JSON.stringify([tokens.refresh_token, endpoint.oauth]);
    if (this.refused?.request === request && clock.elapsed() < this.refused.until) throw this.refused.error;
    const failed = (error: unknown): never => {
      this.noteFailure(failureIn(error));
      throw error;
    };
    const provider = await this.providerOf(notes, notes.resource, endpoint).catch(failed);
    const answer = await provider.refresh(client, tokens.refresh_token).catch(failed);

    if ('refusal' in answer) {
      // Hermes takes no lock, so it may just have spent this refresh token and stored the next.
      const latest = this.replacementIn(await this.vault.read(), tokens.access_token);
      if (latest ?? answer.dead) this.refreshFailure = null;
      if (latest) return latest;
      if (answer.dead)
        return this.giveUp({
          ...grant,
          tokens: null,
          client: answer.dead === 'client' ? null : grant.client,
        });
      // Many providers have words of their own for a dead grant. The request may be at fault too, so the tokens stay.
      this.noteFailure(answer.refusal);
      const error = new FailureError({ ...this.signInNeeded().failure, summary: answer.refusal.summary });
      this.refused = { request, error, until: clock.elapsed() + HOLD_OFF_MS };
      throw error;
    }
    this.refreshFailure = null;
    const { origin, resource } = provider;
    const refreshedAt = clock.now();
    await this.vault.writeOrHold({
      ...grant,
      tokens: { ...tokens, ...answer.tokens },
      notes: { ...notes, ...origin, resource, refreshedAt, refreshes: notes.refreshes + 1 },
    });
    this.holdOffUntil = -Infinity;
    this.record('refreshed');
    return (this.lastRefreshed = answer.tokens.access_token);
  }

  private async giveUp(rest: StoredGrant): Promise<never> {
    const error = this.signInNeeded();
    await this.vault.write(rest);
    this.record('rejected', error.failure);
    throw error;
  }

  private signInNeeded(): FailureError {
    return new FailureError(failure('sign-in-needed', { server: this.server }));
  }

  private noteFailure(cause: Failure): void {
    const isNews = this.refreshFailure?.cause !== cause.cause;
    this.refreshFailure = cause;
    if (isNews) this.record('refresh-failed', cause);
  }

  /** The provider of a stored grant. Only for tokens that another program stored is the server asked who that is. */
  private async providerOf(
    { issuer, address }: GrantOrigin,
    resource: string | null,
    endpoint: RemoteEndpoint,
  ): Promise<AuthProvider> {
    // Loaded late, because it brings the SDK's OAuth client.
    const { AuthProvider } = await import('./provider');
    return issuer === null
      ? AuthProvider.ofUnknownGrant(this.services, endpoint, this.challenge)
      : AuthProvider.ofGrant(this.services, endpoint, { issuer, address: address ?? issuer }, resource);
  }
}

function clientOf(
  { client }: Pick<StoredGrant, 'client'>,
  { oauth }: RemoteEndpoint,
): RegisteredClient | null {
  return client ?? (oauth.client_id === null ? null : { client_id: oauth.client_id });
}
