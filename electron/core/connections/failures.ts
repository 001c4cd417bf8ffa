import { messageOf } from '#shared/errors';
import { failure, FailureError, type Cause, type Failure } from '#shared/failure';
import { LIMITS } from '#shared/limits';
import type { host } from '#shared/locales/en/host';
import { say, type PhraseValues } from '#shared/message';

/** What Talaria itself can find wrong. Each has a sentence of its own, so that it is translated whole. */
type Occasion<Of extends 'protocol' | 'connection-lost'> = keyof (typeof host.failures)[Of]['when'];

const EXCERPT_LENGTH = 2000;

/** A copy, since a slice would keep the whole text in memory. */
export const excerpt = (text: string): string =>
  text.length > EXCERPT_LENGTH ? `${structuredClone(text.slice(0, EXCERPT_LENGTH))}…` : text;

export const tooLarge = (limit: number = LIMITS.messageBytes): FailureError =>
  new FailureError(failure('message-too-large', { megabytes: Math.floor(limit / 2 ** 20) }));

/** The server answered a greeting with an error. `reason` is in its own words. */
export const rejected = (reason: string, evidence: string): FailureError =>
  new FailureError(failure('protocol', { reason: excerpt(reason) }, [excerpt(evidence)]));

export const notMcp = (when: Occasion<'protocol'>, values: PhraseValues = {}, evidence = ''): FailureError =>
  new FailureError({
    ...failure('protocol', {}, evidence ? [excerpt(evidence)] : []),
    summary: say(`failures:protocol.when.${when}`, values),
  });

export const dropped = (when: Occasion<'connection-lost'>, evidence: string[] = []): FailureError =>
  new FailureError({
    ...failure('connection-lost', {}, evidence),
    summary: say(`failures:connection-lost.when.${when}`),
  });

export const failureIn = (error: unknown): Failure =>
  error instanceof FailureError ? error.failure : failure('unexpected', { reason: messageOf(error) });

export const hasCause = (error: unknown, ...causes: Cause[]): boolean =>
  error instanceof FailureError && causes.includes(error.failure.cause);

/** Such an answer says nothing of which era or transport the server speaks. */
export const asksToWait = (error: unknown): boolean => failureIn(error).notBefore !== undefined;

/** A server's answer with an HTTP status that has no cause of its own. */
export class HttpError extends FailureError {
  constructor(
    readonly status: number,
    evidence: string[],
  ) {
    super(failure('http-error', { status }, evidence));
  }
}

/** Whether an HTTP server found fault with what a request held. */
export const isBadRequest = (error: unknown): error is HttpError =>
  error instanceof HttpError && [400, 422].includes(error.status);
