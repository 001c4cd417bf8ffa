import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { systemCodeOf } from '#shared/errors';
import { socketPath } from './socket-path';

const NOBODY_LISTENS = new Set(['ENOENT', 'ECONNREFUSED', 'ECONNRESET']);

/** Connects to a home's socket, or answers `null` when no host listens there. */
export async function dial(home: string, name: string): Promise<Socket | null> {
  const socket = connect(socketPath(home, name));
  try {
    await once(socket, 'connect');
    return socket;
  } catch (error) {
    if (NOBODY_LISTENS.has(systemCodeOf(error) ?? '')) return null;
    throw error;
  }
}

async function listen(path: string): Promise<Server | null> {
  // The mode has to be right from the start, and `listen` binds before it returns.
  const umask = process.umask(0o177);
  const server = createServer().listen(path);
  process.umask(umask);
  try {
    await once(server, 'listening');
    return server;
  } catch (error) {
    if (systemCodeOf(error) === 'EADDRINUSE') return null;
    throw error;
  }
}

async function isAnswered(home: string, name: string): Promise<boolean> {
  const socket = await dial(home, name);
  socket?.destroy();
  return socket !== null;
}

/** Listens on a home's socket, or answers `null` when another process does. Of any number that try at once, one wins. */
export async function claim(home: string, name: string): Promise<Server | null> {
  const path = socketPath(home, name);
  const server = await listen(path);
  if (server || (await isAnswered(home, name))) return server;

  // A killed host left the file. Without the lock, one starter could remove the socket that another just made.
  const { lock } = await import('proper-lockfile');
  const retries = { retries: 100, factor: 1, minTimeout: 100 };
  const unlock = await lock(join(home, name), { realpath: false, stale: 5000, retries });
  try {
    if (await isAnswered(home, name)) return null;
    rmSync(path, { force: true });
    return await listen(path);
  } finally {
    await unlock();
  }
}
