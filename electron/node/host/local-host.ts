import { setMaxListeners } from 'node:events';
import { homedir, networkInterfaces } from 'node:os';
import type { ProcessParts } from '#core/host/handlers/index';
import { toErrorValue } from '#core/host/error-value';
import { Host } from '#core/host/host';
import type { HostOptions } from '#core/host/host-services';
import { inPlace } from '#core/base/aside';
import type { Network } from '#core/base/network';
import type { Sandbox } from '#core/connections/sandbox';
import type { ClientOrigin } from '#core/host/state/serve-port';
import { HostClient } from '#shared/contract/client';
import type { HostMessage, HostPort } from '#shared/contract/port';
import type { ErrorValue } from '#shared/errors';
import { isObject } from '#shared/json';
import { lazy } from '#shared/lazy';
import { version } from '../../../package.json';
import { commandForApps } from '../install/command-for-apps';
import { wasReplaced } from '../install/own-files';
import { createHistoryStore } from '../history/sqlite-store';
import { createKeychain } from '../keychain/keychain';
import { setStartAtLogin } from '../install/login-item/login-item';
import { createLoginShellEnv } from '../processes/login-shell';
import { createLauncher } from '../processes/launcher';
import { memoryOfTrees } from '../processes/memory';
import { IndexProcess } from '../registry/index-process';
import { whyNotPort } from './gateway-port';
import { systemClock as clock } from './system-clock';
import { TextThread } from './text-thread';

// One signal often has a listener for each server or call, which Node would report as a leak.
setMaxListeners(0);

const PRELOAD_MS = 3000;

export interface LocalHost {
  core: Host;
  connect: (send: (message: HostMessage) => void, origin: ClientOrigin) => HostPort;
  /** A client in this same process. */
  client: () => HostClient;
  /** Resolves when every server's processes are gone. */
  stop: () => Promise<void>;
}

/** A host with only local servers may never need TLS or the HTTP client. */
function networkAtFirstUse(env: NodeJS.ProcessEnv): Network {
  const network = lazy(async () => (await import('../network/network')).createNetwork(env));
  return {
    fetch: async (...request) => (await network()).fetch(...request),
    postJson: async (...request) => (await network()).postJson(...request),
    withTls: async (...settings) => (await network()).withTls(...settings),
  };
}

/** The sandbox's library is large, and only a server with `sandbox` needs it. */
function sandboxAtFirstUse(home: string, env: NodeJS.ProcessEnv): Sandbox {
  const sandbox = lazy(async () =>
    (await import('../sandbox/sandbox')).createSandbox({ home, env, userHome: homedir() }),
  );
  return {
    availability: async () => (await sandbox()).availability(),
    confine: async (...what) => (await sandbox()).confine(...what),
  };
}

/** Answers every call with the reason why there are no handlers. */
function refusingPort(send: (message: HostMessage) => void, error: ErrorValue): HostPort {
  return {
    receive(call) {
      if (isObject(call) && call.type === 'call') send({ type: 'error', id: Number(call.id), error });
    },
    close: () => undefined,
  };
}

/** Agents do not use the contract, so the servers start without waiting for its schemas and handlers. */
function contractAtFirstUse(core: Host, surroundings: ProcessParts): LocalHost['connect'] {
  const loaded = lazy(async (): Promise<LocalHost['connect']> => {
    try {
      const { createHandlers } = await import('#core/host/handlers/index');
      const { servePort } = await import('#core/host/state/serve-port');
      const handlers = createHandlers(core, surroundings);
      return (send, origin) => servePort(handlers, core.scrubber, send, origin);
    } catch (error) {
      return (send) => refusingPort(send, toErrorValue(core.scrubber, error));
    }
  });
  // An upgrade may replace these files, and the host must still be able to hand over.
  setTimeout(() => void loaded(), PRELOAD_MS).unref();
  return (send, origin) => {
    const port = lazy(async () => (await loaded())(send, origin));
    return {
      receive: (message) => void port().then(({ receive }) => receive(message)),
      close: () => void port().then(({ close }) => close()),
    };
  };
}

/** Builds a host in this process from the real machine's parts. The caller starts it. */
export async function createLocalHost(
  home: string,
  env: NodeJS.ProcessEnv,
  options: HostOptions,
  surroundings: ProcessParts,
  launchAfter = Promise.resolve(),
): Promise<LocalHost> {
  const loginShellEnv = createLoginShellEnv(env);
  // Every local server waits for its answer, so it runs while the config is read.
  if (options.mode !== 'command') void launchAfter.then(loginShellEnv);
  const launcher = createLauncher({ home, env, clock, loginShellEnv });
  const thread = new TextThread(clock);
  const core = await Host.open(
    {
      clock,
      aside: options.mode === 'command' ? inPlace : thread.aside,
      launcher: { ...launcher, locate: (...entry) => launchAfter.then(() => launcher.locate(...entry)) },
      sandbox: sandboxAtFirstUse(home, env),
      network: networkAtFirstUse(env),
      addresses: () =>
        Object.values(networkInterfaces()).flatMap((list = []) => list.map(({ address }) => address)),
      whyNotPort,
      browser: surroundings.browser,
      keychain: createKeychain(home, { env }),
      historyStore: createHistoryStore(home),
      // A command's own host has no calls to hold up, and is never idle.
      openRegistry: async (source) =>
        options.mode === 'command'
          ? (await import('../registry/open-index')).openIndex(home, source, env)
          : new IndexProcess(home, source, env, clock),
      memoryOfTrees,
      home,
      version,
      wasReplaced,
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
  const connect = contractAtFirstUse(core, surroundings);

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
      thread.close();
      await launcher.close();
    },
  };
}
