import type { Writable } from 'node:stream';
import { LIMITS } from '#shared/limits';

interface Letter {
  text: string;
}

/** Writes one message to a line. What the pipe has no room for waits here, where it can still be recalled. */
export class Outbox {
  private readonly queue = new Set<Letter>();

  constructor(private readonly pipe: Writable) {
    pipe.on('drain', () => this.flush());
  }

  /** A server that has stopped reading must not make its unread answers pile up. */
  get isFull(): boolean {
    return this.queue.size > 2 * LIMITS.waitingCalls;
  }

  post(letter: Letter): void {
    if (this.pipe.writableNeedDrain) this.queue.add(letter);
    else this.write(letter);
  }

  /** Returns whether the letter had not left yet. */
  recall(letter: Letter): boolean {
    return this.queue.delete(letter);
  }

  clear(): void {
    this.queue.clear();
  }

  private flush(): void {
    for (const letter of this.queue) {
      this.queue.delete(letter);
      if (!this.write(letter)) return;
    }
  }

  private write({ text }: Letter): boolean {
    // In valid JSON a line break can only stand between tokens.
    return this.pipe.write(`${text.replaceAll('\n', ' ').replaceAll('\r', ' ')}\n`);
  }
}
