// Plain JavaScript, because the set-up scripts in build/ use it before anything is installed or built.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { join } from 'node:path';

export const FALLBACK_VERSION = '41.1.0';

const EXECUTABLE =
  { darwin: 'Electron.app/Contents/MacOS/Electron', win32: 'electron.exe' }[String(process.platform)] ??
  'electron';

/**
 * Where set-up keeps the runtime that it gets when Electron's own download is out of reach.
 * @param {NodeJS.ProcessEnv} env
 */
export function fallbackFolder(env) {
  return join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'talaria', `electron-${FALLBACK_VERSION}`);
}

/**
 * The Electron executable to use. Unlike importing `electron`, this never starts a download.
 * @param {NodeJS.ProcessEnv} env
 * @returns {{ folder: string, executable: string } | undefined}
 */
export function findRuntime(env) {
  const override = env.ELECTRON_OVERRIDE_DIST_PATH;
  const packages = createRequire(import.meta.url).resolve.paths('electron') ?? [];
  const folders = override
    ? [override]
    : [...packages.map((folder) => join(folder, 'electron', 'dist')), fallbackFolder(env)];
  return folders
    .map((folder) => ({ folder, executable: join(folder, EXECUTABLE) }))
    .find(({ executable }) => existsSync(executable));
}

/** @param {NodeJS.ProcessEnv} env */
export function hasDisplay(env) {
  return process.platform !== 'linux' || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);
}
