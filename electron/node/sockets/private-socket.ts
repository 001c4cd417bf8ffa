import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { systemCodeOf } from '#shared/errors';
import words from '../../../shared/locales/en/bridge.json';
import { socketPath } from './socket-path';

type OnClient = (socket: Socket) => void;

const NOBODY_LISTENS = new Set(['ENOENT', 'ECONNREFUSED', 'ECONNRESET']);

/** Only Windows needs it, and elsewhere every bridge would pay for loading it. */
const pipes = async (): Promise<typeof import('./pipe-key') | undefined> =>
  process.platform === 'win32' ? import('./pipe-key') : undefined;

const pathOf = async (home: string, name: string): Promise<string> =>
  (await pipes())?.pipeName(home, name) ?? socketPath(home, name);

const isOwn = async (home: string, socket: Socket, role: 'host' | 'client'): Promise<boolean> =>
  (await pipes())?.proveOwnership(home, socket, role) ?? true;

/** Connects to a home's socket, or returns `null` when no host listens there. */
export async function dial(home: string, name: string): Promise<Socket | null> {
  const socket = connect(await pathOf(home, name));
  try {
    await once(socket, 'connect');
  } catch (error) {
    if (NOBODY_LISTENS.has(systemCodeOf(error) ?? '')) return null;
    throw error;
  }
  if (await isOwn(home, socket, 'client')) return socket;
  socket.destroy();
  throw new Error(words.impostor);
}

async function listen(home: string, path: string, onClient: OnClient): Promise<Server | null> {
  // The mode has to be right from the start, and `listen` binds before it returns.
  const umask = process.umask(0o177);
  const server = createServer((socket) => {
    socket.on('error', () => socket.destroy());
    void isOwn(home, socket, 'host').then((isUser) =>
      isUser && !socket.destroyed ? onClient(socket) : socket.destroy(),
    );
  }).listen(path);
  process.umask(umask);
  try {
    await once(server, 'listening');
    return server;
  } catch (error) {
    if (systemCodeOf(error) === 'EADDRINUSE') return null;
    throw error;
  }
}

export async function isAnswered(home: string, name: string): Promise<boolean> {
  const socket = await dial(home, name);
  socket?.destroy();
  return socket !== null;
}

/** Listens on a home's socket, or returns `null` when another process does. Of any number that try at once, one wins. */
export async function claim(
  home: string,
  name: string,
  onClient: OnClient = (socket) => socket.destroy(),
): Promise<Server | null> {
  const path = await pathOf(home, name);
  const server = await listen(home, path, onClient);
  if (server || (await isAnswered(home, name))) return server;

  // A killed host left the file. Without the lock, one starter could remove the socket that another just made.
  const { lock } = await import('proper-lockfile');
  const retries = { retries: 100, factor: 1, minTimeout: 100 };
  const unlock = await lock(join(home, name), { realpath: false, stale: 5000, retries });
  try {
    if (await isAnswered(home, name)) return null;
    rmSync(path, { force: true });
    return await listen(home, path, onClient);
  } finally {
    await unlock();
  }
}
