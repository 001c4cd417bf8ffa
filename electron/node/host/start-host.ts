import { once } from 'node:events';
import type { Server, Socket } from 'node:net';
import type { Browser } from '#core/auth/auth';
import type { Cancel } from '#core/base/clock';
import { Emitter } from '#core/base/emitter';
import type { DesktopHandlers } from '#core/host/handlers/index';
import type { HandOver } from '#core/host/handlers/host';
import type { Scrubber } from '#core/secrets/scrubber';
import { watchForWake } from '#core/servers/wake-watch';
import { messageOf, TalariaError } from '#shared/errors';
import type { RemoteChoice } from '#shared/remote-access';
import { openBridgeSocket } from '../sockets/bridge-socket';
import {
  connectToHost,
  CONTROL_SOCKET,
  otherConfigError,
  serveSocket,
  type HostConnection,
} from '../sockets/control-socket';
import { holdGatewayPort } from './gateway-port';
import { talariaHome } from './home';
import { createLocalHost, type LocalHost } from './local-host';
import { claim } from '../sockets/private-socket';
import { systemClock } from './system-clock';

export interface StartOptions {
  env: NodeJS.ProcessEnv;
  config?: string;
  port?: number;
  remote?: RemoteChoice;
  demo?: boolean;
  /** Given by the desktop app, which takes over from a windowless host. */
  desktop?: DesktopHandlers;
  browser?: Browser;
  /** Local servers wait for this, because starting them would hold the first window up. */
  launchAfter?: Promise<void>;
}

type HostEnding = Parameters<HandOver>[0] | 'quit';

export interface RunningHost extends Pick<LocalHost, 'core' | 'connect' | 'client' | 'stop'> {
  home: string;
  wake: () => void;
  /** Stops once its calls have ended. Bridges then look for the next host. */
  handOver: HandOver;
  /** Resolves when it has stopped: by `stop`, for the app, or so that its newer version can be started. */
  stopped: Promise<HostEnding>;
}

export type Started = { role: 'host'; host: RunningHost } | ({ role: 'guest' } & HostConnection);

async function run(
  home: string,
  control: Server,
  knocks: Emitter<[Socket]>,
  options: StartOptions,
): Promise<RunningHost> {
  const { env, desktop, demo } = options;
  const stopping = new AbortController();
  const sockets = new Set<Socket>();

  let ending: HostEnding = 'quit';
  const handOver: HandOver = async (why) => {
    await (await opening).core.drain();
    if (!stopping.signal.aborted) ending = why;
    stopping.abort();
  };

  const mode = desktop ? 'desktop' : 'serve';
  // A demo must not take the port of the Talaria that the user really runs.
  const portFlag = options.port ?? (demo ? 0 : undefined);
  const opening = createLocalHost(
    home,
    env,
    { mode, configFlag: options.config, portFlag, remoteFlags: options.remote, samples: demo },
    desktop ? { desktop, browser: options.browser } : { handOver },
    options.launchAfter,
  );
  const ready = opening.then(async (local) => {
    const gateway = await holdGatewayPort(local.core);
    local.core.start();
    return { local, gateway, bridges: await openBridgeSocket(local.core, local.client()) };
  });

  // Commands can knock from the moment the socket is claimed.
  knocks.on((socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket));
    ready.then(
      ({ local }) => serveSocket(socket, (send) => local.connect(send, 'cli')),
      () => socket.destroy(),
    );
  });

  const { local, gateway, bridges } = await ready;
  const stopSurviving = surviveFaults(local.core.scrubber);
  const wake = (): void => local.core.fleet.wake();
  const stopWatching = watchForWake(systemClock, local.core.services.addresses, wake);
  const stopped = once(stopping.signal, 'abort').then(async () => {
    stopWatching();
    bridges.close(ending === 'quit' ? 'quit' : 'hand-over');
    gateway.close();
    await local.stop();
    // Last, so that the next host finds the port free and the old servers gone.
    control.close();
    for (const socket of sockets) socket.destroy();
    stopSurviving();
    return ending;
  });
  const stop = async (): Promise<void> => {
    stopping.abort();
    await stopped;
  };
  return { ...local, home, wake, stop, handOver, stopped };
}

/** Whether the running host stays. A windowless one makes way for the app. */
async function stays({ client, closed }: HostConnection, { desktop }: StartOptions): Promise<boolean> {
  try {
    const { host } = await client.call('host.identify', {});
    if (!desktop || host.desktop) return true;
    await client.call('host.handOver', {});
  } catch (error) {
    if (!(error instanceof TalariaError && error.code === 'unavailable')) throw error;
  }
  await closed;
  return false;
}

/** Becomes the one host of this home, or a guest of the host that it already has. */
export async function startHost(options: StartOptions): Promise<Started> {
  const home = talariaHome(options.env);
  for (;;) {
    const knocks = new Emitter<[Socket]>();
    const control = await claim(home, CONTROL_SOCKET, (socket) => knocks.emit(socket));
    if (control) {
      try {
        return { role: 'host', host: await run(home, control, knocks, options) };
      } catch (error) {
        control.close();
        throw error;
      }
    }
    const connection = await connectToHost(home);
    if (!connection || !(await stays(connection, options))) continue;
    const error = await otherConfigError(connection.client, options.config);
    if (!error) return { role: 'guest', ...connection };
    connection.close();
    throw error;
  }
}

/** A fault that repeats is reported once, and so many different ones at most. */
const MOST_REPORTS = 100;

/**
 * Keeps a fault in the handling of one server or agent from taking down all the others. Left alone, Node
 * would exit and Electron would stop at a dialog, and both would show the error unscrubbed.
 */
function surviveFaults(scrubber: Scrubber): Cancel {
  const reported = new Set<string>();
  const report = (error: unknown): void => {
    const text = scrubber.scrub((error instanceof Error && error.stack) || messageOf(error));
    if (reported.has(text) || reported.size >= MOST_REPORTS) return;
    reported.add(text);
    console.error(`Talaria carries on after an unexpected error. Please report it:\n${text}`);
  };
  process.on('uncaughtException', report).on('unhandledRejection', report);
  return () => process.off('uncaughtException', report).off('unhandledRejection', report);
}
