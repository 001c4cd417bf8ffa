import { randomBytes } from 'node:crypto';
import type { Invitation, SignInView } from '#shared/auth';
import type { RemoteEndpoint } from '#shared/config';
import { failure, FailureError, type Failure } from '#shared/failure';
import { say, type Message } from '#shared/message';
import type { Settings } from '#shared/settings';
import { scrubFailure } from '#core/activity/scrub-event';
import { excerpt, failureIn } from '#core/connections/failures';
import type { Scrubber } from '#core/secrets/scrubber';
import { onAbort } from '#core/base/signal';
import type { Callback } from './callback';
import type { Grant } from './grant';
import type { Landing } from './landing-page';
import type { Provider } from './provider';
import type { ProviderServices } from './provider-fetch';
import { portOf, scopesToAsk, stillServes } from './sign-in-plan';
import { NO_GRANT, type Client, type StoredGrant } from './stored-grant';
import { unlessDamaged } from './vault';

const WAIT_SECONDS = 300;

export interface SignInServices extends ProviderServices {
  scrubber: Scrubber;
  language: () => Settings['language'];
}

export interface SignInEvents {
  onChange: () => void;
  onSecrets: (values: string[]) => void;
  onEnd: (failure: Failure | null) => void;
}

/** One sign-in through the browser, from discovery to stored tokens. */
export class SignIn {
  view: SignInView = { step: 'preparing' };
  /** `null` if it ended before there was a page to open. */
  readonly invitation: Promise<Invitation | null>;
  /** `null` once the tokens are stored. */
  readonly outcome: Promise<Failure | null>;

  private readonly state = randomBytes(24).toString('base64url');
  private readonly ending = new AbortController();
  private callback: Callback | undefined;
  private awaited: { provider: Provider; take: (query: URLSearchParams) => void } | undefined;

  constructor(
    private readonly services: SignInServices,
    private readonly grant: Grant,
    private readonly endpoint: RemoteEndpoint,
    private readonly events: SignInEvents,
  ) {
    let announce: (invitation: Invitation | null) => void;
    this.invitation = new Promise((resolve) => (announce = resolve));
    this.outcome = this.run((invitation) => announce(invitation))
      .then(
        () => null,
        (error: unknown) => scrubFailure(services.scrubber, failureIn(this.ending.signal.reason ?? error)),
      )
      .then((cause) => {
        announce(null);
        void this.callback?.close();
        events.onEnd(cause);
        return cause;
      });
  }

  cancel(): void {
    this.end(failure('sign-in-cancelled'));
  }

  /** Takes the query of a redirect, or says why not. Anyone can send one, so a refusal changes nothing. */
  accept(query: URLSearchParams): Message | null {
    if (!this.awaited || query.get('state') !== this.state) return say('auth:refused.state');
    const { provider, take } = this.awaited;
    if (!provider.isSenderOf(query.get('iss') ?? undefined))
      return say('auth:refused.issuer', { issuer: provider.facts.issuer });
    if (!query.get('code') && !query.get('error')) return say('auth:refused.empty');
    take(query);
    return null;
  }

  private end(cause: Failure): void {
    // The user has consented by then, and tokens that were issued must not get lost.
    if (this.view.step !== 'finishing') this.ending.abort(new FailureError(cause));
  }

