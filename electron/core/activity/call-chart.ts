import { countsAsError, isTimed } from '#shared/activity';
import type { CallChart, CallFigures, ChartRange } from '#shared/history';
import type { CallSample } from './history-store';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

const SHAPES: Record<ChartRange, { stepMs: number; steps: number }> = {
  hour: { stepMs: MINUTE, steps: 60 },
  day: { stepMs: 30 * MINUTE, steps: 48 },
  week: { stepMs: 3 * HOUR, steps: 56 },
  month: { stepMs: 12 * HOUR, steps: 60 },
};

/** Counts durations by their first three digits, so that a million calls take little more memory than a thousand. */
class Tally {
  private calls = 0;
  private errors = 0;
  private timed = 0;
  private readonly byTenthOfMs = new Map<number, number>();

  add({ outcome, ms }: CallSample): void {
    this.calls++;
    if (countsAsError(outcome)) this.errors++;
    if (!isTimed(outcome)) return;
    let unit = 1;
    while (ms >= unit * 100) unit *= 10;
    const tenths = Math.round((ms * 10) / unit) * unit;
    this.byTenthOfMs.set(tenths, (this.byTenthOfMs.get(tenths) ?? 0) + 1);
    this.timed++;
  }

  get figures(): CallFigures {
    const sorted = [...this.byTenthOfMs].sort(([a], [b]) => a - b);
    const percentile = (share: number): number | null => {
      let seen = 0;
      const found = sorted.find(([, count]) => (seen += count) >= share * this.timed);
      return found ? found[0] / 10 : null;
    };
    return { calls: this.calls, errors: this.errors, p50: percentile(0.5), p95: percentile(0.95) };
  }
}

/** Sorts calls into the equal steps of a range that ends now. */
export class ChartBuilder {
  readonly start: number;
  private readonly stepMs: number;
  private readonly steps: Tally[];
  private readonly total = new Tally();

  constructor(range: ChartRange, now: number) {
    const { stepMs, steps } = SHAPES[range];
    this.stepMs = stepMs;
    this.start = (Math.floor(now / stepMs) - steps + 1) * stepMs;
    this.steps = Array.from({ length: steps }, () => new Tally());
  }

  add(call: CallSample): void {
    const step = this.steps[Math.floor((call.time - this.start) / this.stepMs)];
    if (!step) return;
    step.add(call);
    this.total.add(call);
  }

  build(): CallChart {
    const { start, stepMs } = this;
    const steps = this.steps.map(({ figures }, index) => ({ start: start + index * stepMs, ...figures }));
    return { stepMs, steps, total: this.total.figures };
  }
}
