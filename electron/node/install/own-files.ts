import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Cancel } from '#core/base/clock';

const LOOK_EVERY_MS = 5000;

/** The archive of a desktop package, else the command itself. Every install and build writes it anew. */
const OWN_FILE = /^.*\.asar(?=[/\\]|$)/.exec(import.meta.dirname)?.[0] ?? join(import.meta.dirname, 'cli.js');

/** Electron's `fs` shows an archive as a folder that never changes. */
function stampOf(path: string): string | undefined {
  const noAsar: unknown = Reflect.get(process, 'noAsar');
  Reflect.set(process, 'noAsar', true);
  const stats = statSync(path, { throwIfNoEntry: false });
  Reflect.set(process, 'noAsar', noAsar);
  return stats && `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
}

const atStart = stampOf(OWN_FILE);

/** Whether another version lies where this one was loaded from, so that what is not loaded yet is gone. */
export function wasReplaced(): boolean {
  const now = stampOf(OWN_FILE);
  return atStart !== undefined && now !== undefined && now !== atStart;
}

/** Calls `onReplaced` once. It waits for two checks in a row, so that the installer has written the other files too. */
export function watchOwnFiles(onReplaced: () => void): Cancel {
  let looks = 0;
  const looking = setInterval(() => {
    looks = wasReplaced() ? looks + 1 : 0;
    if (looks < 2) return;
    clearInterval(looking);
    onReplaced();
  }, LOOK_EVERY_MS).unref();
  return () => clearInterval(looking);
}
