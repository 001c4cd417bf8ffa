// `npm run with-desktop -- COMMAND ARG…`: runs a command in a throwaway Linux desktop.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { attempt } from './setup/commands.mjs';
import { ensureRuntime } from './setup/runtime.mjs';
import { DESKTOP_PACKAGES, ensureSystemPackages } from './setup/system-packages.mjs';
import { startThrowawayDesktop } from './setup/throwaway-desktop.mjs';

const [command, ...args] = process.argv.slice(2);
if (!command) {
  console.error('Usage: npm run with-desktop -- COMMAND ARG…');
  process.exit(2);
}
if (!attempt(() => ensureSystemPackages(DESKTOP_PACKAGES)) || !attempt(ensureRuntime)) process.exit(1);

const desktop = await startThrowawayDesktop();
try {
  const child = spawn(command, args, { stdio: 'inherit', env: { ...process.env, ...desktop.variables } });
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => child.kill());
  const [status] = await once(child, 'exit');
  process.exitCode = status ?? 1;
} finally {
  await desktop.stop();
}
