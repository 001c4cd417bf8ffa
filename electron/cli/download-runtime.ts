import { once } from 'node:events';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import spawn from 'cross-spawn';
import { PINNED_VERSION, runtimeFolder } from './find-runtime.mjs';

/**
 * Gets the pinned Electron with its own installer, which checks the download and honours the user's mirror.
 * Electron cannot be a dependency: npm passes over an optional one on Node 20, which it does not support.
 */
export async function downloadRuntime(env: NodeJS.ProcessEnv): Promise<void> {
  const target = runtimeFolder(env, PINNED_VERSION);
  await mkdir(dirname(target), { recursive: true });
  // Staged beside the target and renamed, so that an interrupted download leaves no half of a runtime.
  const staging = await mkdtemp(`${target}-`);
  const run = async (command: string, ...args: string[]): Promise<void> => {
    const child = spawn(command, args, { cwd: staging, env, stdio: ['ignore', 'ignore', 'pipe'] });
    const [errors] = await Promise.all([child.stderr ? text(child.stderr) : '', once(child, 'close')]);
    if (child.exitCode !== 0) throw new Error(/^.*error\b.*/im.exec(errors)?.[0] ?? errors);
  };
  try {
    const flags = ['--prefix=.', '--global=false', '--engine-strict=false', '--ignore-scripts', '--no-audit'];
    await run('npm', 'install', ...flags, `electron@${PINNED_VERSION}`);
    await run(process.execPath, 'node_modules/electron/install.js');
    await rm(target, { recursive: true, force: true });
    await rename(join(staging, 'node_modules/electron/dist'), target);
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}
