// All of it is synchronous, as starting a process is: the thread pool would cost each start more than the lookups do.
import { accessSync, closeSync, constants, openSync, readSync, statSync, type Stats } from 'node:fs';
import { basename, resolve } from 'node:path';
import { foldersOf } from './environment';

export type FoundProgram =
  | { state: 'runnable'; file: string }
  | { state: 'missing' }
  | { state: 'unusable'; code: 'EACCES' | 'EISDIR' };

const SHEBANG_BYTES = 256;

export function entryAt(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Looks a command up as the system will, so that a failure can be named before anything is started. */
export function findProgram(command: string, env: Record<string, string>, cwd: string): FoundProgram {
  const isPath = basename(command) !== command;
  const extensions = process.platform === 'win32' ? foldersOf(env.PATHEXT ?? '.COM;.EXE;.BAT;.CMD') : [];
  let best: FoundProgram = { state: 'missing' };
  for (const folder of isPath ? [cwd] : foldersOf(env.PATH)) {
    for (const extension of [...extensions, '']) {
      const file = resolve(cwd, folder, command + extension);
      const entry = entryAt(file);
      if (entry?.isFile()) {
        if (isAllowed(file, constants.X_OK)) return { state: 'runnable', file };
        best = { state: 'unusable', code: 'EACCES' };
      } else if (entry && isPath) best = { state: 'unusable', code: 'EISDIR' };
    }
  }
  return best;
}

/** The program that a script's `#!` line asks for: a path, or the name that it hands to `env`. */
export function interpreterOf(file: string): string | undefined {
  // A program may be executable without being readable.
  if (process.platform === 'win32' || !isAllowed(file, constants.R_OK)) return undefined;
  const descriptor = openSync(file, 'r');
  try {
    const start = Buffer.alloc(SHEBANG_BYTES);
    const text = start.toString('utf8', 0, readSync(descriptor, start));
    const [, path, name] = /^#![ \t]*(\S+)(?:[ \t]+(\w[\w.-]*)\s)?/.exec(text) ?? [];
    return path?.endsWith('/env') ? name : path;
  } finally {
    closeSync(descriptor);
  }
}

function isAllowed(file: string, mode: number): boolean {
  try {
    accessSync(file, mode);
    return true;
  } catch {
    return false;
  }
}
