import { InFlight } from '#core/base/in-flight';
import type { Call } from './call';

/**
 * The calls on one connection: those that were sent, and those that wait, in arrival order.
 * A call's turn comes when the connection is up and, unless calls may overlap, no other is running.
 */
export class CallQueue {
  readonly running = new InFlight<Call>();
  /** Calls that the server has made tasks of. They hold no turn. */
  readonly tasks = new InFlight<Call>();
  private readonly waiting = new InFlight<{ call: Call; proceed: () => void }>();

  constructor(
    private readonly mayStart: (running: number) => boolean,
    /** Runs between a call and the next. */
    private readonly onCallEnded: () => void,
  ) {}

  get length(): number {
    return this.waiting.size;
  }

  get all(): Call[] {
    return [...this.atServer, ...[...this.waiting].map(({ call }) => call)];
  }

  /** The calls that the server is working on. */
  get atServer(): Call[] {
    return [...this.running, ...this.tasks];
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
      this.waiting.add({ call, proceed: resolve });
      call.signal.addEventListener('abort', () => resolve());
    });
    call.signal.throwIfAborted();
  }

  /** Lets the next call have the turn, while this one goes on as a task. */
  setAside(call: Call): void {
    if (this.running.delete(call)) this.tasks.add(call);
    this.advance();
  }

  leave(call: Call): void {
    if (this.running.delete(call) || this.tasks.delete(call)) this.onCallEnded();
    const waiter = this.waiting.find((each) => each.call === call);
    if (waiter) this.waiting.delete(waiter);
    this.advance();
  }

  advance(): void {
    for (let next; (next = this.waiting.oldest) && this.mayStart(this.running.size);) {
      this.waiting.delete(next);
      this.running.add(next.call);
      next.proceed();
    }
  }
}
