import { setImmediate as nextTurn } from 'node:timers/promises';

/** A clock that moves only when told to. */
export class FakeClock {
  time = Date.UTC(2026, 0, 1);
  asleep = 0;
  timers = new Set();

  now = () => this.time + this.asleep;
  elapsed = () => this.time;

  after = (ms, run) => {
    const timer = { at: this.time + ms, run };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  };

  /** Fires each timer that falls due, letting promises settle in between. */
  async advance(ms) {
    const end = this.time + ms;
    for (;;) {
      await nextTurn();
      const [timer] = [...this.timers].filter(({ at }) => at <= end).sort((a, b) => a.at - b.at);
      if (!timer) break;
      this.timers.delete(timer);
      this.time = Math.max(this.time, timer.at);
      timer.run();
    }
    this.time = end;
  }

  /** As when the machine sleeps: the date moves on and timers do not. */
  suspend(ms) {
    this.asleep += ms;
  }
}
