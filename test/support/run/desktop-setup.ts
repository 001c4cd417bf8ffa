import { ensureRuntime } from '../../../build/setup/runtime.mjs';
import { DESKTOP_PACKAGES, ensureSystemPackages } from '../../../build/setup/system-packages.mjs';
import { startThrowawayDesktop } from '../../../build/setup/throwaway-desktop.mjs';

/** Runs once before the e2e tests. Only Linux has a throwaway desktop; elsewhere they use the real screen. */
export default async function setup(project) {
  ensureSystemPackages(DESKTOP_PACKAGES);
  const runtime = { ELECTRON_OVERRIDE_DIST_PATH: ensureRuntime().folder };
  if (process.platform !== 'linux') return project.provide('desktops', [runtime]);
  // One for each worker, since a desktop has only one keyboard focus.
  const desktops = await Promise.all(
    Array.from({ length: project.config.maxWorkers }, startThrowawayDesktop),
  );
  project.provide(
    'desktops',
    desktops.map(({ variables }) => ({ ...runtime, ...variables })),
  );
  return () => Promise.all(desktops.map(({ stop }) => stop()));
}
