import type { RemoteEndpoint } from '#shared/config';
import { failure, FailureError } from '#shared/failure';
import { discard } from '#core/connections/http/bodies';
import { HttpClient, type HttpRequest } from '#core/connections/http/http-client';
import { onAbort } from '#core/base/signal';
import { PROVIDER_TIMEOUT_MS, type ProviderServices } from './provider-fetch';

const STREAMABLE: Omit<HttpRequest, 'signal'> = {
  method: 'POST',
  headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
  body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'tools/list' }),
};
const SSE: Omit<HttpRequest, 'signal'> = { method: 'GET', headers: { accept: 'text/event-stream' } };
/** How a server of the older transport answers a POST to its stream. */
const NO_SUCH_ROUTE = [400, 404, 405];

/** Knocks without a token, for the `WWW-Authenticate` header in which a server says where to sign in. */
export async function probeForChallenge(
  { clock, network }: ProviderServices,
  endpoint: RemoteEndpoint,
  signal: AbortSignal | undefined,
): Promise<string> {
  const client = await HttpClient.open(network, endpoint);
  const over = new AbortController();
  const timeout = failure('timeout', { seconds: PROVIDER_TIMEOUT_MS / 1000, step: 'handshake' });
  const cancelDeadline = clock.after(PROVIDER_TIMEOUT_MS, () => over.abort(new FailureError(timeout)));
  const stopListening = signal && onAbort(signal, () => over.abort());
  const knock = async (request: Omit<HttpRequest, 'signal'>): Promise<Response> => {
    const response = await client.send({ ...request, signal: over.signal });
    await discard(response);
    return response;
  };
  try {
    let response = await knock(endpoint.transport === 'sse' ? SSE : STREAMABLE);
    if (endpoint.sse_fallback && NO_SUCH_ROUTE.includes(response.status)) response = await knock(SSE);
    return response.headers.get('www-authenticate') ?? '';
  } finally {
    cancelDeadline();
    stopListening?.();
    client.close();
  }
}
