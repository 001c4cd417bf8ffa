import pLimit from 'p-limit';
import { z } from 'zod';
import { Emitter } from '#core/base/emitter';
import { homeFile, type StoredFile } from '#core/storage/stored-file';

/** The oldest of each kind make way, as nothing tells that a server has left a config which is not in use. */
const MOST_RECORDS = 2000;

const checkSchema = z.object({ key: z.string(), latest: z.string().nullable(), at: z.number() });
const switchSchema = z.object({
  key: z.string(),
  from: z.string().nullable(),
  to: z.string(),
  /** How the entry named its package before. */
  word: z.string(),
});
const schema = z.object({ checks: z.array(checkSchema), switches: z.array(switchSchema) });

export type Switch = z.infer<typeof switchSchema>;
type Records = z.infer<typeof schema>;

const replacing = <Item extends { key: string }>(items: Item[], key: string, item: Item | null): Item[] =>
  [...items.filter((other) => other.key !== key), ...(item ? [item] : [])].slice(-MOST_RECORDS);

/** What the registries last said, and each server's last update. A command may write too, so it is read each time. */
export class UpdateRecords {
  readonly changed = new Emitter();
  private readonly file: StoredFile<Records>;
  private readonly inTurn = pLimit(1);

  constructor(home: string) {
    this.file = homeFile(home, 'updates.json', schema);
  }

  read(): Records {
    return this.file.read() ?? { checks: [], switches: [] };
  }

  /** With no `latest`, the last one that was heard stays. */
  noteCheck(key: string, at: number, latest: string | undefined): Promise<void> {
    return this.change(({ checks, switches }) => {
      const known = latest ?? checks.find((check) => check.key === key)?.latest ?? null;
      return { switches, checks: replacing(checks, key, { key, at, latest: known }) };
    });
  }

  setSwitch(key: string, made: Omit<Switch, 'key'> | null): Promise<void> {
    return this.change(({ checks, switches }) => ({
      checks,
      switches: replacing(switches, key, made && { key, ...made }),
    }));
  }

  private change(next: (records: Records) => Records): Promise<void> {
    return this.inTurn(async () => {
      await this.file.write(next(this.read()));
      this.changed.emit();
    });
  }
}
