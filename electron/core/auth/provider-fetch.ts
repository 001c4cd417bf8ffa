import type { RemoteEndpoint } from '#shared/config';
import { failure, FailureError } from '#shared/failure';
import { isObject } from '#shared/json';
import type { Clock } from '#core/base/clock';
import { readText } from '#core/connections/http/bodies';
import { networkError } from '#core/connections/http/http-failure';
import type { Fetch, Network } from '#core/base/network';
import { onAbort } from '#core/base/signal';
import { isLoopback } from './redirect';
import { parseJson } from './stored-grant';

export const PROVIDER_TIMEOUT_MS = 30_000;
const ANSWER_BYTES = 1024 * 1024;

export interface ProviderServices {
  clock: Clock;
  network: Network;
}

export function requireSecure(url: URL): void {
  if (url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url))) return;
  throw new FailureError(failure('insecure-provider', { url: `${url.protocol}//${url.host}` }));
}

const isPassingTrouble = (status: number): boolean => status >= 500 || status === 408 || status === 429;

/** Many providers write `null` or `""` for what they leave out. The SDK would refuse the answer, new tokens and all. */
function withoutBlanks(text: string): string {
  const answer = parseJson(text);
  if (!isObject(answer)) return text;
  const members = Object.entries(answer).filter(([, value]) => value !== null && value !== '');
  return JSON.stringify(Object.fromEntries(members));
}

/** HTTP for OAuth's endpoints: the server's TLS settings but none of its headers, a deadline and a size limit. */
export function providerFetch(
  { clock, network }: ProviderServices,
  endpoint: RemoteEndpoint,
  signal: AbortSignal | undefined,
): Fetch {
  return async (address, init) => {
    const url = new URL(address);
    // The user chose the server's own address. All that goes there is a request for its metadata.
    if (init?.method === 'POST' || url.origin !== new URL(endpoint.url).origin) requireSecure(url);
    const unreachable = (evidence: string): FailureError =>
      new FailureError(failure('auth-server-unreachable', { host: url.host }, [evidence]));

    const over = new AbortController();
    const cancelDeadline = clock.after(PROVIDER_TIMEOUT_MS, () =>
      over.abort(new Error(`No answer within ${PROVIDER_TIMEOUT_MS / 1000} s`)),
    );
    const stopListening = signal && onAbort(signal, () => over.abort());
    try {
      const fetch = await network.withTls(endpoint, over.signal);
      const headers = new Headers(init?.headers);
      // Firewalls in front of some providers refuse a request that names no program.
      if (!headers.has('user-agent')) headers.set('user-agent', 'Talaria');
      const response = await fetch(url, { ...init, headers, signal: over.signal });
      if (isPassingTrouble(response.status)) throw unreachable(`HTTP ${response.status}`);
      return new Response(withoutBlanks(await readText(response, ANSWER_BYTES)) || null, response);
    } catch (error) {
      const { failure: cause } = networkError(error, url);
      if (cause.cause === 'message-too-large') throw unreachable(`An answer of over ${ANSWER_BYTES} bytes`);
      const saysMore = error instanceof FailureError || cause.cause === 'tls';
      throw saysMore ? new FailureError(cause) : unreachable(cause.summary.message);
    } finally {
      cancelDeadline();
      stopListening?.();
      over.abort();
    }
  };
}
