import { spawn, type ChildProcess } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BRIDGE_SOCKET, flagArguments, type HostFlags } from '#node/sockets/bridge-protocol';
import { CONTROL_SOCKET } from '#node/sockets/control-socket';
import { talariaHome } from '#node/host/home';
import { ownCommand } from '#node/install/own-command';
import { claim, isAnswered } from '#node/sockets/private-socket';
import { TalariaError } from '#shared/errors';
import { say } from '#shared/message';
import { openApp } from './open-app';

/** Held by the one process that is starting a host. Unlike a lock file, it is free the moment that process dies. */
const STARTING_SOCKET = 'starting';
const PATIENCE_MS = 60_000;
/** How long an app that has opened gets to claim the home. */
const APP_PATIENCE_MS = 15_000;
const POLL_MS = 50;

async function until(isDone: () => Promise<boolean>, patience: number): Promise<boolean> {
  const deadline = performance.now() + patience;
  while (performance.now() < deadline) {
    if (await isDone()) return true;
    await sleep(POLL_MS);
  }
  return false;
}

function spawnServe(flags: HostFlags, errorsPath: string): ChildProcess {
  const { command, args, env } = ownCommand();
  const errors = openSync(errorsPath, 'w', 0o600);
  const serve = spawn(command, [...args, 'serve', ...flagArguments(flags)], {
    env: { ...process.env, ...env },
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', errors],
  });
  closeSync(errors);
  return serve;
}

/** Starts the app, hidden, where it can run, and `serve` otherwise. */
async function launch(home: string, flags: HostFlags): Promise<void> {
  const isUp = (): Promise<boolean> => isAnswered(home, BRIDGE_SOCKET);
  const { opened } = await openApp({ ...flags, hidden: true, demo: false, detached: true });
  if (opened && (await until(isUp, APP_PATIENCE_MS))) return;

  const errorsPath = join(home, 'serve-errors.log');
  const serve = spawnServe(flags, errorsPath);
  await until(async () => serve.exitCode !== null || isUp(), PATIENCE_MS);
  if (serve.exitCode) throw new Error(readFileSync(errorsPath, 'utf8').trim());
}

/** Resolves when this home has a host that takes bridges. Of any number that ask at once, one starts it. */
export async function startDetachedHost(flags: HostFlags): Promise<void> {
  // The agent's npm settings may be its project's, and the host installs for every project.
  for (const name of Object.keys(process.env))
    if (/^npm_config_/i.test(name)) Reflect.deleteProperty(process.env, name);
  const home = talariaHome(process.env);
  const started = await until(async () => {
    if (await isAnswered(home, BRIDGE_SOCKET)) return true;
    const turn = await claim(home, STARTING_SOCKET);
    if (!turn) return false;
    try {
      // A host that answers only commands is still starting, or is stopping.
      if (!(await isAnswered(home, CONTROL_SOCKET))) await launch(home, flags);
    } finally {
      turn.close();
    }
    return isAnswered(home, BRIDGE_SOCKET);
  }, PATIENCE_MS);
  if (!started) throw new TalariaError('unavailable', say('bridge:noAnswer'));
}
