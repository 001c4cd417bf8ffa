// The checks around every test file, tried on a small project of their own.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';

const ROOT = join(import.meta.dirname, '../..');

function runTests(source: string, env = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'project-'));
  const options = {
    name: 'e2e',
    globals: true,
    hookTimeout: 60_000,
    setupFiles: [join(ROOT, 'test/support/run/sandbox.ts')],
    reporters: ['default', join(ROOT, 'test/support/run/tally-reporter.ts')],
  };
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'), 'junction');
  writeFileSync(
    join(cwd, 'vitest.config.mjs'),
    `export default ${JSON.stringify({ cacheDir: 'cache', test: options })}`,
  );
  writeFileSync(join(cwd, 'sample.test.js'), source);
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run'],
    {
      cwd,
      encoding: 'utf8',
      env: { ...process.env, CI: '', ...env },
    },
  );
  return { status, stderr, lastLine: stdout.trimEnd().split('\n').at(-1) };
}

test.runIf(process.platform === 'linux')(
  'a file that leaves an orphan fails, and the orphan is named',
  () => {
    const source = `import { execSync } from 'node:child_process';
    test('leaks', () => void execSync('sleep 123 >/dev/null 2>&1 &'));`;
    expect(runTests(source)).toEqual({
      status: 1,
      stderr: expect.stringMatching(/left processes behind:\n\d+ sleep 123/),
      lastLine: '1 passed, 1 failed',
    });
  },
);

test('a skipped desktop test fails in CI only', () => {
  const source = `test('runs', () => {}); test.skip('does not', () => {});`;
  expect(runTests(source)).toMatchObject({ status: 0, lastLine: '1 passed, 0 failed, 1 skipped' });
  expect(runTests(source, { CI: 'true' })).toMatchObject({ status: 1, lastLine: '1 passed, 1 failed' });
});

test('a file that does not load counts as a failure', () => {
  expect(runTests(`import './missing.js';`)).toMatchObject({ status: 1, lastLine: '0 passed, 1 failed' });
});
