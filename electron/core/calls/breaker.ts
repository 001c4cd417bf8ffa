import type { CallOutcome } from '#shared/activity';
import type { BreakerPolicy } from '#shared/config';
import type { BreakerView } from '#shared/server';
import type { Cancel, Clock } from '#core/base/clock';

type BreakerState =
  | { state: 'closed' }
  | { state: 'open'; probeAt: number; cancelCooldown: Cancel }
  | { state: 'half-open'; probe: object | null };

/** Stops calls to a server that has stopped answering, and lets one through now and then to see if it is back. */
export class Breaker {
  private current: BreakerState = { state: 'closed' };
  private failures = 0;

  constructor(
    private readonly clock: Clock,
    private readonly policy: () => BreakerPolicy,
    private readonly onChange: (view: BreakerView, moved: boolean) => void,
  ) {}

  get view(): BreakerView {
    const { current, failures } = this;
    const probeAt = current.state === 'open' ? current.probeAt : null;
    return { state: current.state, failures, threshold: this.policy().threshold, probeAt };
  }

  /** Whether `call` may go ahead. While half-open, the first to ask becomes the probe. */
  admits(call: object): boolean {
    if (this.current.state !== 'half-open') return this.current.state === 'closed';
    this.current.probe ??= call;
    return this.current.probe === call;
  }

  settle(call: object, outcome: CallOutcome): void {
    const { current } = this;
    const { threshold, count_errors } = this.policy();
    const wasProbe = current.state === 'half-open' && current.probe === call;
    if (outcome === 'ok' || (outcome === 'error' && !count_errors)) this.reset();
    else if (outcome === 'refused' || outcome === 'cancelled') this.release(call);
    else if (wasProbe || current.state === 'closed') {
      // A call that was already running when the breaker opened tells nothing new.
      this.failures++;
      if (wasProbe || this.failures >= threshold) this.open();
      else this.onChange(this.view, false);
    }
  }

  /** If `call` is the probe, the next to ask takes its place. */
  release(call: object): void {
    if (this.current.state === 'half-open' && this.current.probe === call) this.current.probe = null;
  }

  /** Ends the cooldown early, because the server has a new connection. */
  allowProbe(): void {
    if (this.current.state === 'open') this.moveTo({ state: 'half-open', probe: null });
  }

  reset(): void {
    if (this.failures === 0) return;
    this.failures = 0;
    this.moveTo({ state: 'closed' });
  }

  /** Closes the breaker of an instance that is ending, without reporting that as a recovery. */
  end(): void {
    if (this.current.state === 'open') this.current.cancelCooldown();
    this.current = { state: 'closed' };
    this.reset();
  }

  private open(): void {
    const cooldownMs = this.policy().cooldown * 1000;
    const cancelCooldown = this.clock.after(cooldownMs, () => this.allowProbe());
    this.moveTo({ state: 'open', probeAt: this.clock.now() + cooldownMs, cancelCooldown });
  }

  private moveTo(next: BreakerState): void {
    const previous = this.current;
    if (previous.state === 'open') previous.cancelCooldown();
    this.current = next;
    this.onChange(this.view, next.state !== previous.state);
  }
}
