import { realpath } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { HostClient } from '#shared/contract/client';
import { typed } from '#shared/contract/declare';
import type { HostMessage, HostPort } from '#shared/contract/port';
import { TalariaError } from '#shared/errors';
import { LIMITS } from '#shared/limits';
import { readLines } from '#core/protocol/lines';
import { say } from '#shared/message';
import { dial } from './private-socket';

// The contract as one JSON message per line. JSON text inside a message doubles in size at worst.
const MOST_BYTES = 2 * LIMITS.messageBytes + 4096;

/** After this many seconds of silence a host is asked for a sign of life, and after this many it is given up on. */
const SILENCE = { probe: 5, most: 20 };

export const CONTROL_SOCKET = 'control';

function readMessages(socket: Socket, receive: (message: unknown) => void): void {
  const drop = (): void => void socket.destroy();
  const onLine = (line: string): void => {
    let message: unknown;
    try {
      message = JSON.parse(line);
    } catch {
      drop();
      return;
    }
    receive(message);
  };
  void readLines(socket.on('error', drop), MOST_BYTES, { onLine, onLongLine: drop });
}

function writeMessage(socket: Socket, message: unknown): void {
  // A peer that has stopped reading must not grow this process.
  if (socket.writableLength > MOST_BYTES) socket.destroy();
  else socket.write(`${JSON.stringify(message)}\n`);
}

export function serveSocket(
  socket: Socket,
  connect: (send: (message: HostMessage) => void) => HostPort,
): void {
  const port = connect((message) => writeMessage(socket, message));
  readMessages(socket, port.receive);
  socket.on('close', port.close);
}

export interface HostConnection {
  client: HostClient;
  /** Resolves when the host has hung up. */
  closed: Promise<void>;
  close: () => void;
}

/** A suspended host keeps its socket and says nothing. Ticks are counted, as this process may be suspended too. */
function watchForSilence(socket: Socket, client: HostClient): void {
  let seconds = 0;
  const ticking = setInterval(() => {
    seconds = client.isWaiting ? seconds + 1 : 0;
    if (seconds === SILENCE.probe) client.call('host.identify', {}).catch(() => undefined);
    if (seconds < SILENCE.most) return;
    client.disconnected(new TalariaError('failed', say('bridge:hostSilent')));
    socket.destroy();
  }, 1000).unref();
  socket.on('data', () => (seconds = 0)).on('close', () => clearInterval(ticking));
}

/** A client of the host that runs for this home, or `null` when none does. */
export async function connectToHost(home: string): Promise<HostConnection | null> {
  const socket = await dial(home, CONTROL_SOCKET);
  if (!socket) return null;
  const client = new HostClient({
    send: (message) => writeMessage(socket, message),
    onMessage: (listener) => readMessages(socket, (message) => listener(typed<HostMessage>().parse(message))),
  });
  const closed = new Promise<void>((resolve) => socket.on('close', () => resolve())).then(() =>
    client.disconnected(),
  );
  watchForSilence(socket, client);
  return { client, closed, close: () => socket.destroy() };
}

const real = (path: string): Promise<string> => realpath(path).catch(() => path);

/** The error for a `--config` that is not the file of the running host, if it is not. */
export async function otherConfigError(
  client: HostClient,
  asked: string | undefined,
): Promise<TalariaError | null> {
  if (asked === undefined) return null;
  const { configPath: running } = await client.call('host.identify', {});
  if ((await real(running)) === (await real(asked))) return null;
  return new TalariaError('unavailable', say('errors:otherConfig', { running, asked }));
}
