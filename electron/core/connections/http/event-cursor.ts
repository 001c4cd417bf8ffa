import { reopenDelay } from '../reopening';
import { carriesMessage, readEvents } from './bodies';

// A server that asks for no wait at all would be polled in a tight loop.
const SHORTEST_RETRY_MS = 50;

/** The place in a stream of events, kept across the HTTP responses that carry it. */
export class EventCursor {
  private lastId: string | undefined;
  private retryMs: number | undefined;

  get canResume(): boolean {
    return this.lastId !== undefined;
  }

  get headers(): Record<string, string> {
    return { accept: 'text/event-stream', ...(this.lastId && { 'last-event-id': this.lastId }) };
  }

  /** How long to wait before asking for the rest. */
  delay(failures: number): number {
    const asked = this.retryMs === undefined ? undefined : Math.max(this.retryMs, SHORTEST_RETRY_MS);
    return failures === 0 ? (asked ?? reopenDelay(0)) : Math.max(asked ?? 0, reopenDelay(failures));
  }

  /** Whether the server has said when to come back, which a stream that merely broke has not. */
  get hasRetry(): boolean {
    return this.retryMs !== undefined;
  }

  forget(): void {
    this.lastId = undefined;
  }

  read(response: Response, onData: (data: string) => void, onEndpoint?: () => void): Promise<void> {
    return readEvents(response, {
      onRetry: (ms) => (this.retryMs = ms),
      onEvent: (event) => {
        if (event.id) this.lastId = event.id;
        if (carriesMessage(event)) onData(event.data);
        else if (event.event === 'endpoint') onEndpoint?.();
      },
    });
  }
}
