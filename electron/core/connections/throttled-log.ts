import { LIMITS } from '#shared/limits';
import type { Cancel, Clock } from '#core/base/clock';
import type { ConnectOptions } from './connection';

export type Log = ConnectOptions['onLog'];

const WINDOW_MS = 1000;
// Storing a line costs more than its length, so about 4,000 short ones use up a window.
const LEAST_LINE_COST = 256;

/** Passes on as much in a second as is kept of a server's output, and counts the rest. */
export function throttledLog(clock: Clock, log: Log, signal: AbortSignal): Log {
  let windowEnd = 0;
  let spent = 0;
  let skipped = 0;
  let cancelReport: Cancel | undefined;

  const report = (): void => {
    cancelReport?.();
    if (skipped > 0) log('protocol', `Skipped ${skipped} lines of output that came too fast`);
    skipped = 0;
  };
  signal.addEventListener('abort', report, { once: true });

  return (kind, text) => {
    const now = clock.elapsed();
    if (now >= windowEnd) [windowEnd, spent] = [now + WINDOW_MS, 0];
    spent += Math.max(text.length, LEAST_LINE_COST);
    if (spent <= LIMITS.stderrBytes) log(kind, text);
    else if (skipped++ === 0 && !signal.aborted) cancelReport = clock.after(windowEnd - now, report);
  };
}
