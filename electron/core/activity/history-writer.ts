import pLimit from 'p-limit';
import type { ActivityEvent } from '#shared/activity';
import type { Payloads } from '#shared/history';
import type { Cancel, Clock } from '#core/base/clock';
import { weightOf } from './event-fields';
import { isDamage, type HistoryStore } from './history-store';

const DELAY_MS = 1000;
// Small enough that writing one holds up no call for more than a millisecond or two.
const BATCH_EVENTS = 200;
const MOST_WAITING_BYTES = 4 * 2 ** 20;

export interface WriterEvents {
  /** The waiting events' ids have grown by `count`, and later ones must too. */
  onRenumbered: (count: number) => void;
  onWritten: (events: ActivityEvent[], bytes: number) => void;
  /** Events are lost, through `error` or, without one, because too many were waiting. */
  onLost: (error?: unknown) => void;
}

/** Takes events at once, and writes them later in batches. It never throws, and holds a bounded amount. */
export class HistoryWriter {
  /** `original` is the event as the rest of the host knows it: without payloads. */
  private readonly waiting: { original: ActivityEvent; payloads?: Payloads; bytes: number }[] = [];
  private waitingBytes = 0;
  private cancelTimer: Cancel | undefined;
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly clock: Clock,
    private readonly store: HistoryStore,
    private readonly events: WriterEvents,
  ) {}

  add(original: ActivityEvent, payloads?: Payloads): void {
    // Output gives way first, so that a flood of it costs no record of a call.
    if (this.waitingBytes > MOST_WAITING_BYTES * ('text' in original ? 1 : 2)) {
      this.events.onLost();
      return;
    }
    // One huge refresh must leave room for the events that follow it.
    const bytes = Math.min(weightOf(original, payloads), MOST_WAITING_BYTES / 2);
    this.waitingBytes += bytes;
    const isBatch =
      this.waiting.push({ original, payloads, bytes }) === BATCH_EVENTS ||
      this.waitingBytes > MOST_WAITING_BYTES / 8;
    if (this.cancelTimer && !isBatch) return;
    this.cancelTimer?.();
    this.cancelTimer = this.clock.after(isBatch ? 0 : DELAY_MS, () => void this.flush());
  }

  /** Resolves when every event that was added before is written, or lost. */
  flush(): Promise<void> {
    this.cancelTimer?.();
    this.cancelTimer = undefined;
    return this.inTurn(() => this.writeWaiting());
  }

  private async writeWaiting(): Promise<void> {
    for (let left = this.waiting.length; left > 0; left -= BATCH_EVENTS) {
      const count = Math.min(left, BATCH_EVENTS);
      try {
        // A new file takes the place of a damaged one.
        await this.write(count).catch((error: unknown) => {
          if (!isDamage(error)) throw error;
          return this.write(count);
        });
      } catch (error) {
        this.take(this.waiting.length);
        this.events.onLost(error);
        return;
      }
      const written = this.waiting.slice(0, count).map(({ original }) => original);
      this.events.onWritten(written, this.take(count));
    }
  }

  private async write(count: number): Promise<void> {
    for (let isStored = false; !isStored;) {
      this.renumberAbove(await this.store.lastId());
      const batch = this.waiting.slice(0, count);
      isStored = await this.store.append(
        batch.map(({ original, payloads }) => (payloads ? { ...original, payloads } : original)),
      );
    }
  }

  // An event gets its id when it happens, before the store is even open. Ids that turn out to be taken,
  // by an earlier run or by another process, are moved up here, which keeps them in the order of writing.
  private renumberAbove(lastId: number): void {
    const count = lastId + 1 - (this.waiting[0]?.original.id ?? Infinity);
    if (count <= 0) return;
    for (const { original } of this.waiting) original.id += count;
    this.events.onRenumbered(count);
  }

  private take(count: number): number {
    const bytes = this.waiting.splice(0, count).reduce((sum, entry) => sum + entry.bytes, 0);
    this.waitingBytes -= bytes;
    return bytes;
  }
}
