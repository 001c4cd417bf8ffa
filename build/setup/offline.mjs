// Other people's programs are fetched with the network and without their scripts, and then run without the network.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir, networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { outputOf, pathOf, run, SetupError } from './commands.mjs';
import { ensureSystemPackages } from './system-packages.mjs';

const QUIET = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
/** Every process ends with the namespace's first, so nothing can be left behind. */
const NAMESPACES = ['--map-root-user', '--net', '--pid', '--mount-proc', '--kill-child'];

export const cacheFolder = () => join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'talaria');

/**
 * Fetches a package unless an earlier run has. The mark is made last, so an interrupted fetch is repeated.
 * @param {string} folder
 * @param {string} spec
 * @param {string[]} npmArguments
 */
function fetchOnce(folder, spec, npmArguments) {
  const mark = join(folder, `has-${encodeURIComponent(spec)}`);
  if (existsSync(mark)) return;
  console.error(`Fetching ${spec}…`);
  mkdirSync(folder, { recursive: true });
  run('npm', [...QUIET, ...npmArguments], { cwd: folder });
  writeFileSync(mark, '');
}

/** @param {string} spec */
export const folderOf = (spec, cache = cacheFolder()) => join(cache, 'packages', spec.replace('/', '+'));

/**
 * Installs a package in a folder of its own, apart from the project's.
 * @param {string} spec A name and an exact version.
 */
export function installApart(spec) {
  fetchOnce(folderOf(spec), spec, ['install', '--prefix', folderOf(spec), spec]);
}

/**
 * Puts a package where `npx -y SPEC` finds it, and does not run it.
 * @param {string} spec A name and an exact version.
 */
export function warmNpx(spec) {
  const cache = join(cacheFolder(), 'npx');
  fetchOnce(cache, spec, ['exec', '--yes', '--cache', cache, '--package', spec, '--call', 'true']);
}

/**
 * Makes `npx` in a throwaway home start what `warmNpx` fetched, and ask no registry. Talaria's store fills
 * itself from the same cache, and without install scripts too, as some would download browsers.
 * It is a file because some agents pass almost no variables to their servers.
 * @param {string} home
 */
export function useWarmNpx(home, cache = cacheFolder()) {
  const settings = [
    `cache=${join(cache, 'npx')}`,
    'offline=true',
    'ignore-scripts=true',
    'update-notifier=false',
    'logs-max=0',
  ];
  const registry = process.env.npm_config_registry;
  writeFileSync(join(home, '.npmrc'), [...settings, registry ? `registry=${registry}` : ''].join('\n'));
}

/**
 * Runs Node with a cleared environment, in a network namespace that has only loopback.
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 */
export function runOffline(args, options) {
  if (!pathOf('unshare')) throw new SetupError('This needs Linux, for its network namespaces.');
  ensureSystemPackages({ iproute2: 'ip' });
  const env = {
    PATH: process.env.PATH,
    NO_COLOR: process.env.NO_COLOR,
    XDG_CACHE_HOME: join(cacheFolder(), '..'),
    // npm's cache is kept by address.
    npm_config_registry: outputOf('npm', ['config', 'get', 'registry']).trim(),
  };
  // The shell stays, as the first process, to collect orphans.
  const shell = ['sh', '-c', 'ip link set lo up && "$@"; exit $?', 'sh'];
  const command = [...NAMESPACES, ...shell, process.execPath, ...args];
  return spawnSync('unshare', command, { stdio: 'inherit', ...options, env });
}

/** For code that starts other people's programs, in case somebody runs it without `runOffline`. */
export function requireOffline() {
  if (Object.keys(networkInterfaces()).join() !== 'lo')
    throw new SetupError('This runs only in a network namespace that has only loopback. Use its npm script.');
}
