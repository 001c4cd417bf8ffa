// `npm run screenshots`: fetches the reference servers, then retakes docs/images/ where there is no network.
import { join } from 'node:path';
import servers from '../test/screenshots/servers.json' with { type: 'json' };
import { attempt, ROOT } from './setup/commands.mjs';
import { runOffline, warmNpx } from './setup/offline.mjs';
import { prepareProject } from './setup/project.mjs';
import { ensureRuntime } from './setup/runtime.mjs';
import { DESKTOP_PACKAGES, ensureSystemPackages, SANDBOX_PACKAGES } from './setup/system-packages.mjs';

process.exitCode = 1;
attempt(() => {
  prepareProject();
  ensureSystemPackages({ ...DESKTOP_PACKAGES, ...SANDBOX_PACKAGES, pngquant: 'pngquant' });
  ensureRuntime();
  Object.values(servers).forEach(warmNpx);
  const vitest = [join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run', '--mode', 'screenshots'];
  process.exitCode = runOffline(vitest, { cwd: ROOT }).status ?? 1;
});
