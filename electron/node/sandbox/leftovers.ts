import { spawn, type ChildProcess } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { quote } from '@anthropic-ai/sandbox-runtime/dist/utils/shell-quote.js';
import ignore from 'ignore';
import { checkoutOf } from '#core/projects/worktree';
import { isReserved, reservingText, STICKY } from '#core/storage/reserved';
import { systemCodeOf } from '#shared/errors';
import type { Guards } from './never-written';
import { foldersAbove, isInAny, ownEntryAt } from './paths';

/** A server could lift most of these obstacles, so the folder that holds the path is kept in its place. */
const CANNOT_BE_MADE = new Set<string | undefined>(['EACCES', 'EROFS', 'ENOTDIR']);

const LONGEST_GITIGNORE = 100_000;

/** A shell reads this, then each new list of paths, and acts when the host's end of its stdin closes. */
const SWEEPER = `
trap '' HUP INT TERM
sweep() {
  sleep 0.2
  for path; do
    if [ -S "$path" ]; then rm -f "$path"
    elif [ -L "$path" ] || [ ! -k "$path" ]; then continue
    elif [ -d "$path" ]; then rmdir "$path" || chmod -t "$path"
    elif [ ! -s "$path" ] || [ "\${path##*/}" = commondir ]; then rm -f "$path"
    else chmod -t "$path"
    fi
  done
}
trap 'sweep "$@"' EXIT
`;

/** By the `.gitignore` at the top of the repository that holds `path`. */
function wouldGitShow(path: string): boolean {
  const top = checkoutOf(dirname(path));
  if (top === undefined) return false;
  const rules = join(top, '.gitignore');
  const entry = ownEntryAt(rules);
  if (!entry?.isFile() || entry.size > LONGEST_GITIGNORE) return true;
  return !ignore({ ignorecase: false }).add(readFileSync(rules, 'utf8')).ignores(relative(top, path));
}

/** Git never shows an empty folder, so that is the usual choice. But the user can write into a file. */
function isReservedByFile(path: string): boolean {
  const name = basename(path);
  // Git stops at a folder of these names, and Yarn 1 at one named `.npmrc`.
  if (name === 'commondir' || name === 'config.worktree') return true;
  if (name === '.npmrc' && existsSync(join(dirname(path), 'yarn.lock'))) return true;
  return (name === '.env' || name === '.npmrc') && !wouldGitShow(path);
}

function reserve(path: string, isFile: boolean): void {
  if (isFile) writeFileSync(path, reservingText(path), { flag: 'wx', mode: STICKY | 0o666 });
  else mkdirSync(path, STICKY | 0o777);
}

function remove(path: string): void {
  try {
    const entry = ownEntryAt(path);
    if (!entry) return;
    // What the user has put to use is theirs, and must not pass for a reservation once it is empty again.
    if (!isReserved(path) && !entry.isSocket()) {
      if (entry.mode & STICKY) chmodSync(path, entry.mode & ~STICKY);
    } else if (entry.isDirectory()) rmdirSync(path);
    else rmSync(path);
  } catch {
    // It has changed meanwhile.
  }
}

/** The reservations and sockets of running sandboxes. Each goes with its last user, or with a host that is killed. */
export class Leftovers {
  private readonly users = new Map<string, number>();
  private sweeper: ChildProcess | undefined;

  /** Sees to it that each path, or else a folder on the way to it, exists, and answers those. Adds to `held`. */
  reserve({ kept, files }: Guards, writable: string[], held: string[]): string[] {
    const present = kept.flatMap((path) => {
      const way = [path, ...foldersAbove(path)].filter((part) => isInAny(dirname(part), writable));
      const first = way.findLast((part) => !ownEntryAt(part) || isReserved(part));
      if (first === undefined) return [path];
      try {
        if (!ownEntryAt(first)) reserve(first, files.includes(first) || isReservedByFile(first));
      } catch (error) {
        if (CANNOT_BE_MADE.has(systemCodeOf(error))) return [dirname(first)];
        throw error;
      }
      this.hold(first, held);
      return [first];
    });
    this.tell();
    return [...new Set(present)];
  }

  hold(path: string, held: string[]): void {
    held.push(path);
    this.users.set(path, (this.users.get(path) ?? 0) + 1);
  }

  release(held: string[]): void {
    for (const path of held.splice(0)) {
      const users = (this.users.get(path) ?? 0) - 1;
      if (users > 0) this.users.set(path, users);
      else if (this.users.delete(path)) remove(path);
    }
    this.tell();
  }

  private tell(): void {
    if (this.users.size === 0) {
      this.sweeper?.kill('SIGKILL');
      this.sweeper = undefined;
      return;
    }
    this.sweeper ??= this.startSweeper();
    this.sweeper.stdin?.write(`set -- ${quote([...this.users.keys()])}\n`);
  }

  private startSweeper(): ChildProcess {
    const env = { PATH: '/usr/bin:/bin:/run/current-system/sw/bin' };
    const child = spawn('/bin/sh', ['-s'], {
      stdio: ['pipe', 'ignore', 'ignore'],
      detached: true,
      cwd: '/',
      env,
    });
    const forget = (): void => {
      if (this.sweeper === child) this.sweeper = undefined;
    };
    child.on('error', forget).on('exit', forget).unref();
    child.stdin.on('error', forget).write(SWEEPER);
    return child;
  }
}
