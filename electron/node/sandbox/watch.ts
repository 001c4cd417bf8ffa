import { existsSync, watch } from 'node:fs';
import { dirname, join } from 'node:path';
import { ownEntryAt } from './paths';

function identityOf(path: string): string | undefined {
  const entry = ownEntryAt(path);
  return entry && `${entry.ino} ${entry.birthtimeMs}`;
}

/**
 * Linux drops a mount when its file is replaced from outside, as Git and most editors do when they save.
 * The path is then open to the server, whose sandbox has to be made anew.
 */
export function watchMounts(paths: string[], onDropped: (path: string) => void, signal: AbortSignal): void {
  const identities = new Map(paths.map((path) => [path, identityOf(path)]));
  for (const folder of [...new Set(paths.map((path) => dirname(path)))].filter(existsSync)) {
    watch(folder, { persistent: false, signal }, (_event, name) => {
      const path = join(folder, name ?? '');
      if (identities.has(path) && identities.get(path) !== identityOf(path)) onDropped(path);
    }).on('error', () => onDropped(folder));
  }
}
