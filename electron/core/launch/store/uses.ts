import pLimit from 'p-limit';
import { z } from 'zod';
import { homeFile, type StoredFile } from '#core/storage/stored-file';

const CopyId = z.string().regex(/^\d[\w.+-]*$/);

const Use = z.object({
  server: z.string(),
  name: z.string(),
  /** The version, range or tag that its entry asked for. */
  wanted: z.string(),
  /** The copy that it last ran from, which has its data. */
  current: CopyId,
  previous: CopyId.nullable(),
  /** A newer release that waits for its next start. */
  next: CopyId.nullable(),
  /** When it was last known to be in a config. */
  seenAt: z.number(),
});
export type Use = z.infer<typeof Use>;

/** Which copy of which package each server uses. */
export class Uses {
  private readonly file: StoredFile<{ uses: Use[] }>;
  private readonly inTurn = pLimit(1);
  private known: Use[] | undefined;

  constructor(home: string) {
    this.file = homeFile(home, 'packages.json', z.object({ uses: z.array(Use) }));
  }

  get all(): Use[] {
    return (this.known ??= this.file.read()?.uses ?? []);
  }

  of(server: string, name: string): Use | undefined {
    return this.all.find((use) => use.server === server && use.name === name);
  }

  /** Entries that are written alike share one copy under npx, and so its data. Here they change copies together. */
  alike({ name, wanted, current }: Use): Use[] {
    return this.all.filter((use) => use.name === name && use.wanted === wanted && use.current === current);
  }

  set(...uses: Use[]): Promise<void> {
    const stays = ({ server, name }: Use): boolean =>
      !uses.some((use) => use.server === server && use.name === name);
    return this.change((all) => [...all.filter(stays), ...uses]);
  }

  /** A command may have run a server since the file was read, so it is read again. */
  change(edit: (all: Use[]) => Use[]): Promise<void> {
    return this.inTurn(async () => {
      const uses = edit(this.file.read()?.uses ?? []);
      await this.file.write({ uses });
      this.known = uses;
    });
  }
}
