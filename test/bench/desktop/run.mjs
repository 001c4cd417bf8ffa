// The desktop app with three connected servers, against an empty Electron app. Linux only:
//
//   node build/with-desktop.mjs node test/bench/desktop/run.mjs [--rounds N] [--only tray|closed|usable]
//
// Prints the medians of interleaved rounds as JSON. A round takes about three minutes.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { appsIn, whileRunning } from './apps.mjs';
import { windowOf } from './window-driver.mjs';
import { median } from '../support/statistics.mjs';
import { cpuMs, proportionalMb } from '../support/usage.mjs';

/** V8 tidies its heap about 8 s after a start. */
const SETTLE_MS = 10_000;
/** It does so once more after about 35 s, at a cost of 0.15 s that does not come back. */
const IDLE_FROM_MS = 45_000;
const IDLE_MS = 30_000;

const inTray = (app) =>
  whileRunning(app, { hidden: true }, async ({ family }) => {
    await sleep(IDLE_FROM_MS);
    const processes = family();
    const before = cpuMs(processes);
    await sleep(IDLE_MS);
    const idleCpuPercent = ((cpuMs(processes) - before) / IDLE_MS) * 100;
    const trayMb = proportionalMb(family());
    app.check?.();
    return { trayMb, idleCpuPercent };
  });

const afterClosing = (app) =>
  whileRunning(app, { hidden: false }, async ({ child, family }) => {
    const window = await windowOf(child);
    await window.clickAway(app.firstClick);
    await sleep(1000);
    await window.close();
    await sleep(SETTLE_MS);
    const closedMb = proportionalMb(family());
    app.check?.();
    return { closedMb };
  });

const untilUsable = (app) =>
  whileRunning(app, { hidden: false }, async ({ child, startedAt }) => {
    await (await windowOf(child)).clickAway(app.firstClick);
    return { usableMs: performance.now() - startedAt };
  });

// A start is quick to measure and varies most, so a round has several.
const PARTS = { tray: [inTray], closed: [afterClosing], usable: [untilUsable, untilUsable, untilUsable] };

const { values: options } = parseArgs({
  options: { rounds: { type: 'string', default: '3' }, only: { type: 'string' } },
});
const measurements = options.only ? PARTS[options.only] : Object.values(PARTS).flat();

const home = mkdtempSync(join(tmpdir(), 'talaria-bench-'));
const samples = { empty: {}, talaria: {} };
try {
  const apps = Object.entries(appsIn(home));
  // The very first start, which creates the profile and fills the caches, is not counted.
  for (const [, app] of apps) await untilUsable(app);
  for (let round = 1; round <= Number(options.rounds); round++)
    for (const measure of measurements)
      for (const [name, app] of apps)
        for (const [figure, value] of Object.entries(await measure(app))) {
          (samples[name][figure] ??= []).push(value);
          console.error(`desktop, round ${round}: ${name} ${figure} ${value.toFixed(1)}`);
        }
} finally {
  rmSync(home, { recursive: true, force: true });
}

console.log(JSON.stringify(samples, (_key, value) => (Array.isArray(value) ? median(value) : value)));
