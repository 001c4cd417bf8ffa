import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export interface Demo {
  env: NodeJS.ProcessEnv;
  remove: () => void;
}

/** An environment whose homes are a throwaway folder, so that `--demo` touches nothing of the user's. */
export function demoEnvironment(env: NodeJS.ProcessEnv): Demo {
  const home = mkdtempSync(join(tmpdir(), 'talaria-demo-'));
  return {
    env: { ...env, TALARIA_HOME: home, HERMES_HOME: home },
    remove: () => rmSync(home, { recursive: true, force: true, maxRetries: 3 }),
  };
}
