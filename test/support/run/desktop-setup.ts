import { ensureRuntime } from '../../../build/setup/runtime.mjs';
import { DESKTOP_PACKAGES, ensureSystemPackages } from '../../../build/setup/system-packages.mjs';

/** Runs once before the desktop tests, while the developer's home and its Electron are still in reach. */
export default function setup(project) {
  ensureSystemPackages(DESKTOP_PACKAGES);
  project.provide('electronFolder', ensureRuntime().folder);
}
