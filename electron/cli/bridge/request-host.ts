import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { homedir } from 'node:os';
import { text } from 'node:stream/consumers';
import { flagArguments, type HostFlags } from '#node/sockets/bridge-protocol';
import { hostEnvironment } from '#node/host/desktop-session';
import { ownCommand } from '#node/install/own-command';
import words from '../../../shared/locales/en/bridge.json';

/**
 * Has a short-lived process start the host. The host is then no descendant of the bridge, so an agent that ends
 * its servers' process trees leaves it alone, and the bridge never loads what starting one takes.
 */
export async function requestHost(home: string, flags: HostFlags): Promise<void> {
  const { command, args, env } = ownCommand();
  const starter = spawn(command, [...args, 'start-host', ...flagArguments(flags)], {
    env: { ...hostEnvironment(home, process.env), ...env },
    cwd: homedir(),
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const [errors] = await Promise.all([text(starter.stderr), once(starter, 'exit')]);
  if (starter.exitCode !== 0)
    throw new Error(`${words.notStarted} ${errors.replaceAll('talaria: ', '').trim()}`);
}
