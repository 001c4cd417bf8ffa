// A Unix socket is private through its file. A Windows pipe has none: anyone can list pipes, open one for reading, or
// take a name that is free. So there both ends prove that they can read a key in the home, which only the user can.
import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { systemCodeOf } from '#shared/errors';

const BYTES = 32;
const PATIENCE_MS = 20_000;

/** Made at first use. Of any number of processes that try at once, all get the same. */
function keyOf(home: string): Buffer {
  const path = join(home, 'pipe-key-1');
  if (!existsSync(path)) {
    const draft = `${path}.${process.pid}`;
    writeFileSync(draft, randomBytes(BYTES), { mode: 0o600 });
    try {
      linkSync(draft, path);
    } catch (error) {
      if (systemCodeOf(error) !== 'EEXIST') throw error;
    } finally {
      rmSync(draft);
    }
  }
  return readFileSync(path);
}

const sign = (home: string, ...parts: (string | Buffer)[]): Buffer =>
  parts.reduce((hmac, part) => hmac.update(part), createHmac('sha256', keyOf(home))).digest();

/** Nobody else can work it out before the pipe exists. */
export const pipeName = (home: string, name: string): string =>
  `\\\\.\\pipe\\talaria-${sign(home, 'name', name).toString('hex', 0, 16)}-${name}`;

async function take(socket: Socket, signal: AbortSignal): Promise<Buffer> {
  for (;;) {
    const bytes: unknown = socket.read(BYTES);
    if (Buffer.isBuffer(bytes)) return bytes;
    await once(socket, 'readable', { signal });
  }
}

/** Whether the other end has the key. What follows on the socket is left unread. */
export async function proveOwnership(
  home: string,
  socket: Socket,
  role: 'host' | 'client',
): Promise<boolean> {
  const over = new AbortController();
  const giveUp = (): void => over.abort();
  const timer = setTimeout(giveUp, PATIENCE_MS);
  socket.on('close', giveUp);
  try {
    const own = randomBytes(BYTES);
    socket.write(own);
    const theirs = await take(socket, over.signal);
    socket.write(sign(home, role, theirs, own));
    const expected = sign(home, role === 'host' ? 'client' : 'host', own, theirs);
    return timingSafeEqual(await take(socket, over.signal), expected);
  } catch {
    return false;
  } finally {
    clearTimeout(timer);
    socket.off('close', giveUp);
  }
}
