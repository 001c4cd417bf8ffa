import type { Call } from './call';

/**
 * The calls on one connection: those that were sent, and those that wait, in arrival order.
 * A call's turn comes when the connection is up and, unless calls may overlap, no other is running.
 */
export class CallQueue {
  readonly running = new Set<Call>();
  private readonly waiting = new Map<Call, () => void>();

  constructor(
    private readonly mayStart: (running: number) => boolean,
    /** Runs between a call and the next. */
    private readonly onCallEnded: () => void,
  ) {}

  get length(): number {
    return this.waiting.size;
  }

  get all(): Call[] {
    return [...this.running, ...this.waiting.keys()];
  }

  /** Lets `call` run at once if nothing stands in its way. */
  tryEnter(call: Call): boolean {
    if (this.waiting.size > 0 || !this.mayStart(this.running.size)) return false;
    this.running.add(call);
    return true;
  }

  /** Waits for the call's turn. Aborting the call rejects with its reason. */
  async enter(call: Call): Promise<void> {
    await new Promise<void>((resolve) => {
      this.waiting.set(call, resolve);
      call.signal.addEventListener('abort', () => resolve());
    });
    call.signal.throwIfAborted();
  }

  leave(call: Call): void {
    if (this.running.delete(call)) this.onCallEnded();
    this.waiting.delete(call);
    this.advance();
  }

  advance(): void {
    for (const [call, proceed] of this.waiting) {
      if (!this.mayStart(this.running.size)) return;
      this.waiting.delete(call);
      this.running.add(call);
      proceed();
    }
  }
}
