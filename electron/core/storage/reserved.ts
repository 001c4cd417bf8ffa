// Linux can keep a sandboxed server from a path only by mounting over it, so something has to be there.
// A missing path is reserved with an empty folder, which Git does not show, and is known again by its sticky bit.
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';

export const STICKY = 0o1000;

/** Git stops at a folder of these names, so they are reserved with a text that changes nothing. */
export const RESERVING_TEXTS = new Map([
  ['commondir', '.\n'],
  ['config.worktree', ''],
]);

/** Whether all that is at `path` is a sandbox's reservation. Everything else should take it as missing. */
export function isReserved(path: string): boolean {
  try {
    const entry = lstatSync(path, { throwIfNoEntry: false });
    if (!entry || (entry.mode & STICKY) === 0) return false;
    if (entry.isDirectory()) return readdirSync(path).length === 0;
    return entry.isFile() && readFileSync(path, 'utf8') === RESERVING_TEXTS.get(basename(path));
  } catch {
    return false;
  }
}
