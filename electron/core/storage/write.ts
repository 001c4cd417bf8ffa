import { randomUUID } from 'node:crypto';
import {
  access,
  constants,
  mkdir,
  open,
  readdir,
  rename,
  rm,
  stat,
  readlink,
  realpath,
} from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { systemCodeOf, TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { unlessMissing } from './file-errors';

export const PRIVATE_FILE = 0o600;
const PRIVATE_FOLDER = 0o700;
const HELD = ['EPERM', 'EACCES', 'EBUSY'];
const LONGEST_RENAME_WAIT_MS = 1500;

const temporaryPrefix = (path: string): string => `.${basename(path)}.talaria-tmp-`;

/** A rename would replace a read-only file without complaint, and so would root. */
export async function requireWritable(path: string): Promise<void> {
  const stats = await unlessMissing(stat(path));
  if (!stats) return;
  if ((stats.mode & 0o222) === 0) throw new TalariaError('failed', say('editing:readOnly', { path }));
  await access(path, constants.W_OK);
}

export async function makeFolder(path: string): Promise<void> {
  await mkdir(path, { recursive: true, mode: PRIVATE_FOLDER });
}

interface WriteOptions {
  /** By default the file keeps its mode, and a new one is private. */
  mode?: number;
  /** Runs last before the new content takes the file's place, and may throw to stop that. */
  confirm?: () => Promise<void>;
}

/** On Windows a rename fails for as long as a virus scanner or an indexer has either file open. */
async function replace(temporary: string, path: string, { confirm }: WriteOptions): Promise<void> {
  for (let waitMs = 10; ; waitMs *= 2) {
    await confirm?.();
    try {
      await rename(temporary, path);
      return;
    } catch (error) {
      if (waitMs > LONGEST_RENAME_WAIT_MS || !HELD.includes(systemCodeOf(error) ?? '')) throw error;
    }
    await delay(waitMs);
  }
}

/** Not `write-file-atomic`: it ignores a short write, so a disk that fills up would leave half a file. */
export async function writeAtomically(
  path: string,
  data: Uint8Array | string,
  options: WriteOptions = {},
): Promise<void> {
  const old = await unlessMissing(stat(path));
  const temporary = join(dirname(path), temporaryPrefix(path) + randomUUID());
  try {
    const file = await open(temporary, 'wx', PRIVATE_FILE);
    try {
      await file.writeFile(data);
      // Only root may give a file away. Anyone else becomes the owner of a file they were allowed to write.
      if (old) await file.chown(old.uid, old.gid).catch(() => undefined);
      await file.chmod(options.mode ?? old?.mode ?? PRIVATE_FILE);
      await file.sync();
    } finally {
      await file.close();
    }
    await replace(temporary, path, options);
  } finally {
    await rm(temporary, { force: true });
  }
}

/** Clears what a killed writer left beside `path`. Only safe while nobody else writes it. */
export async function removeUnfinishedWrites(path: string): Promise<void> {
  const folder = dirname(path);
  for (const name of await readdir(folder)) {
    if (name.startsWith(temporaryPrefix(path))) await rm(join(folder, name), { force: true });
  }
}

/** Where `path` leads, even if that file or its folder does not exist yet. */
export async function targetOf(path: string): Promise<string> {
  const existing = await unlessMissing(realpath(path));
  if (existing !== null) return existing;
  const folder = await targetOf(dirname(resolve(path)));
  const link = await unlessMissing(readlink(path));
  return link === null ? join(folder, basename(path)) : targetOf(resolve(folder, link));
}
