import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { parse } from 'yaml';
import { ROOT } from '../../build/setup/commands.mjs';
import { ensureRuntime } from '../../build/setup/runtime.mjs';

const PACKAGE = join(ROOT, 'node_modules/@modelcontextprotocol/conformance');

export const REVISIONS = ['2025-11-25', '2026-07-28'];

/** The two scenarios of the tasks extension that say nothing here. */
const LEFT_OUT = [
  // It wants an error for an agent that knows no tasks. Talaria runs the task for that agent.
  'tasks-required-task-error',
  // The suite skips it, whatever the server does.
  'tasks-status-notifications',
];

/** The scenarios that a revision requires of a `server` or a `client`, and those of the tasks extension. */
export function scenariosOf(revision, role) {
  const listed = parse(readFileSync(join(PACKAGE, 'requirements', `${revision}.yaml`), 'utf8'));
  const ofTasks = listed.not_scored.filter(
    ({ scenario, leg }) => leg === role && scenario.startsWith('tasks-'),
  );
  return [
    ...listed[role],
    ...ofTasks.map(({ scenario }) => scenario).filter((name) => !LEFT_OUT.includes(name)),
  ];
}

/** The suite needs Node 22, so it runs on Electron's. Without `defaultApp` it would misread its arguments there. */
async function runSuite(args, env) {
  const node = ['--import', 'data:text/javascript,process.defaultApp=true', join(PACKAGE, 'dist/index.js')];
  const child = spawn(ensureRuntime().executable, [...node, ...args], {
    env: { ...env, ELECTRON_RUN_AS_NODE: '1', NO_COLOR: '1' },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { status, output: stdout + stderr };
}

// The suite also exits with 0 when it skips a scenario or only warns. Neither is a pass here.

/** Runs a revision's scenarios against a server, and answers the way to ask for the faults of each. */
export async function testServer(revision, url, env) {
  const results = mkdtempSync(join(env.TALARIA_HOME, 'results-'));
  const { output } = await runSuite(['server', '--url', url, '--requirements', revision, '-o', results], env);
  return (scenario) => {
    const folder = readdirSync(results).find((name) => name.startsWith(`server-${scenario}-20`));
    if (!folder) return output;
    const checks = JSON.parse(readFileSync(join(results, folder, 'checks.json'), 'utf8'));
    const faults = checks.filter(({ status }) => status === 'FAILURE' || status === 'WARNING');
    if (faults.length > 0) return faults.map(({ id, errorMessage }) => `${id}: ${errorMessage}`).join('\n');
    return checks.some(({ status }) => status === 'SUCCESS') ? null : 'Nothing was checked.';
  };
}

/** Answers the faults of one scenario. The suite would run them all at once, though some measure waits. */
export async function testClient(revision, scenario, command, env) {
  const args = [
    'client',
    '--command',
    command,
    '--scenario',
    scenario,
    '--spec-version',
    revision,
    '--force',
  ];
  const { status, output } = await runSuite(args, env);
  return status === 0 && /Passed: [1-9]\d*\/\d+, 0 failed, 0 warnings/.test(output) ? null : output;
}
