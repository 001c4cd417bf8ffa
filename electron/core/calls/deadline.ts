import type { Cancel, Clock } from '#core/base/clock';

/** Progress can stretch a call to this many times its `timeout`. */
const MOST_TIMEOUTS = 10;

/** A call's clock: progress restarts it, and it stands still while the user is being asked something. */
export class Deadline {
  private cancel: Cancel | undefined;
  private startedAt = 0;
  private heardAt = 0;
  private dueAt = 0;
  private pausedAt = 0;
  private pauses = 0;
  private stretches = 0;
  private running = false;

  constructor(
    private readonly clock: Clock,
    readonly timeoutMs: number,
    private readonly onExpired: (afterMs: number) => void,
  ) {}

  /** How long the server has shown no sign of life. Waiting for the user or a model is no silence. */
  get silentMs(): number {
    if (!this.running || this.pauses > 0 || this.stretches > 0) return 0;
    return this.clock.elapsed() - this.heardAt;
  }

  /** Gives a whole `timeout` from now. */
  start(): void {
    this.running = true;
    this.startedAt = this.heardAt = this.clock.elapsed();
    this.dueAt = this.startedAt + this.timeoutMs;
    this.arm();
  }

  extend(): void {
    const now = this.pauses > 0 ? this.pausedAt : this.clock.elapsed();
    this.heardAt = now;
    this.dueAt = Math.min(now + this.timeoutMs, this.lastMoment);
    this.arm();
  }

  async pausedFor<Result>(question: Promise<Result>): Promise<Result> {
    if (this.pauses++ === 0) this.pausedAt = this.clock.elapsed();
    this.arm();
    try {
      return await question;
    } finally {
      if (--this.pauses === 0) {
        const pausedMs = this.clock.elapsed() - this.pausedAt;
        this.startedAt += pausedMs;
        this.heardAt += pausedMs;
        this.dueAt += pausedMs;
        this.arm();
      }
    }
  }

  /** Waiting for a model is like steady progress: the call lives on, but only within its ten timeouts. */
  async stretchedFor<Result>(answer: Promise<Result>): Promise<Result> {
    this.stretches++;
    this.arm();
    try {
      return await answer;
    } finally {
      this.stretches--;
      this.extend();
    }
  }

  stop(): void {
    this.running = false;
    this.arm();
  }

  private get lastMoment(): number {
    return this.startedAt + MOST_TIMEOUTS * this.timeoutMs;
  }

  private arm(): void {
    this.cancel?.();
    if (!this.running || this.pauses > 0) return;
    const dueAt = this.stretches > 0 ? this.lastMoment : this.dueAt;
    // Whole milliseconds: Node keeps one timer list for each distinct duration.
    const remainingMs = Math.round(dueAt - this.clock.elapsed());
    this.cancel = this.clock.after(remainingMs, () => this.onExpired(dueAt - this.startedAt));
  }
}
