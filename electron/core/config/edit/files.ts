import { randomUUID } from 'node:crypto';
import {
  access,
  constants,
  mkdir,
  open,
  readdir,
  readlink,
  realpath,
  rename,
  rm,
  stat,
} from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { type Clock, sleep } from '#core/clock';
import { messageOf, systemCodeOf, TalariaError } from '#shared/errors';
import { say } from '#shared/message';

export const PRIVATE_FILE = 0o600;
const PRIVATE_FOLDER = 0o700;
const TEMPORARY = '.talaria-tmp-';
/** A lock that its holder has not touched for this long was left by a killed process. */
const STALE_LOCK_MS = 5000;
const LOCK_PATIENCE_MS = 60_000;
const LOCK_POLL_MS = 40;

export async function unlessMissing<T>(work: Promise<T>): Promise<T | null> {
  try {
    return await work;
  } catch (error) {
    if (systemCodeOf(error) === 'ENOENT') return null;
    throw error;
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

/** Runs `work`, turning a system error into a sentence about the file at `path`. */
export async function explained<T>(path: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    const code = systemCodeOf(cause);
    if (cause instanceof TalariaError || code === undefined) throw cause;
    const reason = messageOf(cause);
    let message = say('editing:fileFailed', { path, reason });
    if (['ENOSPC', 'EDQUOT', 'EFBIG'].includes(code)) message = say('editing:diskFull', { path });
    if (['EACCES', 'EPERM', 'EROFS'].includes(code)) message = say('editing:denied', { path, reason });
    throw new TalariaError('failed', message, { cause });
  }
}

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

/** Not `write-file-atomic`: it ignores a short write, so a disk that fills up would leave half a file. */
export async function writeAtomically(
  path: string,
  data: Uint8Array | string,
  options: WriteOptions = {},
): Promise<void> {
  const old = await unlessMissing(stat(path));
  const temporary = join(dirname(path), `.${basename(path)}${TEMPORARY}${randomUUID()}`);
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
    await options.confirm?.();
    await rename(temporary, path);
  } finally {
    await rm(temporary, { force: true });
  }
}

async function acquire(path: string, clock: Clock): Promise<() => Promise<void>> {
  const { lock } = await import('proper-lockfile');
  const deadline = clock.elapsed() + LOCK_PATIENCE_MS;
  while (clock.elapsed() < deadline) {
    try {
      // Losing the lock is no reason to crash: a writer checks the file again just before replacing it.
      return await lock(path, { realpath: false, stale: STALE_LOCK_MS, onCompromised: () => undefined });
    } catch (error) {
      if (systemCodeOf(error) !== 'ELOCKED') throw error;
    }
    await sleep(clock, LOCK_POLL_MS);
  }
  throw new TalariaError('unavailable', say('editing:locked', { path }));
}

/** Runs `work` as the only Talaria writer of `path`, after clearing what a killed writer left beside it. */
export async function withLock<T>(path: string, clock: Clock, work: () => Promise<T>): Promise<T> {
  const folder = dirname(path);
  await makeFolder(folder);
  const release = await acquire(path, clock);
  try {
    for (const name of await readdir(folder)) {
      if (name.startsWith(`.${basename(path)}${TEMPORARY}`)) await rm(join(folder, name), { force: true });
    }
    return await work();
  } finally {
    await release().catch(() => undefined);
  }
}
