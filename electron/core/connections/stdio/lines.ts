import { Buffer } from 'node:buffer';
import type { Readable, Writable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { setImmediate } from 'node:timers';
import { LIMITS } from '#shared/limits';
import { onOneLine } from '#core/base/spans';

/** What is known of a line that passed the limit, each time more of it has been dropped. */
export interface LongLine {
  head: string;
  tail: string;
  bytes: number;
  ended: boolean;
}

export interface LineHandlers {
  onLine: (line: string) => void;
  onLongLine: (line: LongLine, isNew: boolean) => void;
  /** When it is known how long the current line is, it ends there, whatever line breaks it holds. */
  knownLength?: () => number | undefined;
}

const NEWLINE = 0x0a;
const TAIL_BYTES = 256;
const LINES_PER_TURN = 64;

/** Splits a stream in linear time and bounded memory, which `readline` does not. Resolves at its end. */
export function readLines(stream: Readable, maxBytes: number, handlers: LineHandlers): Promise<void> {
  let parts: Buffer[] = [];
  let bytes = 0;
  let long: LongLine | undefined;

  function drop(ended: boolean): void {
    const isNew = !long;
    // The decoder leaves out a character that the cut would split.
    const head = long?.head ?? new StringDecoder().write(Buffer.concat(parts, LIMITS.stderrLineBytes));
    const tail = (long?.tail ?? '') + Buffer.concat(parts.slice(-2)).subarray(-TAIL_BYTES).toString('latin1');
    long = { head, tail: tail.slice(-TAIL_BYTES), bytes, ended };
    parts = [];
    handlers.onLongLine(long, isNew);
  }

  function add(part: Buffer, ended: boolean): void {
    parts.push(part);
    bytes += part.length;
    if (bytes > maxBytes) drop(ended);
    else if (ended) handlers.onLine((parts.length === 1 ? part : Buffer.concat(parts)).toString());
    if (ended) [parts, bytes, long] = [[], 0, undefined];
  }

  function endOfLine(chunk: Buffer, start: number): { end: number; next: number } | undefined {
    const length = handlers.knownLength?.();
    const end = length === undefined ? chunk.indexOf(NEWLINE, start) : start + length - bytes;
    if (end === -1 || end > chunk.length) return undefined;
    return { end, next: length === undefined ? end + 1 : end };
  }

  stream.on('data', (chunk: Buffer) => {
    let start = 0;
    let lines = 0;
    for (let line; (line = endOfLine(chunk, start)); start = line.next, lines++)
      add(chunk.subarray(start, line.end), true);
    if (start < chunk.length) add(chunk.subarray(start), false);
    // Node reads up to 2 MB from one pipe before it turns to anything else.
    if (lines > LINES_PER_TURN) {
      stream.pause();
      setImmediate(() => stream.resume());
    }
  });

  return new Promise((resolve) => {
    const finish = (): void => {
      if (bytes > 0) add(Buffer.alloc(0), true);
      resolve();
    };
    stream.on('end', finish).on('close', finish).on('error', finish);
  });
}

/** The lines of one turn of the event loop leave in one write, as waking the reader costs more than all else. */
export function writeLine(stream: Writable, json: string): boolean {
  if (!stream.writableCorked) {
    stream.cork();
    setImmediate(() => stream.uncork());
  }
  return stream.write(`${onOneLine(json)}\n`);
}
