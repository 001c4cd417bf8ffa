// `npm test`: sets up whatever is missing, then runs Vitest with the same arguments.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { attempt, ROOT } from './setup/commands.mjs';
import { prepareProject } from './setup/project.mjs';
import { ensureRuntime } from './setup/runtime.mjs';
import { DESKTOP_PACKAGES, ensureSystemPackages } from './setup/system-packages.mjs';

if (!attempt(prepareProject)) process.exit(1);

// For the test that joins two network namespaces. Without it that test is skipped, except in CI.
attempt(() => ensureSystemPackages({ iproute2: 'ip' }));

const hasDesktop = attempt(() => {
  ensureSystemPackages(DESKTOP_PACKAGES);
  ensureRuntime();
});
if (!hasDesktop && process.env.CI) process.exit(1);
if (!hasDesktop) console.error('Until then, the desktop tests are left out.');

const vitest = join(ROOT, 'node_modules/vitest/vitest.mjs');
const args = ['run', ...(hasDesktop ? [] : ['--project=!e2e']), ...process.argv.slice(2)];
process.exitCode =
  spawnSync(process.execPath, [vitest, ...args], { cwd: ROOT, stdio: 'inherit' }).status ?? 1;
