import { setMaxListeners } from 'node:events';
import { homedir } from 'node:os';
import { createHandlers, type Surroundings } from '#core/handlers/index';
import { Host } from '#core/host';
import type { HostOptions } from '#core/host-services';
import { servePort, type Origin } from '#core/state/serve-port';
import { HostClient } from '#shared/contract/client';
import type { HostMessage, HostPort } from '#shared/contract/port';
import { version } from '../../package.json';
import { commandForApps } from './command-for-apps';
import { createHistoryStore } from './history/sqlite-store';
import { createKeychain } from './keychain';
import { setStartAtLogin } from './login-item/login-item';
import { createLoginShellEnv } from './login-shell';
import { createNetwork } from './network';
import { createLauncher } from './processes/launcher';
import { memoryOfTrees } from './processes/memory';
import { systemClock as clock } from './system-clock';

// One signal often has a listener for each server or call, which Node would report as a leak.
setMaxListeners(0);

export interface LocalHost {
  core: Host;
  connect: (send: (message: HostMessage) => void, origin: Origin) => HostPort;
  /** A client in this same process. */
  client: () => HostClient;
  /** Resolves when every server's processes are gone. */
  stop: () => Promise<void>;
}

/** Builds a host in this process from the real machine's parts. The caller starts it. */
export async function createLocalHost(
  home: string,
  env: NodeJS.ProcessEnv,
  options: HostOptions,
  surroundings: Surroundings,
): Promise<LocalHost> {
  const loginShellEnv = createLoginShellEnv(env);
  const launcher = createLauncher({ env, clock, loginShellEnv });
  const core = await Host.open(
    {
      clock,
      launcher,
      network: createNetwork(env),
      browser: surroundings.browser,
      keychain: createKeychain(home, { env }),
      historyStore: createHistoryStore(home),
      memoryOfTrees,
      home,
      version,
      pid: process.pid,
      talariaCommand: () => commandForApps(home, env),
      setStartAtLogin: (on) => setStartAtLogin(on, home, env, options.samples),
      platform: process.platform,
      env,
      userHome: homedir(),
      loginShellEnv,
    },
    options,
  );
  const handlers = createHandlers(core, surroundings);
  const connect: LocalHost['connect'] = (send, origin) => servePort(handlers, core.scrubber, send, origin);

  return {
    core,
    connect,
    client() {
      let deliver: (message: HostMessage) => void;
      const port = connect((message) => deliver(message), options.mode === 'desktop' ? 'panel' : 'cli');
      return new HostClient({ send: port.receive, onMessage: (listener) => (deliver = listener) });
    },
    async stop() {
      await core.stop();
      await launcher.close();
    },
  };
}
