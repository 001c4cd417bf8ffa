// `npm run dist [-- TARGET…]`: packages the app for this system, into dist/.
import { attempt, pathOf, ROOT } from './setup/commands.mjs';
import { prepareProject } from './setup/project.mjs';
import { ensureRuntime } from './setup/runtime.mjs';
import { ensureSystemPackages } from './setup/system-packages.mjs';

if (!attempt(prepareProject) || !attempt(ensureRuntime)) process.exit(1);
// These need the packages that may only now be installed.
const { build, Platform } = await import('electron-builder');
const { builderConfig } = await import('./package/config.mjs');

// Otherwise electron-builder downloads a 7-Zip of its own, which a closed network does not allow.
if (process.getuid?.() === 0) attempt(() => ensureSystemPackages({ '7zip': '7zz' }));
const sevenZip = pathOf('7zz');
if (sevenZip) process.env.ELECTRON_BUILDER_7ZIP_PATH ??= sevenZip;
// Its usual level makes gzip take minutes, for a few percent.
if (process.platform === 'linux') process.env.ELECTRON_BUILDER_COMPRESSION_LEVEL ??= '3';

await build({
  projectDir: ROOT,
  targets: Platform.current().createTarget(process.argv.slice(2)),
  config: builderConfig(ensureRuntime().folder),
  publish: 'never',
});
