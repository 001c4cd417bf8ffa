import { once } from 'node:events';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { createLauncher } from '#node/processes/launcher';
import { systemClock } from '#node/host/system-clock';

/** A real launcher with a home of its own, closed when the test ends. */
export function setUpLauncher({ env = {}, ...context } = {}) {
  const home = mkdtempSync(join(tmpdir(), 'home-'));
  const launcher = createLauncher({
    env: { PATH: '/usr/bin:/bin', HOME: home, ...env },
    clock: systemClock,
    ...context,
  });
  onTestFinished(launcher.close);
  const launch = (command, args = [], entry = {}) =>
    launcher.locate({ command, args, env: {}, cwd: null, ...entry }).then(launcher.spawn);
  return {
    home,
    launcher,
    launch,
    /** Resolves once the command has printed something. */
    async launchReady(...launchArgs) {
      const server = await launch(...launchArgs);
      await once(server.stdout, 'data');
      return server;
    },
  };
}

export function writeProgram(file, text, mode = 0o755) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, { mode });
  return file;
}
