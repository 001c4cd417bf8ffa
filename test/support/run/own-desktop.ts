// Runs before every desktop test file. Only Linux has a throwaway desktop; elsewhere they use the real screen.
import { afterAll, inject } from 'vitest';
import { startThrowawayDesktop } from '../../../build/setup/throwaway-desktop.mjs';

process.env.ELECTRON_OVERRIDE_DIST_PATH = inject('electronFolder');

if (process.platform === 'linux') {
  const { variables, stop } = await startThrowawayDesktop();
  Object.assign(process.env, variables);
  afterAll(stop);
}