  private async run(announce: (invitation: Invitation) => void): Promise<void> {
    const { services, grant, endpoint, events } = this;
    // Read first, so that a store that cannot be used is known before the user signs in.
    const stored = await grant.vault.reread().catch(unlessDamaged);
    const { Provider } = await import('./provider');
    const provider = await Provider.discover(services, endpoint, grant.challenge, this.ending.signal);
    const { issuer, resource, metadata } = provider.facts;
    // Nothing that one provider gave is shown to another.
    const earlier = (stored.notes.issuer ?? issuer) === issuer ? stored : NO_GRANT;
    const scopes = scopesToAsk(endpoint.oauth, earlier, provider.facts.scopes, metadata?.scopes_supported);
    const { redirectUri } = (this.callback = await this.listen(earlier.client));
    const client = await this.clientFor(provider, earlier, redirectUri, scopes);
    const { url, verifier } = await provider.invite(client, redirectUri, scopes, this.state);
    events.onSecrets([verifier, client.client_secret ?? '']);
    try {
      const query = await this.awaitRedirect(provider, url, announce);
      const authorizationCode = codeIn(query);
      events.onSecrets([authorizationCode]);
      const iss = query.get('iss') ?? undefined;
      const proof = { authorizationCode, codeVerifier: verifier, redirectUri, iss };
      const tokens = await provider.exchange(client, proof);
      const notes = { ...NO_GRANT.notes, issuer, resource, askedScopes: scopes };
      await grant.adopt({ ...NO_GRANT, tokens, client, notes });
    } catch (error) {
      if (client === stored.client && !stored.tokens) await this.forgetRegistration();
      throw error;
    }
  }

  private async listen(client: Client | null): Promise<Callback> {
    const { listenForRedirect } = await import('./callback');
    const on = (port: number): Promise<Callback> =>
      listenForRedirect(port, this.services.language(), (query) => this.land(query));
    const { redirect_port } = this.endpoint.oauth;
    return redirect_port === 0 ? on(portOf(client)).catch(() => on(0)) : on(redirect_port);
  }

  private async clientFor(
    provider: Provider,
    { client }: StoredGrant,
    redirectUri: string,
    scopes: string[],
  ): Promise<Client> {
    const { client_id } = this.endpoint.oauth;
    if (client_id !== null) return { client_id, redirect_uris: [redirectUri] };
    if (client && stillServes(client, redirectUri, scopes, this.services.clock.now())) return client;
    return provider.register(redirectUri, scopes);
  }

  /** A provider that has forgotten a client says so only in the browser, so the next try registers anew. */
  private async forgetRegistration(): Promise<void> {
    const { vault } = this.grant;
    await vault
      .exclusively(async () => {
        const { tokens, replaced } = await vault.read();
        if (!tokens) await vault.write({ ...NO_GRANT, replaced });
      })
      .catch(() => undefined);
  }

  private async awaitRedirect(
    provider: Provider,
    url: string,
    announce: (invitation: Invitation) => void,
  ): Promise<URLSearchParams> {
    const { clock } = this.services;
    const { signal } = this.ending;
    signal.throwIfAborted();
    const invitation = { url, deadline: clock.now() + WAIT_SECONDS * 1000 };
    const cancelTimeout = clock.after(WAIT_SECONDS * 1000, () =>
      this.end(failure('sign-in-timeout', { seconds: WAIT_SECONDS })),
    );
    const query = await new Promise<URLSearchParams>((take, reject) => {
      this.awaited = { provider, take };
      onAbort(signal, () => reject(new FailureError(failureIn(signal.reason))));
      this.show({ step: 'waiting', ...invitation });
      announce(invitation);
    }).finally(cancelTimeout);
    this.show({ step: 'finishing' });
    return query;
  }

  private show(view: SignInView): void {
    this.view = view;
    this.events.onChange();
  }

  /** The page waits for the tokens, so that it never says "signed in" too soon. */
  private async land(query: URLSearchParams): Promise<Landing> {
    const { server } = this.grant;
    const refusal = this.accept(query);
    if (refusal) return { ok: false, title: say('auth:page.refused'), lines: [refusal] };
    const cause = await this.outcome;
    return cause
      ? { ok: false, title: say('auth:page.failed', { server }), lines: [cause.summary, cause.nextStep] }
      : { ok: true, title: say('auth:page.signedIn', { server }), lines: [say('auth:page.close')] };
  }
}

function codeIn(query: URLSearchParams): string {
  const error = query.get('error');
  if (!error) return query.get('code') ?? '';
  const reason = excerpt([error, query.get('error_description')].filter(Boolean).join(': '));
  throw new FailureError(
    failure(error === 'access_denied' ? 'consent-denied' : 'provider-error', { reason }),
  );
}
