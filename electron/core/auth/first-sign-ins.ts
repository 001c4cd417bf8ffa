import { join } from 'node:path';
import pLimit from 'p-limit';
import { z } from 'zod';
import { StoredFile } from '../storage/stored-file';

/** Decides when the browser may open unasked: once for each server, and for one server at a time. */
export class FirstSignIns {
  private readonly file: StoredFile<{ known: string[] }>;
  private readonly noted = new Set<string>();
  private readonly inTurn = pLimit(1);
  private line: Promise<boolean> | undefined;

  constructor(home: string) {
    const schema = z.object({ known: z.array(z.string()) });
    this.file = new StoredFile(join(home, 'sign-ins.json'), { version: 1, schema });
  }

  /** Notes that a server has had a sign-in or the offer of one. Answers whether that is new. */
  async note(id: string): Promise<boolean> {
    if (this.noted.has(id)) return false;
    this.noted.add(id);
    const noting = this.inTurn(async () => {
      const { known = [] } = this.file.read() ?? {};
      if (known.includes(id)) return false;
      await this.file.write({ known: [...known, id] });
      return true;
    });
    // What cannot be remembered would happen at every start.
    return noting.catch(() => false);
  }

  /** Runs `offer` after those before it. Once the user lets one go (`false`), the rest wait for a click. */
  queue(offer: () => Promise<boolean>): void {
    const turn = (this.line ?? Promise.resolve(true)).then((goesOn) => goesOn && offer()).catch(() => false);
    this.line = turn;
    void turn.then(() => {
      if (this.line === turn) this.line = undefined;
    });
  }

  get settled(): Promise<unknown> {
    return this.inTurn(() => undefined);
  }
}
