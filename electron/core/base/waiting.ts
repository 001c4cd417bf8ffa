import type { Clock } from './clock';
import { onAbort } from './signal';

/** What `work` gives, or `undefined` if it takes longer than `ms`. */
export function within<T>(clock: Clock, ms: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const cancel = clock.after(ms, () => resolve(undefined));
    work.then(resolve, reject).finally(cancel);
  });
}

/**
 * Gives `work` a signal that aborts with `outer` or after `seconds`. It then rejects at once, with `expired`
 * if time ran out, whether or not the work heeds the signal.
 */
export function withTimeLimit<Result>(
  clock: Clock,
  seconds: number,
  outer: AbortSignal,
  expired: Error,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const { signal } = controller;
  const stopListening = onAbort(outer, () => controller.abort());
  const cancel = clock.after(seconds * 1000, () => controller.abort(expired));
  return new Promise<Result>((resolve, reject) => {
    onAbort(signal, () => reject(signal.reason instanceof Error ? signal.reason : expired));
    if (!signal.aborted) work(signal).then(resolve, reject);
  }).finally(() => {
    cancel();
    stopListening();
  });
}
