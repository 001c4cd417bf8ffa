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

export interface LineHandlers<Line = string> {
  onLine: (line: Line) => void;
  onLongLine: (line: LongLine, isNew: boolean) => void;
  /** When it is known how long the current line is, it ends there, whatever line breaks it holds. */
  knownLength?: () => number | undefined;
}

export const NEWLINE = 0x0a;
const TAIL_BYTES = 256;
const LINES_PER_TURN = 64;

/** Splits bytes into lines in linear time and bounded memory, which `readline` does not. */
export class LineSplitter {
  private parts: Buffer[] = [];
  private bytes = 0;
  private long: LongLine | undefined;

  constructor(
    private readonly maxBytes: number,
    private readonly handlers: LineHandlers<Buffer>,
    /** Whoever passes lines on as they are is spared a copy if they keep their break. */
    private readonly keepsBreaks = false,
  ) {}

  /** Returns how many lines the chunk has ended. */
  push(chunk: Buffer): number {
    let lines = 0;
    let start = 0;
    for (; ; lines++) {
      const length = this.handlers.knownLength?.();
      const end = length === undefined ? chunk.indexOf(NEWLINE, start) : start + length - this.bytes;
      if (end === -1 || end > chunk.length) break;
      const next = length === undefined ? end + 1 : end;
      this.add(chunk.subarray(start, this.keepsBreaks ? next : end), end - start, true);
      start = next;
    }
    if (start < chunk.length) this.add(chunk.subarray(start), chunk.length - start, false);
    return lines;
  }

  /** The stream has ended, perhaps within a line. */
  end(): void {
    if (this.bytes > 0) this.add(Buffer.alloc(0), 0, true);
  }

  private add(part: Buffer, length: number, ended: boolean): void {
    const { parts } = this;
    parts.push(part);
    this.bytes += length;
    if (this.bytes > this.maxBytes) this.drop(ended);
    else if (ended) this.handlers.onLine(parts.length === 1 ? part : Buffer.concat(parts));
    if (!ended) return;
    this.parts = [];
    this.bytes = 0;
    this.long = undefined;
  }

  private drop(ended: boolean): void {
    const { long, parts, bytes } = this;
    const headBytes = Math.min(bytes, LIMITS.stderrLineBytes);
    // The decoder leaves out a character that the cut would split.
    const head = long?.head ?? new StringDecoder().write(Buffer.concat(parts, headBytes));
    const tail = (long?.tail ?? '') + Buffer.concat(parts.slice(-2)).subarray(-TAIL_BYTES).toString('latin1');
    this.long = { head, tail: tail.slice(-TAIL_BYTES), bytes, ended };
    this.parts = [];
    this.handlers.onLongLine(this.long, !long);
  }
}

/** Reads a stream line by line, and resolves at its end. */
export function readLines(stream: Readable, maxBytes: number, handlers: LineHandlers): Promise<void> {
  const splitter = new LineSplitter(maxBytes, {
    ...handlers,
    onLine: (bytes) => handlers.onLine(bytes.toString()),
  });
  stream.on('data', (chunk: Buffer) => {
    // Node reads up to 2 MB from one pipe before it turns to anything else.
    if (splitter.push(chunk) <= LINES_PER_TURN) return;
    stream.pause();
    setImmediate(() => stream.resume());
  });

  return new Promise((resolve) => {
    const finish = (): void => {
      splitter.end();
      resolve();
    };
    stream.on('end', finish).on('close', finish).on('error', finish);
  });
}

/**
 * The lines of one turn of the event loop leave in one write, as waking the reader costs more than all else.
 * One that `isAlone` does not wait for others.
 */
export function writeLine(stream: Writable, json: string, isAlone = false): boolean {
  if (!isAlone && !stream.writableCorked) {
    stream.cork();
    setImmediate(() => stream.uncork());
  }
  return stream.write(`${onOneLine(json)}\n`);
}
