import { Buffer } from 'node:buffer';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { LIMITS } from '#shared/limits';
import { isTooLarge } from '#core/protocol/codec';
import { tooLarge } from '../failures';
import { tooHeavyToParse, tooManyParts } from '../rpc/weight';
import { mediaType } from './http-failure';

const ERROR_BODY_BYTES = 1024 * 1024;
/** Room for an event's other fields, and for the start of the next in the same chunk. */
const EVENT_SLACK_BYTES = 2 ** 20;
const BLANK_LINE = /\n\r?\n/;
const LINE_END = /\r\n?|\n/g;
const EVENTS_PER_TURN = 64;

export const isEventStream = (response: Response): boolean =>
  response.ok && mediaType(response) === 'text/event-stream';

export async function discard(response: Response): Promise<void> {
  await response.body?.cancel().catch(() => undefined);
}

function parsable(text: string): string {
  const refusal = isTooLarge(text) ? tooLarge() : tooHeavyToParse(text);
  if (refusal) throw refusal;
  return text;
}

export async function readText(response: Response, maxBytes: number = LIMITS.messageBytes): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw tooLarge(maxBytes);
    chunks.push(chunk);
  }
  return parsable(Buffer.concat(chunks).toString());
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
  // The parser's own limit counts only the data, but each of its lines costs memory and keeps its whole chunk.
  let unfinished = { bytes: 0, lines: 0 };
  let hasEnded = false;
  const parser = createParser({
    onRetry,
    onEvent({ id, event, data }) {
      events++;
      unfinished = { bytes: 0, lines: 0 };
      // An event that was never closed may have been cut short, so resuming must not skip it.
      onEvent({ id: hasEnded ? undefined : id, event, data: parsable(data) });
    },
  });
  const decoder = new TextDecoder();
  for await (const chunk of response.body ?? []) {
    const text = decoder.decode(chunk, { stream: true });
    if (BLANK_LINE.test(text)) unfinished = { bytes: 0, lines: 0 };
    else unfinished.lines += text.match(LINE_END)?.length ?? 0;
    unfinished.bytes += chunk.length;
    if (unfinished.bytes > LIMITS.messageBytes + EVENT_SLACK_BYTES) throw tooLarge();
    if (unfinished.lines > LIMITS.linesPerEvent) throw tooManyParts('lines', LIMITS.linesPerEvent);
    parser.feed(text);
    if (events > EVENTS_PER_TURN) events = await nextTurn(0);
  }
  // Some servers end the stream in place of the blank line that closes their last event.
  hasEnded = true;
  parser.feed('\n\n');
}

export const carriesMessage = ({ event }: EventSourceMessage): boolean => !event || event === 'message';
