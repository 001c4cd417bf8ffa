import type { Writable } from 'node:stream';
import { LIMITS } from '#shared/limits';

const BACKED_UP_BYTES = 256 * 1024;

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

/** What one session has been sent and has not read. Past the limit, its longest-stalled streams are cut. */
export class Backlog {
  private readonly sinks = new Set<Writable>();

  /** Called before each write. */
  makeRoom(): void {
    if (this.sinks.size === 0) return;
    let unread = [...this.sinks].reduce((sum, sink) => sum + sink.writableLength, 0);
    for (const sink of this.sinks) {
      if (unread <= LIMITS.messageBytes) return;
      if (!isBackedUp(sink)) continue;
      unread -= sink.writableLength;
      this.sinks.delete(sink);
      sink.destroy();
    }
  }

  /** Called after each write. */
  count(sink: Writable): void {
    if (!isBackedUp(sink) || this.sinks.has(sink)) return;
    this.sinks.add(sink);
    sink.once('close', () => this.sinks.delete(sink));
  }
}
