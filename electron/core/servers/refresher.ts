import { sleep, type Clock } from '#core/base/clock';
import type { ListName } from '#core/protocol/methods';

const QUIET_MS = { least: 50, most: 5000 };

/** Turns a burst of `list_changed` notifications into few refetches, one at a time. */
export class Refresher {
  private readonly stale = new Set<ListName>();
  private running = false;

  constructor(
    private readonly clock: Clock,
    private readonly refetch: (lists: ListName[]) => Promise<void>,
    private readonly signal: AbortSignal,
  ) {}

  markStale(list: ListName): void {
    this.stale.add(list);
    if (!this.running) void this.drain();
  }

  private async drain(): Promise<void> {
    this.running = true;
    // The pause doubles while notifications keep coming, so a server that never stops costs little.
    for (let quiet = QUIET_MS.least; this.stale.size > 0; quiet = Math.min(quiet * 2, QUIET_MS.most)) {
      await sleep(this.clock, quiet, this.signal);
      if (this.signal.aborted) return;
      const lists = [...this.stale];
      this.stale.clear();
      await this.refetch(lists);
    }
    this.running = false;
  }
}
