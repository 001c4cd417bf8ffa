import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';

/** Installs what a benchmark measures against, apart from the project's own packages and without their scripts. */
export function installOutside(folder, packages) {
  mkdirSync(folder, { recursive: true });
  const flags = ['--ignore-scripts', '--prefer-offline', '--no-audit', '--no-fund', '--loglevel', 'error'];
  execFileSync('npm', ['install', '--prefix', folder, ...flags, ...packages], { stdio: ['ignore', 2, 2] });
}
