import { APICallError } from 'ai';
import { messageOf, TalariaError } from '#shared/errors';
import { isObject } from '#shared/json';
import { say, type Message } from '#shared/message';
import type { Provider } from '#shared/model';

const STATUS_KINDS = new Map<number, 'key' | 'notFound' | 'busy'>([
  [401, 'key'],
  [403, 'key'],
  [404, 'notFound'],
  [429, 'busy'],
]);

export function describeStatus({ baseUrl }: Provider, status: number, detail: string): Message {
  const kind = STATUS_KINDS.get(status) ?? (status >= 500 ? 'down' : status >= 400 ? 'rejected' : 'moved');
  return say(`sampling:provider.${kind}`, { url: baseUrl, status, detail });
}

/** `fetch` says only "fetch failed", and keeps what happened among its causes. */
function rootMessage(error: unknown): string {
  if (error instanceof AggregateError) return rootMessage(error.errors[0]);
  if (error instanceof Error && error.cause) return rootMessage(error.cause);
  // An error within a stream arrives as the provider's own object.
  return isObject(error) && typeof error.message === 'string' ? error.message : messageOf(error);
}

function describe(provider: Provider, error: unknown): Message {
  const url = provider.baseUrl;
  const status = APICallError.isInstance(error) ? error.statusCode : undefined;
  if (status !== undefined && status >= 300) return describeStatus(provider, status, messageOf(error));
  if (status !== undefined && messageOf(error).startsWith('Invalid JSON'))
    return say('sampling:provider.notAnApi', { url });
  return say('sampling:provider.failed', { url, detail: rootMessage(error) });
}

/** Whatever a request to the provider threw, in words. Whoever passes them on scrubs them. */
export function providerError(provider: Provider, error: unknown): TalariaError {
  return error instanceof TalariaError ? error : new TalariaError('failed', describe(provider, error));
}
