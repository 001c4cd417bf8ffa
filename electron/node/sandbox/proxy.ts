import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ListenOptions, type Socket } from 'node:net';
import { lazy } from '#shared/lazy';
import { socketPath } from '../sockets/socket-path';
import type { Gate } from './http-proxy';
import type { Machine } from './paths';

/** So that one server cannot use up the host's descriptors. */
const MOST_CONNECTIONS = 256;

export interface OpenProxy {
  /** 0 for one that listens on a file. */
  port: number;
  close: () => void;
}

export const proxySocketIn = ({ home }: Machine): string =>
  socketPath(home, `proxy-${randomBytes(4).toString('hex')}`);

/** One sandbox's only way out. No other can reach it, so whatever arrives is that server's. */
export async function openProxy(place: ListenOptions, gate: Gate, env: Machine['env']): Promise<OpenProxy> {
  // Many servers never connect, and the library's proxy is the heavy part of it.
  const http = lazy(async () => (await import('./http-proxy')).createHttpProxy(gate, env));
  const sockets = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true, pauseOnConnect: true, noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket)).on('error', () => socket.destroy());
    http().then(
      (proxy) => !socket.destroyed && proxy.emit('connection', socket) && socket.resume(),
      () => socket.destroy(),
    );
  });
  server.maxConnections = MOST_CONNECTIONS;
  await once(server.listen(place).unref(), 'listening');
  const address = server.on('error', () => undefined).address();
  const hangUp = (): void => sockets.forEach((socket) => socket.destroy());
  const stopFollowing = gate.narrowed?.on(hangUp);
  return {
    port: typeof address === 'object' && address ? address.port : 0,
    close() {
      server.close();
      stopFollowing?.();
      hangUp();
    },
  };
}
