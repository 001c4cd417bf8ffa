import type { Message } from './message';

export type ErrorCode =
  'invalid' | 'not-found' | 'conflict' | 'unavailable' | 'cancelled' | 'failed' | 'internal';

/** An error as it crosses from the host to a window or a command. */
export interface ErrorValue extends Message {
  code: ErrorCode;
}

/** An expected error, whose message tells the user what to do next. */
export class TalariaError extends Error implements ErrorValue {
  readonly code: ErrorCode;
  readonly phrase: Message['phrase'];

  constructor(code: ErrorCode, { message, phrase }: Message, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    this.phrase = phrase;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The code of a system error, such as `ENOENT`. */
export function systemCodeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
