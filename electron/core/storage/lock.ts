import { dirname } from 'node:path';
import { systemCodeOf, TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { type Clock, sleep } from '#core/base/clock';
import { makeFolder, removeUnfinishedWrites } from './write';

/** A lock that its holder has not touched for this long was left by a killed process. */
const STALE_LOCK_MS = 5000;
const LOCK_PATIENCE_MS = 60_000;
const LOCK_POLL_MS = 40;

async function acquire(path: string, clock: Clock): Promise<() => Promise<void>> {
  // Loaded late, because it hooks into `fs` and the process's exit as it loads.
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

/** Runs `work` as the only Talaria writer of `path`. */
export async function withLock<T>(path: string, clock: Clock, work: () => Promise<T>): Promise<T> {
  await makeFolder(dirname(path));
  const release = await acquire(path, clock);
  try {
    await removeUnfinishedWrites(path);
    return await work();
  } finally {
    await release().catch(() => undefined);
  }
}
