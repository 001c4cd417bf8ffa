import { readdir, readFile, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { unlessMissing } from '#core/storage/file-errors';
import { makeFolder, PRIVATE_FILE, writeAtomically } from '#core/storage/write';
import type { EditPreview } from '#shared/edits';
import type { AppId } from '#shared/import';

const SIDES = ['before', 'after'] as const;
/** Besides those that Disconnect still needs. */
const PAIRS_KEPT = 5;

/** One app's file on either side of each change. Only the user can read them: they hold whatever secrets it did. */
export class AppBackups {
  private readonly folder: string;

  constructor(home: string, app: AppId) {
    this.folder = join(home, 'app-backups', app);
  }

  pathOf(name: string, side: (typeof SIDES)[number] = 'before'): string {
    return join(this.folder, name, side);
  }

  /** Returns the name of the new pair. */
  async save(path: string, texts: EditPreview, time: number): Promise<string> {
    const stamp = new Date(time).toISOString().replaceAll(':', '-');
    const name = `${stamp}-${(await this.names()).length}-${basename(path)}`;
    await makeFolder(join(this.folder, name));
    for (const side of SIDES)
      await writeAtomically(this.pathOf(name, side), texts[side], { mode: PRIVATE_FILE });
    return name;
  }

  /** `undefined` if the user has deleted them. */
  async read(name: string): Promise<EditPreview | undefined> {
    const [before, after] = await Promise.all(
      SIDES.map((side) => unlessMissing(readFile(this.pathOf(name, side), 'utf8'))),
    );
    return typeof before === 'string' && typeof after === 'string' ? { before, after } : undefined;
  }

  /** For when no record names any of them. */
  async prune(): Promise<void> {
    for (const name of (await this.names()).slice(0, -PAIRS_KEPT))
      await rm(join(this.folder, name), { recursive: true });
  }

  private async names(): Promise<string[]> {
    return ((await unlessMissing(readdir(this.folder))) ?? []).sort();
  }
}
