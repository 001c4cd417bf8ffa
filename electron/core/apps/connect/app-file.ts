import { existsSync } from 'node:fs';
import { rm, rmdir, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { EditableFile } from '#core/editing/editable-file';
import { explained, unlessMissing } from '#core/storage/file-errors';
import { targetOf, makeFolder, requireWritable } from '#core/storage/write';
import { pathsOf, type App, type AppContext } from '../apps';
import { AppDocument } from './app-document';

/** The last of an app's files that exists, else the first whose folder does, else its usual one. */
export function pathOf(app: App, machine: AppContext): string {
  const paths = pathsOf(app, machine);
  return paths.findLast(existsSync) ?? paths.find((path) => existsSync(dirname(path))) ?? paths[0] ?? '';
}

/** An app that has run has its file, or a folder of its own for it. */
export function isInstalled(path: string, { userHome }: AppContext): boolean {
  return existsSync(path) || (dirname(path) !== userHome && existsSync(dirname(path)));
}

/** An app's config as it was at one moment, through any symlink. */
export class AppFile {
  private constructor(
    private readonly file: EditableFile,
    readonly document: AppDocument,
    readonly mode: number | undefined,
  ) {}

  static read(app: App, path: string): Promise<AppFile> {
    return explained(path, async () => {
      const file = await EditableFile.read(await targetOf(path), app.mostBytes);
      const mode = (await unlessMissing(stat(file.path)))?.mode;
      return new AppFile(file, new AppDocument(app, path, file.text), mode);
    });
  }

  /** The outermost part of its path that writing it would make. */
  get missingPart(): string | undefined {
    let missing: string | undefined;
    for (let part = this.file.path; !existsSync(part); part = dirname(part)) missing = part;
    return missing;
  }

  requireWritable(): Promise<void> {
    return explained(this.document.path, () => requireWritable(this.file.path));
  }

  /** Fails if the app has written the file since it was read. */
  replace(text: string, mode?: number): Promise<void> {
    return explained(this.document.path, async () => {
      await makeFolder(dirname(this.file.path));
      await this.file.replace(text, mode);
    });
  }

  /** Removes the file, and the folders up to `outermost` that it leaves empty. */
  async remove(outermost: string): Promise<void> {
    await explained(this.document.path, () => rm(this.file.path, { force: true }));
    for (let folder = dirname(this.file.path); folder.startsWith(outermost); folder = dirname(folder))
      await rmdir(folder).catch(() => undefined);
  }
}
