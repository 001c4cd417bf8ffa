import { messageOf } from '#shared/errors';
import { failure, FailureError } from '#shared/failure';
import { isObject } from '#shared/json';
import { say } from '#shared/message';

export const FORMAT_VERSION = 1;

export const damaged = (server: string, place: string): FailureError =>
  new FailureError(failure('tokens-damaged', { server, place }));

/** Makes whatever `work` rejects with a failure of the store. */
export function inStore<Result>(work: Promise<Result>): Promise<Result> {
  return work.catch((error: unknown) => {
    if (error instanceof FailureError) throw error;
    throw new FailureError(failure('token-store', { reason: messageOf(error) }));
  });
}

export function refuseNewerFormat(value: unknown, path: string): void {
  if (!isObject(value) || typeof value.version !== 'number' || value.version <= FORMAT_VERSION) return;
  const { message } = say('errors:newerFormat', { path, version: value.version, known: FORMAT_VERSION });
  throw new FailureError(failure('token-store', { reason: message }));
}
