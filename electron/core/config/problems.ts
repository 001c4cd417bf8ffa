import type { Problem } from '#shared/config';
import { TalariaError } from '#shared/errors';
import type { Message } from '#shared/message';

// A message may name keys, servers and variables, but never a value: any value may be a secret.

/** Collects the problems of one server, or of the file as a whole. */
export class Problems {
  readonly all: Problem[] = [];

  constructor(readonly server: string | null = null) {}

  error(line: number, key: string | null, message: Message): Problem {
    const problem: Problem = { severity: 'error', line, server: this.server, key, ...message };
    this.all.push(problem);
    return problem;
  }

  warn(line: number, key: string | null, message: Message & Pick<Problem, 'isPlaceholder'>): void {
    this.all.push({ severity: 'warning', line, server: this.server, key, ...message });
  }

  note(line: number, key: string | null, message: Message): void {
    this.all.push({ severity: 'info', line, server: this.server, key, ...message });
  }
}

/** Nothing of a file can be read. */
export class UnreadableError extends TalariaError {
  readonly problem: Problem;

  constructor(line: number, message: Message) {
    super('invalid', message);
    this.problem = { severity: 'error', line, server: null, key: null, ...message };
  }
}

/** The problem behind an `UnreadableError`. Anything else is thrown on. */
export function problemOf(error: unknown): Problem {
  if (error instanceof UnreadableError) return error.problem;
  throw error;
}

export function isError({ severity }: Problem): boolean {
  return severity === 'error';
}

export function byLine(problems: Problem[]): Problem[] {
  return problems.toSorted((a, b) => a.line - b.line);
}
