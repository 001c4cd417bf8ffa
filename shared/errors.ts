import type { Message } from './message';

export type ErrorCode =
  'invalid' | 'not-found' | 'conflict' | 'unavailable' | 'cancelled' | 'failed' | 'internal';

/** An error as it crosses from the host to a window or a command. */
export interface ErrorValue extends Message {
  code: ErrorCode;
  /** What is at fault, where a caller must tell that from other errors with the same code. */
  about?: 'keychain' | 'stored-value' | 'host' | 'arguments';
}

/** An expected error, whose message tells the user what to do next. */
export class TalariaError extends Error implements ErrorValue {
  readonly code: ErrorCode;
  readonly phrase: Message['phrase'];
  readonly about: ErrorValue['about'];

  constructor(
    code: ErrorCode,
    { message, phrase }: Message,
    options?: ErrorOptions & Pick<ErrorValue, 'about'>,
  ) {
    super(message, options);
    this.code = code;
    this.phrase = phrase;
    this.about = options?.about;
  }
}

export const isAbout = (about: ErrorValue['about'], error: unknown): error is TalariaError =>
  error instanceof TalariaError && error.about === about;

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The code of a system error, such as `ENOENT`. */
export function systemCodeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
