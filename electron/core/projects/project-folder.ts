import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isReserved } from '#core/storage/reserved';
import { isInside } from '#core/base/paths';

export const PROJECT_FILE = '.talaria.yaml';

/** Where desktop apps are installed or keep their data. Started from a launcher, an app runs its servers there. */
const APP_FOLDERS = [
  /\.app(\/Contents(\/|$)|$)/,
  /^\/(Applications|snap|app\/(bin|extra)|usr\/(bin|lib\w*|share)|tmp\/\.mount_[^/]+)(\/|$)/,
  /\/Library\/Application Support(\/|$)/,
  /^[A-Z]:\\(Windows|Program Files[^\\]*)(\\|$)|\\AppData\\(Roaming|Local\\(?!Temp\b))/i,
];

/** One spelling for each folder. One that is gone keeps the spelling that it was given. */
export function realFolder(folder: string): string {
  try {
    return realpathSync.native(folder);
  } catch {
    return resolve(folder);
  }
}

export const isThere = (path: string): boolean => existsSync(path) && !isReserved(path);

/** An Electron app can be unpacked anywhere. */
export const isAppFolder = (folder: string): boolean =>
  APP_FOLDERS.some((pattern) => pattern.test(folder)) || existsSync(join(folder, 'resources.pak'));

/**
 * The nearest folder upward, below the user's home, that has a project file or `.git`; else the folder itself.
 * The user's home, what lies above it and an app's own folder are in no project.
 */
export function projectOf(folder: string, userHome: string): string | null {
  const [start, realUserHome] = [realFolder(folder), realFolder(userHome)];
  const isTooHigh = (path: string): boolean => isInside(realUserHome, path) || path === dirname(path);
  for (let path = start; !isTooHigh(path); path = dirname(path)) {
    if (isThere(join(path, PROJECT_FILE)) || isThere(join(path, '.git'))) return path;
  }
  return isTooHigh(start) || isAppFolder(start) ? null : start;
}
