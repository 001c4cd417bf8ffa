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

/** Runs `run` when `signal` aborts, or now if it has. */
export function onAbort(signal: Signal, run: () => void): Cancel {
  if (signal.aborted) run();
  else signal.addEventListener('abort', run);
  return () => signal.removeEventListener('abort', run);
}

/**
 * A controller that also aborts with any of `parents`, which hold on to it until it has aborted.
 * Node keeps a signal from `AbortSignal.any` for good while it has a listener, even after it has aborted.
 */
export function abortsWith(...parents: Signal[]): AbortController {
  const controller = new AbortController();
  for (const parent of parents) {
    const stopListening = onAbort(parent, () => controller.abort(parent.reason));
    onAbort(controller.signal, stopListening);
  }
  return controller;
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
export const toAbortSignal = (signal: Signal): AbortSignal => abortsWith(signal).signal;
