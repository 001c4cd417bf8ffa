import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { z } from 'zod';
import type { Clock } from '#core/base/clock';
import type { Keychain } from '#core/secrets/keychain';
import { homeFile, type StoredFile } from '#core/storage/stored-file';
import { isAccountOf } from './keychain-store';

/** Long enough for an undo, a restored backup, or a spell with another config. */
const GRACE_MS = 30 * 24 * 3_600_000;

const entrySchema = z.object({
  account: z.string(),
  /** When the config was first found not to have this server at this URL. */
  missingSince: z.number().nullable(),
});
type Entry = z.infer<typeof entrySchema>;

/** Each server that has had a sign-in or the offer of one, by keychain account. It finds the tokens of those that are gone. */
export class KnownSignIns {
  private readonly file: StoredFile<{ known: Entry[] }>;
  private readonly noted = new Set<string>();
  private readonly inTurn = pLimit(1);

  constructor(private readonly services: { home: string; clock: Clock; keychain: Keychain }) {
    const schema = z.object({ known: z.array(entrySchema) });
    this.file = homeFile(services.home, 'sign-ins.json', schema);
  }

  get settled(): Promise<unknown> {
    return this.inTurn(() => undefined);
  }

  /** Returns whether the account is new. */
  async note(account: string): Promise<boolean> {
    if (this.noted.has(account)) return false;
    this.noted.add(account);
    const noting = this.inTurn(async () => {
      const known = this.read();
      if (known.some((entry) => entry.account === account)) return false;
      await this.file.write({ known: [...known, { account, missingSince: null }] });
      return true;
    });
    // A browser that opens for what cannot be remembered would open at every start.
    return noting.catch(() => false);
  }

  /** Deletes from the keychain what has not been among `configured` for 30 days. */
  sweep(configured: string[]): Promise<void> {
    return this.inTurn(async () => {
      const [before, now] = [this.read(), this.services.clock.now()];
      const known = before.map(({ account, missingSince }) => ({
        account,
        missingSince: configured.includes(account) ? null : (missingSince ?? now),
      }));
      if (!isDeepStrictEqual(known, before)) await this.file.write({ known });
      await this.delete(known.filter(({ missingSince }) => now - (missingSince ?? now) >= GRACE_MS));
    });
  }

  /** Deletes from the keychain what `server` has under any URL. Returns whether it is known here. */
  forget(server: string): Promise<boolean> {
    return this.inTurn(async () => {
      const entries = this.read().filter(({ account }) => isAccountOf(server, account));
      await this.delete(entries);
      return entries.length > 0;
    });
  }

  private async delete(entries: Entry[]): Promise<void> {
    for (const { account } of entries) {
      await this.services.keychain.delete(account);
      await this.file.write({ known: this.read().filter((entry) => entry.account !== account) });
      this.noted.delete(account);
    }
  }

  private read(): Entry[] {
    return this.file.read()?.known ?? [];
  }
}
