import type { Fetch } from '#core/base/network';
import type { Incoming, Outgoing } from './exchange';

export type Send = (
  url: URL,
  outgoing: Omit<Outgoing, 'signal'> & { signal?: AbortSignal | null },
) => Promise<Incoming>;

/** `Response` refuses a body under these. */
const BODILESS = [204, 205, 304];

function toResponse(url: URL, { head, body, discard }: Incoming): Response {
  const headers = new Headers();
  for (const [name, values = []] of Object.entries(head.headersDistinct))
    for (const value of values) headers.append(name, value);
  const hasBody = !BODILESS.includes(head.statusCode ?? 0);
  if (!hasBody) discard();
  const source: UnderlyingDefaultSource<Uint8Array> = {
    async pull(controller) {
      const next = await body.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    cancel: discard,
  };
  const response = new Response(hasBody ? new ReadableStream(source, { highWaterMark: 0 }) : null, {
    status: head.statusCode,
    statusText: head.statusMessage,
    headers,
  });
  return Object.defineProperty(response, 'url', { value: url.href });
}

/** `send` in the shape that the SDKs take. Every body that they send is text. */
export function asFetch(send: Send): Fetch {
  return async (address, init = {}) => {
    const url = new URL(address);
    const { method = 'GET', signal, body } = init;
    const headers = Object.fromEntries(new Headers(init.headers));
    if (body instanceof URLSearchParams) headers['content-type'] ??= 'application/x-www-form-urlencoded';
    const text = typeof body === 'string' ? body : body ? await new Response(body).text() : undefined;
    return toResponse(url, await send(url, { method, headers, body: text, signal }));
  };
}
