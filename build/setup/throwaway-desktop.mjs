import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { outputOf, SetupError } from './commands.mjs';

const START_SECONDS = 60;

/**
 * Starts a Linux desktop that shares nothing with the user's: a virtual display, a session bus,
 * an unlocked keyring, a tray and a notification service. `variables` point a program at it.
 * @returns {Promise<{ variables: Record<string, string>, stop: () => Promise<void> }>}
 */
export async function startThrowawayDesktop() {
  const home = mkdtempSync(join(tmpdir(), 'talaria-desktop-'));
  /** @type {Record<string, string>} */
  const variables = {
    XDG_RUNTIME_DIR: home,
    XDG_SESSION_TYPE: 'x11',
    WAYLAND_DISPLAY: '',
    NO_AT_BRIDGE: '1',
  };
  const environment = () => ({ PATH: process.env.PATH, HOME: home, LANG: 'C.UTF-8', ...variables });
  /** @type {(() => Promise<unknown>)[]} */
  const stops = [];

  /** @param {string} command @param {string[]} args */
  const start = (command, ...args) => {
    const service = spawn(command, args, { env: environment(), stdio: ['pipe', 'pipe', 'ignore'] });
    const ended = once(service, 'exit');
    stops.unshift(() => (service.kill(), ended));
    return service;
  };
  const stop = async () => {
    for (const stopService of stops) await stopService();
    rmSync(home, { recursive: true, force: true });
  };

  try {
    const screen = ['-screen', '0', '1440x900x24', '-nolisten', 'tcp', '-noreset'];
    variables.DISPLAY = `:${await firstLine(start('Xvfb', '-displayfd', '1', ...screen))}`;
    const busConfig = `--config-file=${join(import.meta.dirname, 'session-bus.conf')}`;
    variables.DBUS_SESSION_BUS_ADDRESS = await firstLine(start('dbus-daemon', busConfig, '--print-address'));
    start('gnome-keyring-daemon', '--foreground', '--unlock', '--components=secrets').stdin.end('throwaway');
    start('trayer', '--edge', 'top', '--align', 'right', '--widthtype', 'request', '--height', '28');
    start('dunst');
    await busName('org.freedesktop.secrets', environment());
    await busName('org.freedesktop.Notifications', environment());
    return { variables, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** @param {{ stdout: import('node:stream').Readable, spawnfile: string }} service */
async function firstLine(service) {
  for await (const line of createInterface(service.stdout)) return line;
  throw new SetupError(`${service.spawnfile} ended before it was ready.`);
}

/**
 * Waits for a service to take its name on the bus.
 * @param {string} name
 * @param {NodeJS.ProcessEnv} env
 */
async function busName(name, env) {
  const ask = ['--print-reply', '--dest=org.freedesktop.DBus', '/', 'org.freedesktop.DBus.NameHasOwner'];
  const deadline = Date.now() + START_SECONDS * 1000;
  while (!outputOf('dbus-send', [...ask, `string:${name}`], env).includes('boolean true')) {
    if (Date.now() > deadline) throw new SetupError(`${name} did not start within ${START_SECONDS} s.`);
    await sleep(50);
  }
}
