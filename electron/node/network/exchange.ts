import type { IncomingMessage } from 'node:http';
import { pipeline, type Readable } from 'node:stream';
import { constants, createGunzip } from 'node:zlib';
import { systemCodeOf } from '#shared/errors';
import type { Route } from './route';

const USUAL_HEADERS = { accept: '*/*', 'user-agent': 'talaria' };
/** All that `receive` unpacks. Headers that were copied from a browser ask for more. */
const ENCODINGS = { 'accept-encoding': 'gzip' };
const CLOSED = 'other side closed';
/** TCP probes keep a quiet stream's place in a router's table, and find out when it has lost it. */
const PROBE_AFTER_MS = 60_000;

export interface Outgoing {
  method: string;
  headers: Record<string, string>;
  body: string | undefined;
  signal: AbortSignal;
  /** The connection stands, and the whole request has left. */
  onSent?: () => void;
}

export interface Incoming {
  head: IncomingMessage;
  body: AsyncIterableIterator<Uint8Array>;
  /** Gives up the rest of the body. */
  discard: () => void;
}

/** Node's own words for a socket that the server closed are "socket hang up" and "aborted". */
function explained(error: Error): Error {
  return systemCodeOf(error) === 'ECONNRESET' && /^(socket hang up|aborted)$/.test(error.message)
    ? new Error(CLOSED)
    : error;
}

async function* chunksOf(stream: Readable, signal: AbortSignal): AsyncGenerator<Uint8Array> {
  try {
    yield* stream;
  } catch (error) {
    signal.throwIfAborted();
    throw error instanceof Error ? explained(error) : error;
  }
  // An abort empties a body that had arrived whole, which then ends as if it had been read.
  signal.throwIfAborted();
}

function receive(head: IncomingMessage, signal: AbortSignal): Incoming {
  const isZipped = head.headers['content-encoding'] === 'gzip';
  // Some servers say gzip of an empty body too.
  const lenient = { finishFlush: constants.Z_SYNC_FLUSH };
  const stream = isZipped ? pipeline(head, createGunzip(lenient), () => undefined) : head;
  // A body that has arrived whole is read to its end, which frees the socket for the next request.
  const discard = (): void => void (head.complete ? stream.toArray().catch(() => []) : head.destroy());
  return { head, body: chunksOf(stream, signal), discard };
}

/** One request. As with `fetch`, an abort fails it, or the reading of its body, with the signal's reason. */
export async function exchange(route: Route, url: URL, outgoing: Outgoing): Promise<Incoming> {
  const { method, headers, body, signal, onSent } = outgoing;
  signal.throwIfAborted();
  const request = route(url, { method, headers: { ...USUAL_HEADERS, ...headers, ...ENCODINGS } });
  const answer = new Promise<Incoming>((resolve, reject) => {
    // A request that has no socket yet reports nothing when it is destroyed.
    const fail = (error: Error): void => {
      reject(error);
      request.destroy();
    };
    const abort = (): void => fail(new Error('Aborted'));
    signal.addEventListener('abort', abort);
    request.on('response', (head) => resolve(receive(head, signal)));
    // Not `fail`: destroying the request would throw away an answer that came before the error.
    request.on('error', (error) => reject(explained(error)));
    request.on('close', () => {
      signal.removeEventListener('abort', abort);
      // An answer that switches protocols is reported in no other way.
      reject(new Error(CLOSED));
    });
    // The agent would pass off the proxy's refusal as the server's answer.
    request.on('proxyConnect', ({ statusCode }: { statusCode: number }) => {
      if (statusCode !== 200) fail(new Error(`the proxy refused the tunnel with HTTP ${statusCode}`));
    });
  });
  request.setNoDelay(true);
  request.setSocketKeepAlive(true, PROBE_AFTER_MS);
  request.end(body === undefined ? undefined : Buffer.from(body), onSent);
  return answer.catch((error: unknown) => {
    signal.throwIfAborted();
    throw error;
  });
}
