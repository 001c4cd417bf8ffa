import type { ServerConfig } from '#shared/config';
import { failure, type Failure } from '#shared/failure';
import { failureOf, type Retry, type ServerStatus } from '#shared/server';
import { sleep, type Cancel, type Clock } from '#core/base/clock';
import type { Connection } from '#core/connections/connection';
import { failureIn } from '#core/connections/failures';
import { KeepAlive } from './keep-alive';
import { isWorthRetrying, MENDED_BY_SIGNING_IN, RetryBudget } from './retry-budget';

const REMOTE_RETRY_MS = 5 * 60_000;

export interface SupervisorOptions {
  clock: Clock;
  config: () => ServerConfig;
  /** One attempt. Aborting `signal` ends it, or closes the connection that it made. */
  connect: (signal: AbortSignal) => Promise<Connection>;
  /** `false` for a command that runs once, and would rather report a failure than wait. */
  retries: boolean;
  isBusy: () => boolean;
  onStatus: (status: ServerStatus) => void;
}

/** Keeps one connection to a server up: connects, watches it, and retries within its budgets. */
export class Supervisor {
  status: ServerStatus = { state: 'idle' };
  connection: Connection | null = null;

  private isClosed = false;
  private notBefore = 0;
  private budget = new RetryBudget();
  private run = new AbortController();
  private released: Promise<void> = Promise.resolve();
  private keepAlive: KeepAlive | undefined;
  private cancelRemoteRetry: Cancel | undefined;
  private readonly waiters = new Set<() => void>();

  constructor(private readonly options: SupervisorOptions) {}

  /** Drops any connection and connects anew, with full budgets. */
  start(): void {
    this.budget = new RetryBudget();
    this.begin();
  }

  /** Resolves when the connection and its processes are gone. */
  stop(status: ServerStatus): Promise<void> {
    this.endRun();
    this.setStatus(status);
    return this.released;
  }

  /** Stops for good. A call or a command that comes late must not start what nobody would stop again. */
  close(status: ServerStatus): Promise<void> {
    this.isClosed = true;
    return this.stop(status);
  }

  /** A call needs the server. A failed one gets another attempt, on what is left of its budget, unless it has asked to wait. */
  demand(): void {
    if (this.status.state === 'idle') this.start();
    else if (this.status.state === 'failed' && this.options.retries && this.askedWaitMs === 0) this.begin();
  }

  /** The machine woke or the network returned, so earlier failures say nothing and a connection may be dead. */
  wake(): void {
    if (this.askedWaitMs > 0) return;
    const { status } = this;
    const isBackingOff = 'retry' in status && status.retry?.at != null;
    if (status.state === 'failed' || isBackingOff) this.start();
    else void this.keepAlive?.check();
  }

  policyChanged(): void {
    this.keepAlive?.schedule();
  }

  /** Resolves with the first status, this one included, that `accepts`. Aborting rejects with the signal's reason. */
  async until(accepts: (status: ServerStatus) => boolean, signal?: AbortSignal): Promise<ServerStatus> {
    const reached = await new Promise<ServerStatus>((resolve) => {
      const look = (): void => {
        if (!accepts(this.status) && !signal?.aborted) return;
        this.waiters.delete(look);
        signal?.removeEventListener('abort', look);
        resolve(this.status);
      };
      this.waiters.add(look);
      signal?.addEventListener('abort', look);
      look();
    });
    signal?.throwIfAborted();
    return reached;
  }

  /** What is left of the last failure's `Retry-After`. */
  private get askedWaitMs(): number {
    return Math.max(this.notBefore - this.options.clock.now(), 0);
  }

  private begin(): void {
    if (this.isClosed) return;
    this.notBefore = 0;
    this.endRun();
    const { signal } = (this.run = new AbortController());
    this.setStatus({ state: 'connecting', retry: null });
    // The old process goes first: it may hold a port or a lock that the new one needs.
    this.released = this.released
      .then(() => this.keepConnected(signal))
      // Every later run and every stop waits on this promise, so a fault must not stay in it.
      .catch((error: unknown) => {
        if (!signal.aborted) this.giveUp(failureIn(error));
      });
  }

  private endRun(): void {
    this.connection = null;
    this.cancelRemoteRetry?.();
    this.run.abort();
  }

  private async keepConnected(signal: AbortSignal): Promise<void> {
    const { clock, retries } = this.options;
    const isOver = (): boolean => signal.aborted;
    while (!isOver()) {
      const { cause, released } = await this.holdOneConnection(signal);
      if (!isOver()) this.notBefore = cause.notBefore ?? 0;
      const planned =
        !isOver() && retries && isWorthRetrying(cause.cause) ? this.budget.take(cause.cause) : null;
      if (!planned) {
        if (!isOver()) this.giveUp(cause);
        return released;
      }
      const retry = { number: planned.number, of: planned.of, after: cause };
      const waitMs = Math.max(planned.waitMs, this.askedWaitMs);
      this.setRetrying({ ...retry, at: clock.now() + waitMs });
      await Promise.all([sleep(clock, waitMs, signal), released]);
      if (!isOver()) this.setRetrying({ ...retry, at: null });
    }
  }

  /** Connects, and resolves when that failed or when the connection has ended. */
  private async holdOneConnection(run: AbortSignal): Promise<{ cause: Failure; released?: Promise<void> }> {
    const { clock, config, isBusy } = this.options;
    const { budget } = this;
    const own = new AbortController();
    const close = (): void => own.abort();
    run.addEventListener('abort', close);
    try {
      const connection = await this.options.connect(own.signal);
      const since = clock.elapsed();
      this.keepAlive = new KeepAlive({ clock, connection, policy: config, isBusy, onDead: close });
      if (!run.aborted) {
        this.connection = connection;
        this.setStatus({ state: 'connected' });
      }
      const cause = (await connection.lost) ?? failure('unresponsive');
      budget.connectionEnded(clock.elapsed() - since);
      return { cause, released: connection.released };
    } catch (error) {
      return { cause: failureIn(error) };
    } finally {
      this.connection = null;
      this.keepAlive?.stop();
      this.keepAlive = undefined;
      run.removeEventListener('abort', close);
      close();
    }
  }

  private setRetrying(retry: Retry): void {
    this.setStatus({ state: this.budget.hasConnected ? 'reconnecting' : 'connecting', retry });
  }

  private giveUp(cause: Failure): void {
    const { clock, config, retries } = this.options;
    if (cause.cause === 'malware' || cause.cause === 'risky-command')
      this.setStatus({ state: 'blocked', failure: cause });
    else if (MENDED_BY_SIGNING_IN.has(cause.cause)) this.setStatus({ state: 'needs-auth', failure: cause });
    else {
      const triesAgain = retries && config().transport !== 'stdio' && isWorthRetrying(cause.cause);
      const waitMs = Math.max(REMOTE_RETRY_MS, this.askedWaitMs);
      if (triesAgain) this.cancelRemoteRetry = clock.after(waitMs, () => this.begin());
      this.setStatus({
        state: 'failed',
        failure: cause,
        retryAt: triesAgain ? clock.now() + waitMs : null,
      });
    }
  }

  private setStatus(status: ServerStatus): void {
    this.status = status;
    this.options.onStatus(status);
    for (const waiter of this.waiters) waiter();
  }
}

/** No attempt is running or planned. */
export function isAtRest({ state }: ServerStatus): boolean {
  return state !== 'connecting' && state !== 'reconnecting';
}

export const attemptEnded = (status: ServerStatus): boolean => isAtRest(status) || failureOf(status) !== null;
