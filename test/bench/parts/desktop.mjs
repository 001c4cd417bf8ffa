// The app against an empty Electron app. It needs a display and a tray, so it runs as a process of its own.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from '../support/serve.mjs';

function measure(rounds) {
  const inner = [process.execPath, join(ROOT, 'test/bench/desktop/run.mjs'), '--rounds', String(rounds)];
  const options = { stdio: ['ignore', 'pipe', 'inherit'] };
  return JSON.parse(
    execFileSync(process.execPath, [join(ROOT, 'build/with-desktop.mjs'), ...inner], options),
  );
}

export const desktop = {
  title: 'The desktop app',
  measure,
  rows: {
    trayMb: { label: 'in the tray, MB', against: 'empty', atMost: 1.25 },
    closedMb: { label: 'after closing the window, MB', against: 'empty', atMost: 1.25 },
    idleCpuPercent: { label: 'idle, % of a core', against: 'one core', base: () => 100, atMost: 0.005 },
    usableMs: { label: 'window usable, ms', against: 'empty', atMost: 1.5 },
  },
};
