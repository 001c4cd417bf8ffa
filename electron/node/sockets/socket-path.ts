import { lstatSync, mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';

// The shortest limit among the systems is macOS's 104 bytes, and a longer path is cut without an error.
const LONGEST_SOCKET_PATH = 100;

/** Not under TMPDIR, which differs between the desktop and an agent's bare environment. */
function privateFolder(): string {
  const uid = process.getuid?.();
  const folder = `/tmp/talaria-${String(uid)}`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (stats.isDirectory() && stats.uid === uid && (stats.mode & 0o077) === 0) return folder;
  throw new Error(`${folder} is not private to you. Remove it, or set TALARIA_HOME to a shorter path.`);
}

/** Where the host of this home listens, except on Windows. Only the user can open it. */
export function socketPath(home: string, name: string): string {
  const realHome = realpathSync(home);
  const inHome = join(realHome, `${name}.sock`);
  if (Buffer.byteLength(inHome) <= LONGEST_SOCKET_PATH) return inHome;
  // Loaded only here, since every bridge would pay for it at its start.
  const { createHash } = process.getBuiltinModule('node:crypto');
  const id = `${createHash('sha256').update(realHome).digest('hex').slice(0, 24)}-${name}`;
  return join(privateFolder(), `${id}.sock`);
}
