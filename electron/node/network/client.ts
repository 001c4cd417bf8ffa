import { setMaxListeners } from 'node:events';
import { STATUS_CODES } from 'node:http';
import { pipeline, type Readable } from 'node:stream';
import { constants, createGunzip } from 'node:zlib';
import type { Dispatcher } from 'undici';
import type { Fetch } from '#core/base/network';
import { abortsWith, unlessAborted } from '#core/base/signal';
import { openPool, type PoolSettings } from './pool';

const USUAL_HEADERS = { accept: '*/*', 'user-agent': 'talaria' };
/** These are the client's to choose. Headers that were copied from a browser have them too. */
const HOP_HEADERS = ['connection', 'keep-alive', 'upgrade', 'expect', 'transfer-encoding', 'content-length'];
/** `Response` refuses a body under these. */
const BODILESS = [204, 205, 304];

async function toRequest(url: URL, init: RequestInit): Promise<Dispatcher.RequestOptions> {
  const { method = 'GET', body } = init;
  const headers = new Headers(init.headers);
  for (const name of HOP_HEADERS) headers.delete(name);
  const form = body instanceof URLSearchParams && { 'content-type': 'application/x-www-form-urlencoded' };
  return {
    origin: url.origin,
    path: url.pathname + url.search,
    method,
    headers: { ...USUAL_HEADERS, ...form, ...Object.fromEntries(headers), 'accept-encoding': 'gzip' },
    // Every body that Talaria and the SDKs send is text.
    body: typeof body === 'string' ? body : body ? await new Response(body).text() : undefined,
  };
}

function toStream(body: Readable, signal: AbortSignal): ReadableStream<Uint8Array> {
  const chunks: AsyncIterator<Uint8Array> = body[Symbol.asyncIterator]();
  const source: UnderlyingDefaultSource<Uint8Array> = {
    async pull(controller) {
      // An abort must not pass for the end of the body, nor for a fault of the network.
      const next = await chunks.next().finally(() => signal.throwIfAborted());
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    cancel: () => void body.destroy(),
  };
  return new ReadableStream(source, { highWaterMark: 0 });
}

function toResponse(url: URL, answer: Dispatcher.ResponseData, signal: AbortSignal): Response {
  const { statusCode: status, body } = answer;
  const headers = new Headers();
  for (const [name, values = []] of Object.entries(answer.headers))
    for (const value of [values].flat()) headers.append(name, value);
  // Whoever reads the body is given its error. One that nobody reads must not end the process.
  body.on('error', () => undefined);
  // Some servers say gzip of an empty body too.
  const lenient = { finishFlush: constants.Z_SYNC_FLUSH };
  const isZipped = headers.get('content-encoding') === 'gzip';
  const plain = isZipped ? pipeline(body, createGunzip(lenient), () => undefined) : body;
  const hasBody = !BODILESS.includes(status);
  if (!hasBody) plain.destroy();
  const init = { status, statusText: STATUS_CODES[status], headers };
  const response = new Response(hasBody ? toStream(plain, signal) : null, init);
  return Object.defineProperty(response, 'url', { value: url.href });
}

/**
 * Keeps its sockets for the next request until `settings.signal` aborts. It is not undici's own `fetch`, which
 * refuses the ports that browsers do, such as 6000 and 10080, and has a `Response` that the SDKs do not recognise.
 */
export function createClient(settings: PoolSettings, onBodyClosed?: () => void): Fetch {
  setMaxListeners(0, settings.signal);
  const pools = new Map<string, Promise<Dispatcher>>();
  return async (address, init = {}) => {
    const url = new URL(address);
    const signal = init.signal ?? settings.signal;
    const opening = pools.get(url.origin) ?? openPool(url, settings);
    pools.set(url.origin, opening);
    const [pool, request] = await Promise.all([opening, toRequest(url, init)]);
    signal.throwIfAborted();
    settings.signal.throwIfAborted();
    // undici notices an abort only once the request has its socket.
    const answer = await unlessAborted(pool.request({ ...request, signal }), signal);
    if (onBodyClosed) answer.body.once('close', onBodyClosed);
    return toResponse(url, answer, signal);
  };
}

/** A request that belongs to no connection has a client to itself, which ends with it. */
export async function fetchOnce(
  settings: Omit<PoolSettings, 'signal'>,
  url: string | URL,
  init: RequestInit = {},
): Promise<Response> {
  const signal = init.signal ?? new AbortController().signal;
  const over = abortsWith(signal);
  const end = (): void => over.abort();
  try {
    return await createClient({ ...settings, signal: over.signal }, end)(url, { ...init, signal });
  } catch (error) {
    end();
    throw error;
  }
}
