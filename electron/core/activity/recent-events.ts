import type { ActivityEvent, ActivityKind } from '#shared/activity';
import { LIMITS } from '#shared/limits';

// Charged to every event, so that a flood of short lines is bounded too.
const EVENT_BYTES = 200;
const BYTES_PER_KIND = { output: LIMITS.stderrBytes, other: 250 * EVENT_BYTES };

const sizeOf = (event: ActivityEvent): number =>
  EVENT_BYTES + ('text' in event ? Buffer.byteLength(event.text) : 0);

interface Kept {
  events: ActivityEvent[];
  bytes: number;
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
    kept.events.push(event);
    kept.bytes += sizeOf(event);
    const most = 'text' in event ? BYTES_PER_KIND.output : BYTES_PER_KIND.other;
    while (kept.bytes > most) kept.bytes -= sizeOf(kept.events.shift() ?? event);
  }

  list({ server, kinds, limit }: ActivityQuery): ActivityEvent[] {
    return [...this.servers]
      .flatMap(([name, kept]) => (server === undefined || name === server ? [...kept] : []))
      .flatMap(([kind, { events }]) => (!kinds || kinds.includes(kind) ? events : []))
      .sort((a, b) => a.id - b.id)
      .slice(-limit);
  }

  forget(server: string): void {
    this.servers.delete(server);
  }
}
