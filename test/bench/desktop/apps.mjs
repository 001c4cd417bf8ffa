import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findRuntime } from '../../../electron/cli/find-runtime.mjs';
import { CLI, FIXTURE, ROOT } from '../support/serve.mjs';
import { argumentsOf, treeOf } from '../support/usage.mjs';

const SERVERS = ['files', 'issues', 'search'];

/** The two apps that are compared, both living in `home`. */
export function appsIn(home) {
  const entry = { command: process.execPath, args: [FIXTURE] };
  const config = { mcp_servers: Object.fromEntries(SERVERS.map((name) => [name, entry])) };
  writeFileSync(join(home, 'config.yaml'), JSON.stringify(config));
  const { PATH, DISPLAY, DBUS_SESSION_BUS_ADDRESS, XDG_RUNTIME_DIR, XDG_SESSION_TYPE } = process.env;
  const env = {
    ...{ PATH, DISPLAY, DBUS_SESSION_BUS_ADDRESS, XDG_RUNTIME_DIR, XDG_SESSION_TYPE },
    ...{ NO_AT_BRIDGE: '1', HOME: home, TALARIA_HOME: home, HERMES_HOME: home, TALARIA_OSV_URL: 'off' },
  };

  function checkServers() {
    const status = execFileSync(process.execPath, [CLI, 'status', '--json'], {
      env,
    });
    const connected = JSON.parse(status).servers.filter(({ state }) => state === 'connected');
    if (connected.length < SERVERS.length) throw new Error(`Not every server is connected: ${status}`);
  }

  return {
    empty: { env, args: [join(import.meta.dirname, 'empty-app/main.mjs')], firstClick: 'button' },
    talaria: {
      env,
      args: [ROOT, '--port=0'],
      firstClick: `article[aria-label=${SERVERS.at(-1)}] button`,
      check: checkServers,
    },
  };
}

/** Starts an app, lets `measure` work with it, and quits it. */
export async function whileRunning({ env, args }, { hidden }, measure) {
  const flags = [
    hidden ? '--hidden' : '--remote-debugging-pipe',
    // The display is virtual, and Chromium refuses to start as root with its sandbox on.
    '--disable-gpu',
    ...(process.getuid() === 0 ? ['--no-sandbox'] : []),
  ];
  const { executable } = findRuntime(process.env);
  const startedAt = performance.now();
  const child = spawn(executable, [...args, ...flags], {
    env,
    stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
  });
  const exited = once(child, 'exit');
  function family() {
    if (child.exitCode !== null || child.signalCode) throw new Error(`${args[0]} ended early.`);
    return treeOf(child.pid).filter((pid) => !argumentsOf(pid).includes(FIXTURE));
  }
  try {
    return await measure({ child, startedAt, family });
  } finally {
    child.kill();
    await exited;
  }
}
