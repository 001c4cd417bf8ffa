import { existsSync, readdirSync, readFileSync, rmSync, type Dirent } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import { z } from 'zod';
import { PACKAGE_COPY } from '#core/storage/formats';
import { StoredFile } from '#core/storage/stored-file';
import { makeFolder } from '#core/storage/write';
import { copyFiles, dataIn, filesIn, only, writtenSinceInstall, type Data } from './data-files';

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
export const isOwnedBy = (id: string, owner: string): boolean => id === copyId(versionIn(id), owner);

const entriesIn = (folder: string): Dirent[] =>
  existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
/** A file manager leaves files of its own wherever it has looked. */
const foldersIn = (folder: string): string[] =>
  entriesIn(folder).flatMap((entry) => (entry.isFile() ? [] : entry.name));

export const packagesIn = (store: string): string[] => foldersIn(store).map((name) => name.replace('+', '/'));

const keptId = (name: string): string => name.replace(/-\d+$/, '');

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
    return entriesIn(this.folder).flatMap(({ name }) => /^(\d.*)\.json$/.exec(name)?.[1] ?? []);
  }

  /** With those that were removed, and those that have lost their record. */
  get idsWithData(): string[] {
    const present = foldersIn(this.folder).filter((name) => /^\d/.test(name));
    return [...new Set([...present, ...foldersIn(join(this.folder, 'kept')).map(keptId)])];
  }

  /** While an install's scripts run, this file holds the id of its folder. */
  get unfinishedNote(): string {
    return join(this.folder, 'unfinished');
  }

  get unfinished(): string | null {
    const id = existsSync(this.unfinishedNote) ? readFileSync(this.unfinishedNote, 'utf8') : '';
    return /^\d[\w.+-]*$/.test(id) && !this.ids.includes(id) ? id : null;
  }

  /** What servers last wrote in a copy, whether it is whole, damaged or removed. */
  async dataOf(id: string): Promise<Data | null> {
    const { folder, root } = this.placeOf(id);
    const copy = this.read(id);
    if (copy?.hasServed) return dataIn(copy);
    if (!copy && existsSync(root) && id !== this.unfinished) return writtenSinceInstall(folder, root);
    const kept = foldersIn(join(this.folder, 'kept')).filter((name) => keptId(name) === id);
    const last = kept.sort().at(-1);
    return last === undefined ? null : filesIn(join(this.folder, 'kept', last));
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

  /** Clears the place of a copy that cannot be read, and keeps its data for the next one. */
  async setAsideDamaged(id: string, now: number): Promise<void> {
    const { folder, root } = this.placeOf(id);
    if (existsSync(folder)) {
      await copyFiles(await writtenSinceInstall(folder, root), this.keptFolder(id, now));
      const aside = this.setAsideFolder(id, now);
      await makeFolder(dirname(aside));
      await rename(folder, aside);
    }
    await rm(this.fileOf(id).path, { force: true });
  }

  /** Its data stays. `isWanted` is asked last, since a server may have started from it meanwhile. */
  async remove(copy: Copy, now: number, isWanted: () => boolean): Promise<void> {
    const aside = this.setAsideFolder(copy.id, now);
    await copyFiles(await dataIn(copy), copy.hasServed ? this.keptFolder(copy.id, now) : aside);
    // A package may only wrap another, which then keeps the data.
    const isElsewhere = (path: string): boolean =>
      relative(copy.root, join(copy.folder, path))
        .split(sep)
        .some((part) => part === '..' || part === 'node_modules');
    await copyFiles(only(await writtenSinceInstall(copy.folder), isElsewhere), aside);
    if (isWanted()) return;
    rmSync(this.fileOf(copy.id).path);
    await rm(copy.folder, { recursive: true, force: true });
  }

  private keptFolder(id: string, now: number): string {
    return join(this.folder, 'kept', `${id}-${now}`);
  }

  private fileOf(id: string): StoredFile<CopyRecord> {
    return new StoredFile(join(this.folder, `${id}.json`), PACKAGE_COPY, CopyRecord);
  }
}
