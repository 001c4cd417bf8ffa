import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { bundleProgram } from './bundle-program';

let bundle;

/** Runs test/fixtures/processes/host.ts, bundled, in a process group and a home of its own. */
export async function startSmallHost(env = {}) {
  const file = await (bundle ??= bundleProgram('test/fixtures/processes/host.ts'));
  const home = mkdtempSync(join(tmpdir(), 'home-'));
  const child = spawn(process.execPath, [file], {
    env: { ...process.env, HOME: home, ...env },
    stdio: ['pipe', 'pipe', 'inherit'],
    detached: true,
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  const order = async (...words) => {
    child.stdin.write(`${JSON.stringify(words)}\n`);
    return JSON.parse((await answers.next()).value ?? 'null');
  };
  return { child, home, order, exited: once(child, 'exit') };
}
