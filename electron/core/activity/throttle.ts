import type { Clock } from '#core/base/clock';

const LINES_PER_SECOND = 1000;

/** Lets a server log a fixed number of lines each second, and reports how many more it wrote. */
export class Throttle {
  private seen = 0;

  constructor(
    private readonly clock: Clock,
    private readonly onDropped: (count: number) => void,
    private readonly perSecond = LINES_PER_SECOND,
  ) {}

  admits(): boolean {
    if (this.seen === 0) this.clock.after(1000, () => this.endSecond());
    return ++this.seen <= this.perSecond;
  }

  private endSecond(): void {
    if (this.seen > this.perSecond) this.onDropped(this.seen - this.perSecond);
    this.seen = 0;
  }
}
