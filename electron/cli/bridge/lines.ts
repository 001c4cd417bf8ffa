import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { releaseAfter } from './memory';

const NEWLINE = 0x0a;

export interface Line {
  /** With its line break, until the next line is asked for. Of a line that is too long, only the start and the end. */
  bytes: Buffer;
  tooLong: boolean;
  /** `false` if the stream ended before the line did. */
  ended: boolean;
}

/** Splits a stream in linear time. It reads only as fast as lines are taken, and a broken stream just ends. */
export async function* linesOf(stream: Readable, mostBytes = Infinity): AsyncGenerator<Line, undefined> {
  let parts: Buffer[] = [];
  let length = 0;
  const take = (ended: boolean): Line => {
    const line = { bytes: Buffer.concat(parts), tooLong: length - Number(ended) > mostBytes, ended };
    [parts, length] = [[], 0];
    releaseAfter(line.bytes);
    return line;
  };
  const chunks: AsyncIterable<Buffer> = stream;
  try {
    for await (const chunk of chunks) {
      for (let start = 0; start < chunk.length;) {
        const lineBreak = chunk.indexOf(NEWLINE, start);
        const end = lineBreak === -1 ? chunk.length : lineBreak + 1;
        parts.push(chunk.subarray(start, end));
        length += end - start;
        if (length > mostBytes + 1) parts.splice(1, parts.length - 3);
        start = end;
        if (lineBreak === -1) continue;
        const line = take(true);
        yield line;
        // A loop that waits for its next line still holds the last one.
        line.bytes = Buffer.alloc(0);
      }
    }
  } catch {
    return;
  }
  if (length > 0) yield take(false);
}

/** Resolves when the stream can take more, or has closed. */
export async function send(stream: Writable, data: Buffer | string): Promise<void> {
  if (stream.write(data) || stream.destroyed) return;
  const done = new AbortController();
  await Promise.race(['drain', 'close'].map((event) => once(stream, event, done))).catch(() => undefined);
  done.abort();
}
