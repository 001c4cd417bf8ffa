import type { ServerPolicy } from '#shared/config';
import type { LifespanView } from '#shared/lifespan';
import type { Cancel, Clock } from '#core/base/clock';

export interface LifespanOptions {
  clock: Clock;
  policy: () => Pick<ServerPolicy, 'lazy' | 'idle_timeout_seconds' | 'max_lifetime_seconds'>;
  isRunningCalls: () => boolean;
  /** Someone waits for its resource updates. */
  isWatched: () => boolean;
  onIdle: () => void;
  onAged: () => void;
}

/** Ends a healthy connection on purpose: when nobody has used it for long, or between calls when it is old. */
export class Lifespan {
  private readonly bornAt: number;
  private usedAt: number;
  private isOverdue = false;
  private cancel: Cancel | undefined;

  constructor(private readonly options: LifespanOptions) {
    this.bornAt = this.usedAt = options.clock.elapsed();
    this.schedule();
  }

  get next(): LifespanView['next'] {
    const { clock, policy } = this.options;
    const { idleMs, ageMs } = this.remaining();
    const ms = Math.min(idleMs, ageMs);
    if (!Number.isFinite(ms)) return null;
    return { event: idleMs <= ageMs || policy().lazy ? 'stop' : 'restart', at: Math.round(clock.now() + ms) };
  }

  callEnded(): void {
    const { clock, isRunningCalls, onAged } = this.options;
    this.usedAt = clock.elapsed();
    if (this.isOverdue && !isRunningCalls()) onAged();
  }

  /** Sets the timer for whichever limit is nearer, as the policy now stands. */
  schedule(): void {
    this.stop();
    this.isOverdue = false;
    const { idleMs, ageMs } = this.remaining();
    this.wakeAfter(Math.min(idleMs, ageMs));
  }

  stop(): void {
    this.cancel?.();
  }

  private wakeAfter(ms: number): void {
    if (Number.isFinite(ms))
      this.cancel = this.options.clock.after(Math.max(0, Math.ceil(ms)), () => this.look());
  }

  private remaining(): { idleMs: number; ageMs: number } {
    const { clock, policy } = this.options;
    const left = (since: number, seconds: number | null): number =>
      seconds ? since + seconds * 1000 - clock.elapsed() : Infinity;
    const { idle_timeout_seconds, max_lifetime_seconds } = policy();
    return {
      idleMs: left(this.usedAt, idle_timeout_seconds),
      ageMs: left(this.bornAt, max_lifetime_seconds),
    };
  }

  private look(): void {
    const { clock, isRunningCalls, isWatched, onIdle, onAged } = this.options;
    if (isRunningCalls() || isWatched()) this.usedAt = clock.elapsed();
    const { idleMs, ageMs } = this.remaining();
    if (idleMs <= 0) onIdle();
    else if (ageMs > 0) this.schedule();
    else if (isRunningCalls()) this.isOverdue = true;
    else onAged();
  }
}
