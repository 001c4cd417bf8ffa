import type { Cancel, Clock } from '#core/base/clock';

const WINDOW_MS = 60_000;

/** The requests of the last minute. Each holds its slot for exactly that long. */
export class RateWindow {
  private readonly starts: number[] = [];
  private cancel: Cancel | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly onSlide: () => void,
  ) {}

  get used(): number {
    const now = this.clock.elapsed();
    while ((this.starts[0] ?? Infinity) + WINDOW_MS <= now) this.starts.shift();
    return this.starts.length;
  }

  /** The time until a slot frees. Where the limit was lowered below what is in use, until one may be taken. */
  msToNextSlot(limit: number): number | null {
    const start = this.starts[Math.max(0, this.used - limit)];
    return start === undefined ? null : start + WINDOW_MS - this.clock.elapsed();
  }

  take(): void {
    this.starts.push(this.clock.elapsed());
    this.watch();
  }

  stop(): void {
    this.cancel?.();
  }

  private watch(): void {
    this.stop();
    const ms = this.msToNextSlot(Infinity);
    if (ms === null) return;
    this.cancel = this.clock.after(Math.ceil(ms), () => {
      this.watch();
      this.onSlide();
    });
  }
}
