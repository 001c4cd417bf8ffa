export type Cancel = () => void;

export interface Clock {
  /** Milliseconds since the epoch. It jumps when the machine sleeps. */
  now: () => number;
  /** Milliseconds on a clock that never jumps, for measuring durations. */
  elapsed: () => number;
  after: (ms: number, run: () => void) => Cancel;
}

/** Resolves after `ms`, or as soon as `signal` aborts. */
export function sleep(clock: Clock, ms: number, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const wake = (): void => {
      cancel();
      signal?.removeEventListener('abort', wake);
      resolve();
    };
    const cancel = clock.after(ms, wake);
    signal?.addEventListener('abort', wake);
  });
}
