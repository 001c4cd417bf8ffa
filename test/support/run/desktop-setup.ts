import { ensureRuntime } from '../../../build/setup/runtime.mjs';
import { DESKTOP_PACKAGES, ensureSystemPackages } from '../../../build/setup/system-packages.mjs';
import { startThrowawayDesktop } from '../../../build/setup/throwaway-desktop.mjs';

/** Runs once before the e2e tests. Only Linux has a throwaway desktop; elsewhere they use the real screen. */
export default async function setup(project) {
  ensureSystemPackages(DESKTOP_PACKAGES);
  const runtime = { ELECTRON_OVERRIDE_DIST_PATH: ensureRuntime().folder };
  const desktop = process.platform === 'linux' ? await startThrowawayDesktop() : undefined;
  project.provide('desktop', { ...runtime, ...desktop?.variables });
  return desktop?.stop;
}
