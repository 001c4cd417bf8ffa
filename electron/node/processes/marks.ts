// A process that calls setsid and loses its parent has no family tie left to the server that started it.
// Its resource limits still pass down through every fork and exec, and anyone can read them in /proc. Linux
// has not enforced the limit on file locks since 2.4, so a unique value of it marks a tree and changes nothing.

import { randomInt } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { lazy } from '#shared/lazy';
import { findProgram } from './find-program';

export const MARK_LABEL = 'Max file locks';
const OWN_LIMITS = '/proc/self/limits';
const MARK_LINE = new RegExp(`^${MARK_LABEL} +(\\S+) +(\\S+)`, 'm');

/** The mark in the text of a `/proc/<pid>/limits`. */
export function markIn(limits: string): string | undefined {
  const soft = MARK_LINE.exec(limits)?.[1];
  return soft === 'unlimited' ? undefined : soft;
}

export interface MarkedCommand {
  command: string;
  args: string[];
  mark?: string;
}

export class Marks {
  /** Every mark of this host starts with it. */
  readonly prefix = String(randomInt(1e10, 9e10));
  private count = 0;
  private readonly prlimit = lazy(() => this.findPrlimit());

  constructor(private readonly path: string | undefined) {}

  /** The command with a new mark, where the system allows. `prlimit` becomes the command, with the same pid. */
  apply(command: string, args: string[]): MarkedCommand {
    const prlimit = this.prlimit();
    if (!prlimit) return { command, args };
    const mark = this.prefix + String(this.count++).padStart(8, '0');
    return { command: prlimit, args: [`--locks=${mark}:`, '--', command, ...args], mark };
  }

  private findPrlimit(): string | undefined {
    const limits = existsSync(OWN_LIMITS) ? readFileSync(OWN_LIMITS, 'utf8') : '';
    if (MARK_LINE.exec(limits)?.[2] !== 'unlimited') return undefined;
    const program = findProgram('prlimit', { PATH: `/usr/bin:/bin:${this.path ?? ''}` }, '/');
    return program.state === 'runnable' ? program.file : undefined;
  }
}
