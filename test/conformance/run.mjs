// `npm run conformance [-- TEXT]`: the official suite's required scenarios and those for tasks, or those with TEXT.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { attempt, ROOT } from '../../build/setup/commands.mjs';
import { prepareProject } from '../../build/setup/project.mjs';
import { ensureRuntime } from '../../build/setup/runtime.mjs';

if (!attempt(prepareProject) || !attempt(ensureRuntime)) process.exit(1);
// These need the packages that may only now be installed.
const { build } = await import('vite');
const { withGateway } = await import('./gateway.mjs');
const { REVISIONS, scenariosOf, testClient, testServer } = await import('./suite.mjs');

const [filter = ''] = process.argv.slice(2);
const home = mkdtempSync(join(tmpdir(), 'conformance-'));
const env = {
  ...process.env,
  TALARIA_HOME: home,
  HERMES_HOME: home,
  TALARIA_OSV_URL: 'off',
  TALARIA_REGISTRY_URL: 'http://127.0.0.1:9',
  TALARIA_TOKEN_STORE: 'file',
};
const summaries = [];
const totals = { passed: 0, failed: 0 };

const chosen = (role, revision) =>
  scenariosOf(revision, role).filter((scenario) => `${role} ${revision} ${scenario}`.includes(filter));

async function report(role, revision, faultsOf) {
  const scenarios = chosen(role, revision);
  const before = totals.passed;
  for (const scenario of scenarios) {
    const faults = await faultsOf(scenario);
    const passed = faults === null;
    console.log(`${passed ? 'ok  ' : 'FAIL'} ${role} ${revision} ${scenario}`);
    if (!passed) console.log(faults);
    totals[passed ? 'passed' : 'failed']++;
  }
  summaries.push(`${role} ${revision}: ${totals.passed - before} of ${scenarios.length}`);
}

/** Bundled inside the project, where the native packages can be found. */
async function buildDriver() {
  const outDir = join(ROOT, 'test-results/conformance');
  await build({
    root: ROOT,
    configFile: false,
    logLevel: 'error',
    ssr: { noExternal: true, external: ['keytar', '@photostructure/sqlite'] },
    build: {
      ssr: join(import.meta.dirname, 'driver.ts'),
      outDir,
      rolldownOptions: { output: { entryFileNames: '[name].mjs', chunkFileNames: '[name]-[hash].mjs' } },
    },
  });
  return join(outDir, 'driver.mjs');
}

try {
  for (const revision of REVISIONS.filter((each) => chosen('server', each).length > 0)) {
    const program = revision < '2026' ? 'legacy.mjs' : 'stateless.mjs';
    await report(
      'server',
      revision,
      await withGateway(program, env, (url) => testServer(revision, url, env)),
    );
  }
  let driver;
  for (const revision of REVISIONS.filter((each) => chosen('client', each).length > 0)) {
    driver ??= await buildDriver();
    const command = `"${process.execPath}" "${driver}"`;
    await report('client', revision, (scenario) => testClient(revision, scenario, command, env));
  }
} finally {
  rmSync(home, { recursive: true, force: true });
}

console.log(`\n${summaries.join('\n')}\n${totals.passed} passed, ${totals.failed} failed`);
process.exitCode = totals.failed === 0 && totals.passed > 0 ? 0 : 1;
