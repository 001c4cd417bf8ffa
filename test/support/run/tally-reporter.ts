import type { Reporter, TestModule } from 'vitest/node';

/** Ends the run with one plain line of totals. In CI, a skipped desktop test is a failure. */
export default class TallyReporter implements Reporter {
  onTestRunEnd(files: readonly TestModule[], unhandledErrors: readonly unknown[]) {
    const tally = { passed: 0, failed: unhandledErrors.length, skipped: 0, pending: 0 };
    for (const file of files) {
      // A file that does not load, or whose hook fails, has no failed test to show for it.
      for (const suite of [file, ...file.children.allSuites()]) if (suite.errors().length > 0) tally.failed++;
      for (const test of file.children.allTests()) {
        const { state } = test.result();
        const forbidden = state === 'skipped' && file.project.name === 'e2e' && process.env.CI;
        if (forbidden) console.error(`A desktop test may not be skipped in CI: ${test.fullName}`);
        tally[forbidden ? 'failed' : state]++;
      }
    }
    if (tally.failed > 0) process.exitCode = 1;
    const skipped = tally.skipped + tally.pending;
    console.log(`${tally.passed} passed, ${tally.failed} failed${skipped ? `, ${skipped} skipped` : ''}`);
  }
}
