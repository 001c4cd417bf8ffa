import type { Writable } from 'node:stream';
import { writeLine } from '#core/protocol/lines';

interface Letter {
  text: string;
  isAlone?: boolean;
  onSent?: () => void;
}

/** Writes one message to a line. What the pipe has no room for waits here, where it can still be recalled. */
export class Outbox {
  private readonly queue = new Set<Letter>();

  constructor(private readonly pipe: Writable) {
    pipe.on('drain', () => this.flush());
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
    for (const { onSent } of this.queue) onSent?.();
    this.queue.clear();
  }

  private flush(): void {
    for (const letter of this.queue) {
      this.queue.delete(letter);
      if (!this.write(letter)) return;
    }
  }

  private write({ text, isAlone, onSent }: Letter): boolean {
    onSent?.();
    return writeLine(this.pipe, text, isAlone);
  }
}
