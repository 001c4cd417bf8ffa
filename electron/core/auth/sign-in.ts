import type { Invitation, SignInFlow, SignInView } from '#shared/auth';
import type { RemoteEndpoint } from '#shared/config';
import { failure, FailureError, type Failure } from '#shared/failure';
import { say, type Message } from '#shared/message';
import { scrubFailure } from '#core/activity/scrub-event';
import { failureIn } from '#core/connections/failures';
import type { Flow, SignInServices } from './flow';
import type { Grant } from './grant';
import type { AuthProvider } from './provider';
import { scopesToAsk } from './scopes';
import { NO_GRANT, type GrantOrigin, type Tokens } from './stored-grant';
import { unlessDamaged } from './vault';

export interface SignInEvents {
  onChange: () => void;
  onSecrets: (values: string[]) => void;
  onEnd: (failure: Failure | null) => void;
}

/** A provider is its name and its address together, since with `oauth.issuer` any address may claim the name. */
function isFrom({ issuer, address }: GrantOrigin, { origin }: AuthProvider): boolean {
  if (issuer === null) return true;
  return issuer === origin.issuer && new URL(address ?? issuer).href === new URL(origin.address).href;
}

/** One sign-in, from discovery to stored tokens. */
export class SignIn {
  view: SignInView = { step: 'preparing' };
  /** Why an answer that may have been the provider's was not taken. */
  refusal: Failure | null = null;
  /** `null` if it ended before there was a page to open. */
  readonly invitation: Promise<Invitation | null>;
  /** `null` once the tokens are stored. */
  readonly outcome: Promise<Failure | null>;

  private readonly ending = new AbortController();
  private started: Flow | undefined;

  constructor(
    private readonly services: SignInServices,
    private readonly grant: Grant,
    private readonly endpoint: RemoteEndpoint,
    readonly flow: SignInFlow,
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
        this.ending.abort();
        events.onEnd(cause);
        return cause;
      });
  }

  cancel(): void {
    this.end(failure('sign-in-cancelled'));
  }

  /** Takes the query of a redirect, or says why not. */
  accept(query: URLSearchParams): Message | null {
    return this.started ? this.started.accept(query) : say('auth:refused.state');
  }

  private end(cause: Failure): void {
    // The user has consented by then, and tokens that were issued must not get lost.
    if (this.view.step !== 'finishing') this.ending.abort(new FailureError(cause));
  }

  private async run(announce: (invitation: Invitation) => void): Promise<void> {
    const { services, grant, endpoint, events } = this;
    const { signal } = this.ending;
    // Read first, so that a store that cannot be used is known before the user signs in.
    const stored = await grant.vault.reread().catch(unlessDamaged);
    // Loaded late, because it brings the SDK's OAuth client.
    const { AuthProvider } = await import('./provider');
    const { startFlow } = await (this.flow === 'device' ? import('./device-flow') : import('./browser-flow'));
    const provider = await AuthProvider.forSignIn(services, endpoint, grant.challenge, this.flow, signal);
    // Nothing that one provider gave is shown to another.
    const earlier = isFrom(stored.notes, provider) ? stored : NO_GRANT;
    const { oauth } = endpoint;
    const scopes = scopesToAsk(oauth, earlier, provider.scopes, provider.facts.metadata?.scopes_supported);
    const started = (this.started = await startFlow({
      services,
      server: grant.server,
      oauth,
      provider,
      scopes,
      registered: earlier.client,
      signal,
      outcome: this.outcome,
      onSecrets: events.onSecrets,
      onRefusal: (cause) => {
        this.refusal = cause;
        events.onChange();
      },
    }).catch(async (error: unknown) => {
      // In the device flow, a provider says this early that it has forgotten a client.
      if (failureIn(error).cause === 'provider-error' && !stored.tokens) await this.forgetRegistration();
      throw error;
    }));
    const { client } = started;
    events.onSecrets([client.client_secret ?? '']);
    try {
      const tokens = await this.waitFor(started, announce);
      const notes = {
        ...NO_GRANT.notes,
        ...provider.origin,
        resource: provider.resource,
        askedScopes: scopes,
      };
      await grant.adopt({ ...NO_GRANT, tokens, client, notes });
    } catch (error) {
      if (client === stored.client && !stored.tokens) await this.forgetRegistration();
      throw error;
    }
  }

  /** A provider that has forgotten a client may say so only in the browser, so the next try registers anew. */
  private async forgetRegistration(): Promise<void> {
    const { vault } = this.grant;
    if (!vault.held?.client) return;
    await vault
      .exclusively(async () => {
        const { tokens, replaced } = await vault.read();
        if (!tokens) await vault.write({ ...NO_GRANT, replaced });
      })
      .catch(() => undefined);
  }

  private waitFor(
    { page, finish, seconds: life }: Flow,
    announce: (invitation: Invitation) => void,
  ): Promise<Tokens> {
    const { clock } = this.services;
    this.ending.signal.throwIfAborted();
    const seconds = Math.min(this.endpoint.oauth.timeout, life);
    const { remedies } = page;
    const late: Failure = {
      ...failure('sign-in-timeout', { seconds }),
      ...(remedies.length > 0 && { remedies, nextStep: say('failures:sign-in-timeout.orAdjust') }),
    };
    const cancelTimeout = clock.after(seconds * 1000, () => this.end(this.refusal ?? late));
    const finishing = finish(() => this.show({ step: 'finishing' })).finally(cancelTimeout);
    const invitation = { ...page, deadline: clock.now() + seconds * 1000 };
    this.show({ step: 'waiting', ...invitation });
    announce(invitation);
    return finishing;
  }

  private show(view: SignInView): void {
    this.view = view;
    this.events.onChange();
  }
}
