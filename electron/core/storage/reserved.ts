// Linux can keep a sandboxed server from a path only by mounting over it, so something has to be there.
// A missing path is reserved with an empty folder or file, and is known again by its sticky bit.
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';

export const STICKY = 0o1000;

/** What a file holds that reserves `path`. It changes nothing, and Git stops at an empty `commondir`. */
export const reservingText = (path: string): string => (basename(path) === 'commondir' ? '.\n' : '');

/** Whether all that is at `path` is a sandbox's reservation. Everything else should take it as missing. */
export function isReserved(path: string): boolean {
  try {
    const entry = lstatSync(path, { throwIfNoEntry: false });
    if (!entry || (entry.mode & STICKY) === 0) return false;
    if (entry.isDirectory()) return readdirSync(path).length === 0;
    return entry.isFile() && readFileSync(path, 'utf8') === reservingText(path);
  } catch {
    return false;
  }
}
