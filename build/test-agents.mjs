// `npm run test:agents`: fetches the real agents and servers, then runs Vitest where there is no network.
import { join } from 'node:path';
import published from '../test/agents/published.json' with { type: 'json' };
import { attempt, ROOT } from './setup/commands.mjs';
import { installApart, runOffline, warmNpx } from './setup/offline.mjs';
import { prepareProject } from './setup/project.mjs';
import { ensureSystemPackages, SANDBOX_PACKAGES } from './setup/system-packages.mjs';

process.exitCode = 1;
attempt(() => {
  prepareProject();
  ensureSystemPackages({
    chromium: 'chromium',
    'chromium-headless-shell': 'chromium-headless-shell',
    git: 'git',
    ...SANDBOX_PACKAGES,
  });
  Object.values(published.agents).forEach(installApart);
  Object.values(published.servers).forEach(warmNpx);
  const vitest = [join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run', '--mode', 'agents'];
  process.exitCode = runOffline([...vitest, ...process.argv.slice(2)], { cwd: ROOT }).status ?? 1;
});
