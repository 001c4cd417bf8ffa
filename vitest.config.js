import { defineConfig } from 'vitest/config';

/** Projects run one after another, so the quick tests report first and Electron has the machine to itself. */
const project = (name, groupOrder, options) => ({
  extends: true,
  test: { name, include: [`test/${name}/**/*.test.{ts,tsx}`], sequence: { groupOrder }, ...options },
});

// Only Linux gives each file a desktop of its own. Elsewhere they would share a tray and a keyboard.
const onDesktop = (timeout, workers = 1) => ({
  maxWorkers: process.platform === 'linux' ? workers : 1,
  testTimeout: timeout,
  hookTimeout: timeout,
  setupFiles: ['test/support/run/own-desktop.ts'],
  globalSetup: ['test/support/run/desktop-setup.ts'],
});

/** These take minutes and need the npm registry, so each runs alone, as a mode. */
const APART = {
  packages: [project('packages', 1, { ...onDesktop(900_000), provide: { usesOwnNpm: true } })],
  agents: [
    project('agents', 1, {
      maxWorkers: 1,
      testTimeout: 600_000,
      provide: { usesOwnNpm: true },
      globalSetup: ['test/agents/support/setup.ts'],
    }),
  ],
  screenshots: [
    project('screenshots', 1, {
      ...onDesktop(600_000),
      provide: { usesOwnNpm: true },
      globalSetup: ['test/agents/support/setup.ts', 'test/support/run/desktop-setup.ts'],
    }),
  ],
};

export default defineConfig(({ mode }) => ({
  test: {
    // Limits are generous because they only catch a hang: no test measures time.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000 } },
    maxWorkers: 2,
    sequence: { setupFiles: 'list' },
    setupFiles: ['test/support/run/sandbox.ts'],
    reporters: ['default', './test/support/run/tally-reporter.ts'],
    projects: APART[mode] ?? [
      project('unit', 1),
      project('integration', 2),
      project('e2e', 3, onDesktop(120_000, 2)),
    ],
  },
}));
