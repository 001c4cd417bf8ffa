import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { userInfo } from 'node:os';
import { basename } from 'node:path';
import type { Readable } from 'node:stream';
import type { Clock } from '#core/base/clock';
import { within } from '#core/base/waiting';
import { lazy } from '#shared/lazy';
import type { Environment } from './environment';
import { ProcessTree } from './process-tree';
import { Watchdog } from './watchdog';
import { systemClock } from '../host/system-clock';

const DEADLINE_MS = 8000;
// A shell that has ended by itself is cheaper to clear up after.
const EXIT_MS = 100;
// Keeps Oh My Zsh from stopping to update itself or to start tmux.
const QUIET = { DISABLE_AUTO_UPDATE: 'true', ZSH_TMUX_AUTOSTART: 'false', ZSH_TMUX_AUTOSTARTED: 'true' };

type ShellVariables = Record<string, string>;

/**
 * The variables of the user's login shell, which an app opened from a launcher does not inherit. The shell
 * runs once, at the first call. The result is empty on Windows, and if the shell fails or takes too long.
 */
export function createLoginShellEnv(
  env: Environment,
  clock: Clock = systemClock,
): () => Promise<ShellVariables> {
  return lazy(() => (process.platform === 'win32' ? Promise.resolve({}) : ask(env, clock).catch(() => ({}))));
}

// The shell-env package cannot stop a profile that hangs, and it misreads values with line breaks.
async function ask(env: Environment, clock: Clock): Promise<ShellVariables> {
  const shell = env.SHELL ?? userInfo().shell ?? '/bin/sh';
  const fence = randomUUID();
  // The C shells refuse -l beside other options.
  const flags = /^t?csh$/.test(basename(shell)) ? ['-ic'] : ['-i', '-l', '-c'];
  const child = spawn(shell, [...flags, `echo ${fence}; /usr/bin/env -0; echo ${fence}`], {
    env: { ...env, ...QUIET },
    stdio: ['ignore', 'pipe', 'ignore'],
    detached: true,
  }).on('error', () => undefined);
  if (child.pid === undefined) return {};

  // Unmarked: an agent that the profile starts as a daemon belongs to the user's session, and stays.
  const tree = new ProcessTree(child, child.pid, undefined, clock);
  const watchdog = new Watchdog(clock, undefined, env.PATH);
  watchdog.start();
  watchdog.watch(tree.pid);
  const stop = async (): Promise<void> => {
    await tree.stop();
    watchdog.forget(tree.pid);
    await watchdog.close();
  };
  void tree.exited.then(stop);

  const cancelDeadline = clock.after(DEADLINE_MS, () => child.stdout.destroy());
  try {
    return parse(await between(`${fence}\n`, child.stdout));
  } finally {
    cancelDeadline();
    void within(clock, EXIT_MS, tree.exited).then(stop);
  }
}

/** Does not wait for the stream's end, which a job that the profile started may put off for ever. */
async function between(fence: string, stream: Readable): Promise<string> {
  let text = '';
  for await (const chunk of stream.setEncoding('utf8')) {
    text += String(chunk);
    const [, inside, after] = text.split(fence);
    if (inside === undefined) text = text.slice(-fence.length);
    else if (after !== undefined) return inside;
  }
  return '';
}

function parse(listing: string): ShellVariables {
  const entries = [...listing.matchAll(/([^=\0]+)=([^\0]*)\0/g)];
  return Object.fromEntries(entries.map(([, name = '', value = '']) => [name, value]));
}
