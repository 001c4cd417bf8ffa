import { join } from 'node:path';
import type { Launch } from '#shared/agents';

/** How to run `talaria` with a bare PATH, now and after an upgrade. */
export function ownCommand(): Launch {
  const env: Launch['env'] = process.versions.electron ? { ELECTRON_RUN_AS_NODE: '1' } : {};
  return { command: process.execPath, args: [join(import.meta.dirname, 'cli.js')], env };
}
