import type { ActivityEvent } from '#shared/activity';
import type { ServerView } from '#shared/server';
import type { Slices, Snapshot, StateBatch } from '#shared/state';
import type { Clock } from '#core/base/clock';
import { Emitter } from '#core/base/emitter';

const BATCH_MS = 50;
const MOST_RECHECKS_PER_BATCH = 50;
const MOST_EVENTS_PER_BATCH = 200;

export interface StateSource {
  slices: () => Slices;
  server: (name: string) => ServerView | undefined;
}

/** Collects changes into numbered batches. With nobody watching, a change costs nothing. */
export class StateFeed {
  readonly batches = new Emitter<[StateBatch]>();
  private sequence = 0;
  /** Oldest first. */
  private readonly toRecheck = new Set<string>();
  private pending: { slices: Set<keyof Slices>; servers: Set<string>; activity: ActivityEvent[] } | null =
    null;

  constructor(
    private readonly clock: Clock,
    private readonly source: StateSource,
  ) {}

  slices(): Slices {
    return this.source.slices();
  }

  snapshot(): Snapshot {
    const slices = this.slices();
    return { sequence: this.sequence, slices, servers: this.viewsOf(slices.serverNames) };
  }

  sliceChanged(name: keyof Slices): void {
    this.nextBatch()?.slices.add(name);
  }

  serverChanged(name: string): void {
    this.nextBatch()?.servers.add(name);
  }

  /** Their views may have changed. A batch takes only some, as a thousand at once would keep calls waiting. */
  recheck(names: string[]): void {
    if (this.nextBatch()) for (const name of names) this.toRecheck.add(name);
  }

  happened(event: ActivityEvent): void {
    const activity = this.nextBatch()?.activity;
    // Only the kinds that come in floods are cut: a notification may hang on any of the others.
    const floods = event.kind === 'call' || (event.kind === 'sampling' && !event.first) || 'text' in event;
    if (activity && (!floods || activity.length < MOST_EVENTS_PER_BATCH)) activity.push(event);
  }

  private nextBatch(): typeof this.pending {
    if (!this.batches.hasListeners) return null;
    if (!this.pending) {
      const pending = (this.pending = { slices: new Set(), servers: new Set(), activity: [] });
      this.clock.after(BATCH_MS, () => this.flush(pending));
    }
    return this.pending;
  }

  private flush({ slices: names, servers, activity }: NonNullable<typeof this.pending>): void {
    this.pending = null;
    for (const name of [...this.toRecheck].slice(0, MOST_RECHECKS_PER_BATCH)) servers.add(name);
    for (const name of servers) this.toRecheck.delete(name);
    if (this.toRecheck.size > 0 && !this.nextBatch()) this.toRecheck.clear();
    const slices: Partial<Slices> = {};
    if (names.size > 0) {
      const all = this.source.slices();
      for (const name of names) Object.assign(slices, { [name]: all[name] });
    }
    this.batches.emit({ sequence: ++this.sequence, slices, servers: this.viewsOf([...servers]), activity });
  }

  private viewsOf(names: string[]): ServerView[] {
    return names.flatMap((name) => this.source.server(name) ?? []);
  }
}
