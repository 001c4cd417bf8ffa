import type { Writable } from 'node:stream';
import { LIMITS } from '#shared/limits';
import type { Cancel } from '#core/base/clock';
import { Emitter } from '#core/base/emitter';
import { onAbort, type Signal } from '#core/base/signal';

const BACKED_UP_BYTES = 256 * 1024;
/** Past the limit, a stream that moves no byte for this long is cut. */
const STALL_MS = 5000;
/** Calls that run at once can all answer at once. Even an agent that is reading is not kept more than this. */
const MOST_UNREAD_BYTES = 8 * LIMITS.messageBytes;

/** A way for messages to reach an agent. */
export interface Outlet {
  readonly isOpen: boolean;
  /** The agent has fallen behind, so what can wait or be left out should not be sent. */
  readonly isBackedUp: boolean;
  send: (text: string) => void;
  onceDrained: (listener: () => void) => void;
}

/** The way back for one message from an agent. */
export interface Exchange {
  /** Takes what comes before the answer. */
  outlet: Outlet;
  /** `null` when no answer is due. Only HTTP has a use for `status`. */
  finish: (text: string | null, status?: number) => void;
  /** Calls `listener` if the agent stops waiting for the answer. */
  onHangUp: (listener: () => void) => void;
}

/** Sends what an agent that has fallen behind can do without: progress and log messages. */
export function offer(outlet: Outlet | undefined, text: string): void {
  if (outlet?.isOpen && !outlet.isBackedUp) outlet.send(text);
}

export const isBackedUp = (sink: Writable): boolean => sink.writableLength > BACKED_UP_BYTES;

/** A socket or an HTTP response. Its timeout notices a large write that is getting on, which nothing else shows. */
type Sink = Writable & { setTimeout?: (ms: number) => unknown };

/** What one session has been sent and has not read. Past the limit, its next calls wait and stalled streams are cut. */
export class Backlog {
  private readonly sinks = new Set<Sink>();
  private readonly shrank = new Emitter();

  /** Called after each write. */
  count(sink: Sink): void {
    if (isBackedUp(sink) && !this.sinks.has(sink)) this.follow(sink);
    if (!this.isFull) return;
    for (const each of this.sinks) {
      if (this.unread > MOST_UNREAD_BYTES) this.cut(each);
      else each.setTimeout?.(STALL_MS);
    }
  }

  /** `undefined` if there is room now. Otherwise it resolves when there may be, or when `signal` aborts. */
  readonly room = (signal: Signal): Promise<void> | undefined => {
    if (!this.isFull) return undefined;
    return new Promise((resolve) => {
      const stops: Cancel[] = [];
      const look = (): void => {
        for (const stop of stops) stop();
        resolve();
      };
      stops.push(this.shrank.on(look), onAbort(signal, look));
    });
  };

  private get unread(): number {
    let bytes = 0;
    for (const sink of this.sinks) bytes += sink.writableLength;
    return bytes;
  }

  private get isFull(): boolean {
    return this.sinks.size > 0 && this.unread > LIMITS.messageBytes;
  }

  private follow(sink: Sink): void {
    this.sinks.add(sink);
    sink.on('drain', () => this.shrank.emit());
    sink.on('timeout', () => {
      if (this.isFull && isBackedUp(sink)) this.cut(sink);
      else this.shrank.emit();
    });
    sink.once('close', () => {
      this.sinks.delete(sink);
      this.shrank.emit();
    });
  }

  private cut(sink: Sink): void {
    this.sinks.delete(sink);
    sink.destroy();
  }
}
