import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { Cancel } from './clock';

/** The part of `AbortSignal` that the call path uses. */
export interface Signal {
  readonly aborted: boolean;
  readonly reason: unknown;
  throwIfAborted: () => void;
  addEventListener: (type: 'abort', listener: () => void) => void;
  removeEventListener: (type: 'abort', listener: () => void) => void;
}

/** An `AbortController` for what is made once per call. On Node 20, real ones take a fifth of a call's time. */
export class Aborter implements Signal {
  reason: Error | undefined;
  private listeners: (() => void)[] = [];

  get signal(): Signal {
    return this;
  }

  get aborted(): boolean {
    return this.reason !== undefined;
  }

  abort(reason: Error = new TalariaError('cancelled', say('errors:cancelled'))): void {
    if (this.aborted) return;
    this.reason = reason;
    // One listener may remove another.
    for (let listener; (listener = this.listeners.shift());) listener();
  }

  throwIfAborted(): void {
    if (this.reason) throw this.reason;
  }

  addEventListener(_: 'abort', listener: () => void): void {
    if (!this.aborted) this.listeners.push(listener);
  }

  removeEventListener(_: 'abort', listener: () => void): void {
    this.listeners = this.listeners.filter((other) => other !== listener);
  }
}

/** Runs `run` when `signal` aborts, or now if it has. `AbortSignal.any` leaks on Node 20. */
export function onAbort(signal: Signal, run: () => void): Cancel {
  if (signal.aborted) run();
  else signal.addEventListener('abort', run);
  return () => signal.removeEventListener('abort', run);
}

/** Stops waiting for `work`, which goes on, and rejects with the signal's reason. */
export function unlessAborted<Result>(work: Promise<Result>, signal: Signal): Promise<Result> {
  return new Promise<Result>((resolve, reject) => {
    const stopListening = onAbort(signal, () => reject(new Error('Aborted')));
    work.then(resolve, reject).finally(stopListening);
  }).catch((error: unknown) => {
    signal.throwIfAborted();
    throw error;
  });
}

/** For what leaves the call path and needs the real thing. It follows `signal` for as long as that lives. */
export function toAbortSignal(signal: Signal): AbortSignal {
  const controller = new AbortController();
  onAbort(signal, () => controller.abort(signal.reason));
  return controller.signal;
}
