import { existsSync, lstatSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, run } from './commands.mjs';

const SOURCE_FOLDERS = ['electron', 'renderer', 'shared', 'build/icons'];
const SOURCE_FILES = ['electron.vite.config.js', 'package.json', 'package-lock.json'];
const OUTPUTS = ['out/main/cli.js', 'out/preload/index.cjs', 'out/renderer/index.html'];

/** Installs the packages and builds, each only when it is out of date. */
export function prepareProject() {
  if (needsInstall()) {
    console.error('Installing packages…');
    npm('ci', '--global=false', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error');
  }
  if (needsBuild()) {
    console.error('Building…');
    npm('run', '--silent', 'build');
  }
}

/** @param {string[]} args */
function npm(...args) {
  run('npm', args, { shell: process.platform === 'win32' });
}

function needsInstall() {
  // A linked folder belongs to another checkout, and `npm ci` would empty it.
  if (lstatSync(join(ROOT, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()) return false;
  const installed = lockedPackages('node_modules/.package-lock.json');
  return Object.entries(lockedPackages('package-lock.json')).some(
    ([path, { version, optional }]) => path !== '' && !optional && installed[path]?.version !== version,
  );
}

/**
 * @param {string} lockfile
 * @returns {Record<string, { version: string, optional?: boolean }>}
 */
function lockedPackages(lockfile) {
  const path = join(ROOT, lockfile);
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).packages : {};
}

function needsBuild() {
  const builtAt = Math.min(...OUTPUTS.map(modifiedAt));
  return [...SOURCE_FILES, ...SOURCE_FOLDERS.flatMap(tree)].some((path) => modifiedAt(path) > builtAt);
}

/**
 * Folders count too: deleting a file changes nothing else.
 * @param {string} folder
 */
function tree(folder) {
  const names = readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' });
  return [folder, ...names.map((name) => join(folder, name))];
}

/** @param {string} path */
function modifiedAt(path) {
  return statSync(join(ROOT, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}
