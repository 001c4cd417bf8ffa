import { defineConfig } from 'vitest/config';

/** Projects run one after another, so the quick tests report first and Electron has the machine to itself. */
const project = (name, groupOrder, options) => ({
  extends: true,
  test: { name, include: [`test/${name}/**/*.test.{ts,tsx}`], sequence: { groupOrder }, ...options },
});

export default defineConfig({
  test: {
    // Limits are generous because they only catch a hang: no test measures time.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000 } },
    maxWorkers: 2,
    setupFiles: ['test/support/run/sandbox.ts'],
    reporters: ['default', './test/support/run/tally-reporter.ts'],
    projects: [
      project('unit', 1),
      project('integration', 2),
      // One at a time: they share a display, a tray and a keyboard.
      project('e2e', 3, {
        maxWorkers: 1,
        testTimeout: 120_000,
        hookTimeout: 120_000,
        globalSetup: ['test/support/run/desktop-setup.ts'],
      }),
    ],
  },
});
