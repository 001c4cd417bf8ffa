import type { ServerPolicy } from '#shared/config';
import type { Cancel, Clock } from '#core/base/clock';
import type { Connection } from '#core/connections/connection';
import { EMPTY_PAYLOAD } from '#core/base/payload';

const PATIENCE_SECONDS = { least: 3, most: 15 };

export interface KeepAliveOptions {
  clock: Clock;
  connection: Connection;
  policy: () => Pick<ServerPolicy, 'keepalive_interval'>;
  /** A server that is working on a call may be unable to answer anything else. */
  isBusy: () => boolean;
  onDead: () => void;
}

/** Checks that an idle connection still has a server behind it. */
export class KeepAlive {
  private cancelNext: Cancel | undefined;
  private checking = false;
  private stopped = false;

  constructor(private readonly options: KeepAliveOptions) {
    this.schedule();
  }

  /** Starts the interval anew, as after a change of policy. */
  schedule(): void {
    this.cancelNext?.();
    const seconds = this.options.policy().keepalive_interval;
    if (seconds > 0 && !this.stopped)
      this.cancelNext = this.options.clock.after(seconds * 1000, () => void this.check());
  }

  async check(): Promise<void> {
    if (this.checking) return;
    this.checking = true;
    const { connection, isBusy, onDead } = this.options;
    const alive =
      isBusy() ||
      (await this.answers((signal) => connection.ping(signal))) ||
      // Some servers ignore `ping`, so silence counts only when a real request meets it too.
      (await this.answers((signal) => connection.request('tools/list', EMPTY_PAYLOAD, { signal }))) ||
      isBusy();
    this.checking = false;
    if (alive) this.schedule();
    else if (!this.stopped) onDead();
  }

  stop(): void {
    this.stopped = true;
    this.cancelNext?.();
  }

  private async answers(ask: (signal: AbortSignal) => Promise<unknown>): Promise<boolean> {
    const { least, most } = PATIENCE_SECONDS;
    const seconds = Math.min(Math.max(this.options.policy().keepalive_interval, least), most);
    const patience = new AbortController();
    const cancel = this.options.clock.after(seconds * 1000, () => patience.abort());
    try {
      await ask(patience.signal);
      return true;
    } catch {
      return false;
    } finally {
      cancel();
    }
  }
}
