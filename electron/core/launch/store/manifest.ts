import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';

const names = z.record(z.string(), z.string());
const Manifest = z.object({
  name: z.string().catch(''),
  version: z.string().catch(''),
  bin: z.union([z.string(), names]).catch({}),
  dependencies: names.catch({}),
});

/** A folder's `package.json`. As for npx, one that cannot be read is not there. */
export function manifestIn(folder: string): z.infer<typeof Manifest> | null {
  try {
    return Manifest.parse(JSON.parse(new TextDecoder().decode(readFileSync(join(folder, 'package.json')))));
  } catch {
    return null;
  }
}
