import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import type { Clock } from '#core/base/clock';
import { Emitter } from '#core/base/emitter';
import { withLock } from '#core/storage/lock';
import { homeFile, type StoredFile } from '#core/storage/stored-file';
import type { Keychain } from './keychain';

const ACCOUNT = 'secret/';
/** How long a reading of the config waits for a keychain that may be showing an unlock prompt. */
const PATIENCE_MS = 3000;
/** Until then a failure stands, so that each save of the config does not raise a prompt. */
const ASK_AGAIN_MS = 30_000;

/** `stamp` changes with the value, which tells another process that its copy is stale. */
const indexSchema = z.object({ secrets: z.array(z.object({ name: z.string(), stamp: z.string() })) });
type Index = z.infer<typeof indexSchema>;

interface Lookup {
  stamp: string;
  value: Promise<string | undefined>;
  failedAt?: number;
}

/** The user's values for `${NAME}`. A file lists their names, so the keychain is asked only for what it has. */
export class StoredSecrets {
  /** A value came after `forStart` had stopped waiting for it. */
  readonly arrivedLate = new Emitter();

  private readonly index: StoredFile<Index>;
  private readonly lookups = new Map<string, Lookup>();
  private overdue = 0;

  constructor(
    private readonly keychain: Keychain,
    home: string,
    private readonly clock: Clock,
  ) {
    this.index = homeFile(home, 'secrets.json', indexSchema);
  }

  names(): string[] {
    return this.listed()
      .map(({ name }) => name)
      .sort();
  }

  async get(name: string): Promise<string | undefined> {
    return this.lookUp(name)?.value;
  }

  /** As `get`, but a slow keychain does not hold up the servers that need nothing from it. */
  async forStart(name: string): Promise<string | undefined> {
    const lookup = this.lookUp(name);
    if (!lookup) return undefined;
    return new Promise((resolve, reject) => {
      const cancel = this.clock.after(this.overdue > 0 ? 0 : PATIENCE_MS, () => {
        this.overdue++;
        reject(new TalariaError('unavailable', say('editing:secrets.waiting')));
        const settle = (): void => {
          if (--this.overdue === 0) this.arrivedLate.emit();
        };
        lookup.value.then(settle, settle);
      });
      lookup.value.then(resolve, reject).finally(cancel);
    });
  }

  /** For a reload that the user asked for, perhaps just after unlocking the keychain. */
  forgetFailures(): void {
    for (const [name, { failedAt }] of this.lookups) if (failedAt !== undefined) this.lookups.delete(name);
  }

  /** Asks the keychain itself, which may hold a value that a lost index no longer names. */
  peek(name: string): Promise<string | undefined> {
    return this.keychain.get(ACCOUNT + name);
  }

  async set(name: string, value: string): Promise<void> {
    await this.keychain.set(ACCOUNT + name, value);
    const stamp = randomUUID();
    await this.relist(name, [{ name, stamp }]);
    this.lookups.set(name, { stamp, value: Promise.resolve(value) });
  }

  async remove(name: string): Promise<void> {
    await this.keychain.delete(ACCOUNT + name);
    await this.relist(name, []);
    this.lookups.delete(name);
  }

  private listed(): Index['secrets'] {
    return this.index.read()?.secrets ?? [];
  }

  private async relist(name: string, entries: Index['secrets']): Promise<void> {
    await withLock(this.index.path, this.clock, async () => {
      const others = this.listed().filter((secret) => secret.name !== name);
      await this.index.write({ secrets: [...others, ...entries] });
    });
  }

  private lookUp(name: string): Lookup | undefined {
    const stamp = this.listed().find((secret) => secret.name === name)?.stamp;
    if (stamp === undefined) return undefined;
    const known = this.lookups.get(name);
    const isDue = known?.failedAt !== undefined && this.clock.elapsed() - known.failedAt > ASK_AGAIN_MS;
    if (known?.stamp === stamp && !isDue) return known;
    const lookup: Lookup = { stamp, value: this.peek(name) };
    lookup.value.catch(() => (lookup.failedAt = this.clock.elapsed()));
    this.lookups.set(name, lookup);
    return lookup;
  }
}
