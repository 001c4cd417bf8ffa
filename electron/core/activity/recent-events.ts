import type { ActivityEvent, ActivityKind } from '#shared/activity';
import { LIMITS } from '#shared/limits';
import { weightOf } from './event-fields';

// Charged to every event, so that a flood of short lines is bounded too.
const EVENT_BYTES = 200;
const MOST_EVENTS = 250;

const sizeOf = (event: ActivityEvent): number =>
  EVENT_BYTES + ('text' in event ? Buffer.byteLength(event.text) : weightOf(event));

interface Kept {
  events: { event: ActivityEvent; bytes: number }[];
  bytes: number;
}

function dropOldest(kept: Kept): void {
  kept.bytes -= kept.events.shift()?.bytes ?? 0;
}

export interface ActivityQuery {
  server?: string;
  kinds?: ActivityKind[];
  limit: number;
}

/** The latest events, bounded for each server and kind so that one noisy source cannot push out the rest. */
export class RecentEvents {
  private readonly servers = new Map<string, Map<ActivityKind, Kept>>();

  add(event: ActivityEvent): void {
    let kinds = this.servers.get(event.server);
    if (!kinds) this.servers.set(event.server, (kinds = new Map<ActivityKind, Kept>()));
    let kept = kinds.get(event.kind);
    if (!kept) kinds.set(event.kind, (kept = { events: [], bytes: 0 }));
    const bytes = sizeOf(event);
    kept.events.push({ event, bytes });
    kept.bytes += bytes;
    const most = 'text' in event ? Infinity : MOST_EVENTS;
    while (kept.bytes > LIMITS.stderrBytes || kept.events.length > most) dropOldest(kept);
  }

  /** Output has more room than other events only until the history has it, here up to `event`. */
  savedThrough({ server, kind, id }: ActivityEvent): void {
    const kept = this.servers.get(server)?.get(kind);
    while (kept && kept.events.length > MOST_EVENTS && (kept.events[0]?.event.id ?? id) <= id)
      dropOldest(kept);
  }

  list({ server, kinds, limit }: ActivityQuery): ActivityEvent[] {
    return [...this.servers]
      .flatMap(([name, kept]) => (server === undefined || name === server ? [...kept] : []))
      .flatMap(([kind, { events }]) => (!kinds || kinds.includes(kind) ? events : []))
      .map(({ event }) => event)
      .sort((a, b) => a.id - b.id)
      .slice(-limit);
  }

  forget(server: string): void {
    this.servers.delete(server);
  }
}
