import { readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { type SavedVersion, savedVersionSchema } from '#shared/edits';
import { unlessMissing } from '#core/storage/file-errors';
import { BACKUP_INDEX } from '#core/storage/formats';
import { SET_ASIDE, StoredFile } from '#core/storage/stored-file';
import { makeFolder, writeAtomically } from '#core/storage/write';
import { versionOf } from '#core/config/loaded-config';

const INDEX = 'index.json';
const MOST_BACKUPS = 50;
const MOST_BYTES = 50 * 1024 * 1024;

const recordSchema = savedVersionSchema.extend({
  /** The change created the file, so undoing it removes the file. */
  created: z.boolean(),
  bytes: z.number(),
});
const indexSchema = z.object({ config: z.string(), records: z.array(recordSchema) });

export type BackupRecord = z.infer<typeof recordSchema>;
export type BackupSide = 'before' | 'after';
const SIDES: BackupSide[] = ['before', 'after'];

/** The texts before and after each recent change of one config file. Writers hold that file's lock. */
export class Backups {
  readonly #folder: string;
  readonly #index: StoredFile<z.infer<typeof indexSchema>>;

  constructor(
    root: string,
    private readonly configPath: string,
  ) {
    this.#folder = join(root, versionOf(configPath));
    this.#index = new StoredFile(join(this.#folder, INDEX), BACKUP_INDEX, indexSchema);
  }

  /** Oldest first. */
  async list(): Promise<BackupRecord[]> {
    return this.#index.read()?.records ?? (await this.#salvage());
  }

  async text(id: number, side: BackupSide): Promise<string | null> {
    return unlessMissing(readFile(this.#pathOf(id, side), 'utf8'));
  }

  async find(version: string): Promise<string | undefined> {
    for (const { id } of (await this.list()).reverse()) {
      for (const side of SIDES) {
        const text = await this.text(id, side);
        if (text !== null && versionOf(text) === version) return text;
      }
    }
    return undefined;
  }

  /** Stores a change before making it with `write`, so that none is made without its backup. Returns its id. */
  async record(
    details: Omit<SavedVersion, 'id'>,
    texts: { before: string | null; after: string },
    write: () => Promise<void>,
  ): Promise<number> {
    const earlier = await this.list();
    const id = (earlier.at(-1)?.id ?? 0) + 1;
    const bytes = Buffer.byteLength(texts.before ?? '') + Buffer.byteLength(texts.after);
    const records = [...earlier, { ...details, id, created: texts.before === null, bytes }];
    await makeFolder(this.#folder);
    try {
      for (const side of SIDES) await writeAtomically(this.#pathOf(id, side), texts[side] ?? '');
      await this.#writeIndex(records);
      await write();
    } catch (error) {
      // If this fails too, `undo` passes over a record whose change is not in the file.
      await this.#keepOnly(earlier).catch(() => undefined);
      throw error;
    }
    let total = 0;
    const oldest = records.findLastIndex((record) => (total += record.bytes) > MOST_BYTES) + 1;
    const kept = records.slice(oldest).slice(-MOST_BACKUPS);
    // The change is made, so failing to prune is not its failure. The next change prunes again.
    await (kept.length < records.length ? this.#keepOnly(kept) : this.#sweep(kept)).catch(() => undefined);
    return id;
  }

  async markUndone(id: number): Promise<void> {
    const records = await this.list();
    await this.#writeIndex(
      records.map((record) => (record.id === id ? { ...record, undoable: false } : record)),
    );
  }

  /** Passes every stored text through `clean`, and returns how many backups that changed. */
  async rewrite(clean: (text: string) => string): Promise<number> {
    const records = await this.list();
    let count = 0;
    for (const record of records) {
      const changed: BackupSide[] = [];
      for (const side of SIDES) {
        const text = (await this.text(record.id, side)) ?? '';
        const cleaned = clean(text);
        if (cleaned === text) continue;
        await writeAtomically(this.#pathOf(record.id, side), cleaned);
        changed.push(side);
      }
      if (changed.length > 0) count++;
      // Undoing this change would bring back a value that is no longer known.
      if (changed.join() === 'before') record.undoable = false;
      record.keys = record.keys.filter((key) => clean(key) === key);
    }
    if (records.length > 0) await this.#keepOnly(records);
    return count;
  }

  #pathOf(id: number, side: BackupSide): string {
    return join(this.#folder, `${id}.${side}.yaml`);
  }

  async #names(): Promise<string[]> {
    return (await unlessMissing(readdir(this.#folder))) ?? [];
  }

  async #writeIndex(records: BackupRecord[]): Promise<void> {
    await this.#index.write({ config: this.configPath, records });
  }

  async #keepOnly(records: BackupRecord[]): Promise<void> {
    await this.#writeIndex(records);
    await this.#sweep(records);
  }

  async #sweep(records: BackupRecord[]): Promise<void> {
    const wanted = new Set(records.flatMap(({ id }) => SIDES.map((side) => this.#pathOf(id, side))));
    for (const name of await this.#names()) {
      const path = join(this.#folder, name);
      if (name !== INDEX && !SET_ASIDE.test(name) && !wanted.has(path)) await rm(path, { force: true });
    }
  }

  /** Without its index, a backup can still be read and restored. */
  async #salvage(): Promise<BackupRecord[]> {
    const ids = (await this.#names())
      .flatMap((name) => /^\d+(?=\.before\.yaml$)/.exec(name) ?? [])
      .map(Number);
    return Promise.all(
      ids
        .sort((a, b) => a - b)
        .map(async (id): Promise<BackupRecord> => {
          const { mtimeMs: time, size: bytes } = await stat(this.#pathOf(id, 'before'));
          return { id, time, cause: 'text', keys: [], undoable: false, created: false, bytes };
        }),
    );
  }
}
