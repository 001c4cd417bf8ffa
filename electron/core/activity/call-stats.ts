import { countsAsError, isTimed, type CallOutcome } from '#shared/activity';
import type { CallStats } from '#shared/server';

const KEPT_DURATIONS = 200;
const SPARKLINE_POINTS = 30;

/** One server's call counts since the host started, and percentiles over its latest calls. */
export class CallTally {
  private calls = 0;
  private errors = 0;
  private readonly durations: number[] = [];

  add(outcome: CallOutcome, ms: number): void {
    this.calls++;
    if (countsAsError(outcome)) this.errors++;
    if (isTimed(outcome) && this.durations.push(ms) > KEPT_DURATIONS) this.durations.shift();
  }

  get view(): CallStats {
    const sorted = this.durations.toSorted((a, b) => a - b);
    const percentile = (share: number): number | null => sorted[Math.ceil(share * sorted.length) - 1] ?? null;
    const { calls, errors } = this;
    return {
      calls,
      errors,
      p50: percentile(0.5),
      p95: percentile(0.95),
      recent: this.durations.slice(-SPARKLINE_POINTS),
    };
  }
}
