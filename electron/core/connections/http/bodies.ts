import { Buffer } from 'node:buffer';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { LIMITS } from '#shared/limits';
import { tooLarge } from '../failures';
import { isTooLarge } from '../rpc/messages';
import { mediaType } from './http-failure';

const ERROR_BODY_BYTES = 1024 * 1024;
const EVENT_FIELDS_LENGTH = 1024;
const EVENTS_PER_TURN = 64;

export const isEventStream = (response: Response): boolean =>
  response.ok && mediaType(response) === 'text/event-stream';

export async function discard(response: Response): Promise<void> {
  await response.body?.cancel().catch(() => undefined);
}

export async function readText(response: Response, maxBytes: number = LIMITS.messageBytes): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

/** The status already says what went wrong, so a body that cannot be read is no further error. */
export const readErrorText = (response: Response): Promise<string> =>
  readText(response, ERROR_BODY_BYTES).catch(() => '');

export interface EventHandlers {
  onEvent: (event: EventSourceMessage) => void;
  onRetry?: (ms: number) => void;
}

/** Resolves when the server ends the stream, and rejects when it breaks. */
export async function readEvents(response: Response, { onEvent, onRetry }: EventHandlers): Promise<void> {
  let events = 0;
  const parser = createParser({
    maxBufferSize: LIMITS.messageBytes + EVENT_FIELDS_LENGTH,
    onRetry,
    onEvent(event) {
      if (isTooLarge(event.data)) throw tooLarge();
      events++;
      onEvent(event);
    },
    onError({ type }) {
      if (type === 'max-buffer-size-exceeded') throw tooLarge();
    },
  });
  const decoder = new TextDecoder();
  for await (const chunk of response.body ?? []) {
    parser.feed(decoder.decode(chunk, { stream: true }));
    if (events > EVENTS_PER_TURN) events = await nextTurn(0);
  }
}

export const carriesMessage = ({ event }: EventSourceMessage): boolean => !event || event === 'message';
