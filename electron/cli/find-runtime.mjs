// Plain JavaScript, because the set-up scripts in build/ use it before anything is installed or built.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };

export const PINNED_VERSION = manifest.devDependencies.electron;
/** What set-up gets when Electron's own download is out of reach. */
export const FALLBACK_VERSION = '41.1.0';

const EXECUTABLE =
  { darwin: 'Electron.app/Contents/MacOS/Electron', win32: 'electron.exe' }[String(process.platform)] ??
  'electron';

/**
 * Where a downloaded runtime is kept: outside the package, so that an upgrade does not fetch it again.
 * @param {NodeJS.ProcessEnv} env
 * @param {string} version
 */
export function runtimeFolder(env, version) {
  return join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'talaria', `electron-${version}`);
}

/**
 * The Electron executable to use. Unlike importing `electron`, this never starts a download.
 * @param {NodeJS.ProcessEnv} env
 * @returns {{ folder: string, executable: string } | undefined}
 */
export function findRuntime(env) {
  const override = env.ELECTRON_OVERRIDE_DIST_PATH;
  const inCheckout = join(import.meta.dirname, '../../node_modules/electron/dist');
  const downloaded = [PINNED_VERSION, FALLBACK_VERSION].map((version) => runtimeFolder(env, version));
  const folders = override ? [override] : [inCheckout, ...downloaded];
  return folders
    .map((folder) => ({ folder, executable: join(folder, EXECUTABLE) }))
    .find(({ executable }) => existsSync(executable));
}

/** @param {NodeJS.ProcessEnv} env */
export function hasDisplay(env) {
  return process.platform !== 'linux' || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);
}
