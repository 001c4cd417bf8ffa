import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { LineSplitter, NEWLINE, type LongLine } from '#core/protocol/lines';
import { releaseAfter } from './memory';

export interface Line {
  /** The line and its line break. It is valid until the next line is read, and empty if the line is too long. */
  bytes: Buffer;
  /** What was kept of a line that is too long. */
  tooLong: LongLine | null;
  /** `false` if the stream ended before the line did. */
  ended: boolean;
}

const NOTHING = Buffer.alloc(0);

/** It reads only as fast as lines are taken, and a broken stream just ends. */
export async function* linesOf(stream: Readable, mostBytes = Infinity): AsyncGenerator<Line, undefined> {
  const ready: Line[] = [];
  const splitter = new LineSplitter(
    mostBytes,
    {
      onLine(bytes) {
        releaseAfter(bytes);
        ready.push({ bytes, tooLong: null, ended: bytes.at(-1) === NEWLINE });
      },
      onLongLine: (tooLong) => tooLong.ended && ready.push({ bytes: NOTHING, tooLong, ended: true }),
    },
    true,
  );
  const chunks: AsyncIterable<Buffer> = stream;
  try {
    for await (const chunk of chunks) {
      splitter.push(chunk);
      for (const line of ready.splice(0)) {
        yield line;
        // A loop that waits for its next line still holds the last one.
        line.bytes = NOTHING;
      }
    }
  } catch {
    return;
  }
  splitter.end();
  yield* ready;
}

/** Resolves when the stream can take more, or has closed. */
export async function send(stream: Writable, data: Buffer | string): Promise<void> {
  if (stream.write(data) || stream.destroyed) return;
  const done = new AbortController();
  await Promise.race(['drain', 'close'].map((event) => once(stream, event, done))).catch(() => undefined);
  done.abort();
}
