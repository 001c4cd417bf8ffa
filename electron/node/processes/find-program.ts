import { constants } from 'node:fs';
import { access, open, stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { foldersOf } from './environment';

export type Program =
  | { state: 'runnable'; file: string }
  | { state: 'missing' }
  | { state: 'unusable'; code: 'EACCES' | 'EISDIR' };

const SHEBANG_BYTES = 256;

/** Looks a command up as the system will, so that a failure can be named before anything is started. */
export async function findProgram(
  command: string,
  env: Record<string, string>,
  cwd: string,
): Promise<Program> {
  const isPath = basename(command) !== command;
  const extensions = process.platform === 'win32' ? foldersOf(env.PATHEXT ?? '.COM;.EXE;.BAT;.CMD') : [];
  let best: Program = { state: 'missing' };
  for (const folder of isPath ? [cwd] : foldersOf(env.PATH)) {
    for (const extension of [...extensions, '']) {
      const file = resolve(cwd, folder, command + extension);
      const entry = await stat(file).catch(() => null);
      if (entry?.isFile()) {
        if (await isExecutable(file)) return { state: 'runnable', file };
        best = { state: 'unusable', code: 'EACCES' };
      } else if (entry && isPath) best = { state: 'unusable', code: 'EISDIR' };
    }
  }
  return best;
}

/** The program that a script's `#!` line asks for: a path, or the name that it hands to `env`. */
export async function interpreterOf(file: string): Promise<string | undefined> {
  // A program may be executable without being readable.
  const handle = process.platform === 'win32' ? null : await open(file).catch(() => null);
  if (!handle) return undefined;
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(SHEBANG_BYTES));
    const [, path, name] =
      /^#![ \t]*(\S+)(?:[ \t]+(\w[\w.-]*)\s)?/.exec(buffer.toString('utf8', 0, bytesRead)) ?? [];
    return path?.endsWith('/env') ? name : path;
  } finally {
    await handle.close();
  }
}

function isExecutable(file: string): Promise<boolean> {
  return access(file, constants.X_OK).then(
    () => true,
    () => false,
  );
}
