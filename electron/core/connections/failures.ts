import { messageOf } from '#shared/errors';
import { failure, FailureError, type Cause, type Failure } from '#shared/failure';
import { LIMITS } from '#shared/limits';

const EXCERPT_LENGTH = 2000;

export const excerpt = (text: string): string =>
  text.length > EXCERPT_LENGTH ? `${text.slice(0, EXCERPT_LENGTH)}…` : text;

export const tooLarge = (): FailureError =>
  new FailureError(failure('message-too-large', { megabytes: LIMITS.messageBytes / 2 ** 20 }));

export const notMcp = (reason: string, evidence?: string): FailureError =>
  new FailureError(failure('protocol', { reason: excerpt(reason) }, evidence ? [excerpt(evidence)] : []));

export const dropped = (reason: string): FailureError =>
  new FailureError(failure('connection-lost', { reason }));

export const failureIn = (error: unknown): Failure =>
  error instanceof FailureError ? error.failure : failure('unexpected', { reason: messageOf(error) });

export const hasCause = (error: unknown, ...causes: Cause[]): boolean =>
  error instanceof FailureError && causes.includes(error.failure.cause);

/** Whether an HTTP server found fault with what a request held. */
export const isBadRequest = (error: unknown): boolean =>
  [400, 422].includes(Number(failureIn(error).summary.phrase.values.status));
