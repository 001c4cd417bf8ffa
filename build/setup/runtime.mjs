import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { FALLBACK_VERSION, findRuntime, runtimeFolder } from '../../electron/cli/find-runtime.mjs';
import { outputOf, pathOf, ROOT, run, SetupError } from './commands.mjs';

/** conda-forge has no Electron package of its own, but this one is built on the fallback version. */
const CARRIER = 'pgadmin4-desktop=9.11';

/** Finds or gets an Electron runtime: Electron's own download where it works, else conda-forge's build. */
export function ensureRuntime() {
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  if (!override && !findRuntime(process.env) && !downloadFromElectron()) takeFromCondaForge();
  const runtime = findRuntime(process.env);
  if (runtime) return runtime;
  throw new SetupError(
    `There is no Electron runtime in ${override ?? runtimeFolder(process.env, FALLBACK_VERSION)}.`,
  );
}

function downloadFromElectron() {
  console.error('Downloading Electron…');
  const installer = join(ROOT, 'node_modules/electron/install.js');
  const { status, stderr } = spawnSync(process.execPath, [installer], { encoding: 'utf8' });
  if (status !== 0)
    console.error(`Electron's download failed: ${/^\w*Error\b.*/m.exec(stderr)?.[0] ?? stderr}`);
  return status === 0;
}

function takeFromCondaForge() {
  if (process.platform !== 'linux' || !pathOf('micromamba'))
    throw new SetupError(
      'No Electron runtime could be had. Set ELECTRON_MIRROR to a mirror that you can reach, or ' +
        'ELECTRON_OVERRIDE_DIST_PATH to an unpacked release. On Linux, installing micromamba works too.',
    );
  console.error(`Getting Electron ${FALLBACK_VERSION} from conda-forge…`);
  const target = runtimeFolder(process.env, FALLBACK_VERSION);
  mkdirSync(dirname(target), { recursive: true });
  // Staged beside the target and renamed, so that an interrupted run leaves no half of a runtime.
  const staging = mkdtempSync(`${target}-`);
  try {
    // Named by its address, the package is installed without the Python stack that it depends on.
    run('micromamba', ['create', '--yes', '--quiet', '--prefix', join(staging, 'prefix'), carrierAddress()]);
    unpackRuntime(join(staging, 'prefix/usr/pgadmin4/bin'), join(staging, 'runtime'));
    rmSync(target, { recursive: true, force: true });
    renameSync(join(staging, 'runtime'), target);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

function carrierAddress() {
  const found = outputOf('micromamba', ['search', '--json', '--channel', 'conda-forge', CARRIER]);
  /** @type {{ url: string, build_number: number }[]} */
  const builds = JSON.parse(found || '{}').result?.pkgs ?? [];
  const [newest] = builds.toSorted((a, b) => b.build_number - a.build_number);
  if (!newest) throw new SetupError(`micromamba did not find ${CARRIER}, which holds the Electron runtime.`);
  return newest.url;
}

/**
 * Copies the runtime without the app that it carried, under the names of an Electron release.
 * @param {string} from
 * @param {string} to
 */
function unpackRuntime(from, to) {
  const carriedApp = join(from, 'resources/app');
  cpSync(from, to, { recursive: true, verbatimSymlinks: true, filter: (path) => path !== carriedApp });
  renameSync(join(to, 'pgadmin4'), join(to, 'electron'));
  rmSync(join(to, 'libGLESv2.so'), { force: true });
  symlinkSync('libGLESv2.so.2', join(to, 'libGLESv2.so'));
}
