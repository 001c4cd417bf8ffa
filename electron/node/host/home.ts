import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import envPaths from 'env-paths';

/** Talaria's own folder, made if it is missing. */
export function talariaHome(env: NodeJS.ProcessEnv): string {
  const chosen = env.TALARIA_HOME;
  const home = chosen ? resolve(chosen) : envPaths('talaria', { suffix: '' }).data;
  mkdirSync(home, { recursive: true, mode: 0o700 });
  return home;
}
