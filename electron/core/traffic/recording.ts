import type { Buffer } from 'node:buffer';
import { TRAFFIC_LIMITS, type Direction, type TrafficEntry } from '#shared/traffic';
import type { Scrubber } from '#core/secrets/scrubber';

/** What an answer needs to know of its request. It has no text, so it may outlast the request's place. */
export interface RecordedRequest {
  number: number;
  elapsed: number;
  method: string | undefined;
  agent: string | null;
  project: string | null;
}

/** A message as it passed. It is neither parsed nor scrubbed until someone reads it. */
export interface Recorded {
  cause: RecordedRequest;
  kind: TrafficEntry['kind'];
  direction: Direction;
  time: number;
  /** As JSON text, or a number. A cut may take it out of the message. */
  id: number | string | undefined;
  about: RecordedRequest | undefined;
  status: number | undefined;
  isFailure: boolean;
  instance: number | null;
  bytes: number;
  isCut: boolean;
  body: Buffer;
  /** Those known at the time. The host forgets a secret when its instance ends or its token is replaced. */
  secrets: Scrubber;
}

const BATCH = { entries: 200, bytes: 2 ** 19 };

/** One server's latest messages, in a ring. */
export class Recording {
  watchers = 0;
  isKept = false;
  nextNumber = 1;
  private readonly ring: (Recorded | undefined)[] = [];
  private oldest = 1;
  private clearedThrough = 0;
  private bytes = 0;

  add(recorded: Recorded): void {
    this.bytes += recorded.body.length;
    while (this.nextNumber - this.oldest >= TRAFFIC_LIMITS.entries || this.bytes > TRAFFIC_LIMITS.bytes)
      this.dropOldest();
    this.ring[this.nextNumber++ % TRAFFIC_LIMITS.entries] = recorded;
  }

  clear(): void {
    while (this.oldest < this.nextNumber) this.dropOldest();
    this.clearedThrough = this.nextNumber - 1;
  }

  /** One batch of what came after that number. */
  after(number: number): { recorded: Recorded[]; dropped: number; reached: number } {
    const wanted = Math.max(number, this.clearedThrough) + 1;
    const first = Math.max(wanted, this.oldest);
    const recorded: Recorded[] = [];
    for (let at = first, bytes = 0; at < this.nextNumber; at++) {
      const next = this.ring[at % TRAFFIC_LIMITS.entries];
      if (!next || recorded.length === BATCH.entries || bytes > BATCH.bytes) break;
      recorded.push(next);
      bytes += next.body.length;
    }
    return { recorded, dropped: first - wanted, reached: first + recorded.length - 1 };
  }

  private dropOldest(): void {
    const place = this.oldest++ % TRAFFIC_LIMITS.entries;
    this.bytes -= this.ring[place]?.body.length ?? 0;
    this.ring[place] = undefined;
  }
}
