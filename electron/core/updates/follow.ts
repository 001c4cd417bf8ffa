import { sleep, type Clock } from '#core/base/clock';
import type { Emitter } from '#core/base/emitter';
import { onAbort } from '#core/base/signal';

const HOUR_MS = 3_600_000;

export interface Following {
  clock: Clock;
  changes: Pick<Emitter<unknown[]>, 'on'>[];
  /** The wait before each run, in which further changes gather. */
  delayMs: number;
  signal: AbortSignal;
}

/** Runs `work` at first, after each change, and every hour, until it throws or `signal` aborts. */
export async function follow(
  { clock, changes, delayMs, signal }: Following,
  work: () => Promise<void> | void,
): Promise<never> {
  let changed = new AbortController();
  const wake = (): void => changed.abort();
  const stops = [...changes.map((change) => change.on(wake)), onAbort(signal, wake)];
  try {
    for (;;) {
      await sleep(clock, delayMs, signal);
      signal.throwIfAborted();
      changed = new AbortController();
      await work();
      await sleep(clock, HOUR_MS, changed.signal);
    }
  } finally {
    for (const stop of stops) stop();
  }
}
