import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { finished } from 'node:stream/promises';
import { messageOf } from '#shared/errors';
import { failure, FailureError } from '#shared/failure';
import { resolveLanguage } from '#shared/language';
import type { Settings } from '#shared/settings';
import { landingPage, type Landing } from './landing-page';
import type { Redirect } from './redirect';

const HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
  'cache-control': 'no-store',
  'referrer-policy': 'no-referrer',
  connection: 'close',
};

export interface Callback {
  port: number;
  /** Frees the port at once, and lets the pages that are on their way arrive. */
  close: () => Promise<void>;
}

/** Listens for the browser's return. Port 0 picks a free one. */
export async function listenForRedirect(
  { host, paths }: Redirect,
  port: number,
  language: Settings['language'],
  onRedirect: (query: URLSearchParams) => Promise<Landing>,
): Promise<Callback> {
  const answering = new Set<Promise<unknown>>();

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = URL.parse(request.url ?? '', 'http://localhost');
    if (request.method === 'GET' && url && paths.includes(url.pathname)) {
      const landing = await onRedirect(url.searchParams);
      const page = landingPage(landing, resolveLanguage(language, request.headers['accept-language'] ?? ''));
      response.writeHead(landing.ok ? 200 : 400, HEADERS).end(page);
    } else response.writeHead(404, { connection: 'close' }).end();
    await finished(response);
  }

  const server = createServer((request, response) => {
    const answered: Promise<unknown> = answer(request, response)
      .catch(() => response.destroy())
      .finally(() => answering.delete(answered));
    answering.add(answered);
  });
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw new FailureError(failure('redirect-port-taken', { port }, [messageOf(error)]));
  });
  const address = server.address();
  return {
    port: typeof address === 'object' && address ? address.port : port,
    async close() {
      server.close();
      await Promise.all(answering);
      server.closeAllConnections();
    },
  };
}
