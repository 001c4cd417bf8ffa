import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { ROOT, type appHome } from './desktop';

type Home = ReturnType<typeof appHome>;
const COMMAND = join(ROOT, 'out/main/cli.js');

/** Starts the built `talaria` as a terminal would, in a process group of its own, until the test ends. */
export function startCommand({ env }: Home, ...args: string[]) {
  const child = spawn(process.execPath, [COMMAND, ...args], { env, detached: true });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  const exited = once(child, 'exit').then(([code]) => code);
  onTestFinished(async () => {
    child.kill();
    await exited;
  });
  return { child, exited, output: () => output };
}

/** The servers of the running host, or none while no host answers. */
export async function runningServers({ env }: Home) {
  const status = promisify(execFile)(process.execPath, [COMMAND, 'status', '--json'], { env });
  const { stdout } = await status.catch((failed) => failed);
  return JSON.parse(stdout || '{}').servers ?? [];
}

export async function untilServersAre(home: Home, ...states: string[]) {
  const current = async () => (await runningServers(home)).map(({ state }) => state);
  await expect.poll(current, { timeout: 60_000, interval: 250 }).toEqual(states);
}
