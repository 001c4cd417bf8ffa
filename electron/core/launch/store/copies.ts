import { existsSync, readdirSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { PACKAGE_COPY } from '#core/storage/formats';
import { StoredFile } from '#core/storage/stored-file';
import { copyFiles, dataIn, type Data } from './data-files';

const CopyRecord = z.object({
  /** The program that npx would choose, if it could. */
  program: z.string().nullable(),
  tree: z.array(z.object({ name: z.string(), version: z.string() })),
  /** The digest of each file that the package had once it was installed, by its path in `root`. */
  shipped: z.record(z.string(), z.string()),
  /** A server has really run from it. What only a trial wrote there is nobody's data. */
  hasServed: z.boolean(),
});
export type CopyRecord = z.infer<typeof CopyRecord>;

/** One installed version of a package. */
export interface Copy extends CopyRecord {
  /** The version, and after it the mark of its owner, if only one server may use it. */
  id: string;
  version: string;
  /** The whole install, with the dependencies. */
  folder: string;
  /** The package's own folder. */
  root: string;
}

// No version has an underscore.
export const copyId = (version: string, owner: string): string => (owner ? `${version}_${owner}` : version);
export const versionIn = (id: string): string => id.replace(/_.*/, '');

const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);

export const packagesIn = (store: string): string[] => namesIn(store).map((name) => name.replace('+', '/'));

/** The folder of one package in the store. A copy counts only once its record stands beside it. */
export class Copies {
  readonly folder: string;

  constructor(
    store: string,
    readonly name: string,
  ) {
    this.folder = join(store, name.replace('/', '+'));
  }

  get ids(): string[] {
    return namesIn(this.folder).flatMap((file) => /^(.+)\.json$/.exec(file)?.[1] ?? []);
  }

  /** The data of versions that were removed. */
  get keptFolders(): string[] {
    const kept = join(this.folder, 'kept');
    return namesIn(kept).map((name) => join(kept, name));
  }

  placeOf(id: string): Pick<Copy, 'id' | 'version' | 'folder' | 'root'> {
    const folder = join(this.folder, id);
    return { id, version: versionIn(id), folder, root: join(folder, 'node_modules', this.name) };
  }

  read(id: string): Copy | null {
    const place = this.placeOf(id);
    const record = this.fileOf(id).read();
    return record && existsSync(join(place.root, 'package.json')) ? { ...record, ...place } : null;
  }

  async write({ id, program, tree, shipped, hasServed }: Copy): Promise<void> {
    await this.fileOf(id).write({ program, tree, shipped, hasServed });
  }

  /** Where files go that had to make way. Nothing reads or deletes them. */
  setAsideFolder(id: string, now: number): string {
    return join(this.folder, 'set-aside', `${id}-${now}`);
  }

  /** Its data stays. `isWanted` is asked last, since a server may have started from it meanwhile. */
  async remove(copy: Copy, now: number, isWanted: () => boolean): Promise<void> {
    const data: Data = await dataIn(copy);
    const kept = join(this.folder, 'kept', `${copy.id}-${now}`);
    await copyFiles(data, copy.hasServed ? kept : this.setAsideFolder(copy.id, now));
    if (isWanted()) return;
    rmSync(this.fileOf(copy.id).path);
    await rm(copy.folder, { recursive: true, force: true });
  }

  private fileOf(id: string): StoredFile<CopyRecord> {
    return new StoredFile(join(this.folder, `${id}.json`), PACKAGE_COPY, CopyRecord);
  }
}
