import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The paths of the files under `folder` whose bytes hold any of `texts`. */
export function filesHolding(folder: string, texts: string[]) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => texts.some((text) => readFileSync(path).includes(text)));
}
