import { setMaxListeners } from 'node:events';
import { json } from 'node:stream/consumers';
import type { Network } from '#core/base/network';
import { onAbort } from '#core/base/signal';
import type { TlsSettings } from '#shared/config';
import { asFetch, type Send } from './as-fetch';
import { exchange } from './exchange';
import { proxyFor } from './proxy-choice';
import { openRoute, type Route } from './route';
import { createTrust, type Environment, type TlsOptions } from './trust';

const STALLED_SEND_MS = 60_000;
const DEFAULT_TLS: TlsSettings = { ssl_verify: true, client_cert: null, client_key: null };

/** Built on `node:http`, which the gateway has loaded anyway. `fetch` brings a second HTTP stack, of over 10 MB. */
export function createNetwork(env: Environment): Network {
  const trust = createTrust(env);
  const usualTls = (): Promise<TlsOptions> => trust(DEFAULT_TLS);

  /** Keeps its sockets for the next request until `lifetime` ends. */
  function client(serverTls: () => Promise<TlsOptions>, lifetime: AbortSignal): Send {
    const routes = new Map<string, Promise<Route>>();
    const open = (url: URL): Promise<Route> =>
      openRoute(url, { proxy: proxyFor(url, env), serverTls, proxyTls: usualTls, signal: lifetime });
    return async (url, outgoing) => {
      const opening = routes.get(url.origin) ?? open(url);
      routes.set(url.origin, opening);
      const route = await opening;
      lifetime.throwIfAborted();
      return exchange(route, url, { ...outgoing, signal: outgoing.signal ?? lifetime });
    };
  }

  /** A request that belongs to no connection has a client to itself, which ends with it. */
  const sendOnce: Send = async (url, { signal, ...outgoing }) => {
    const over = new AbortController();
    const stalled = setTimeout(() => over.abort(new Error('connecting timed out')), STALLED_SEND_MS);
    const onSent = (): void => clearTimeout(stalled);
    const stopListening = onAbort(signal ?? over.signal, () => over.abort(signal?.reason));
    try {
      const headers = { ...outgoing.headers, connection: 'close' };
      const incoming = await client(usualTls, over.signal)(url, { ...outgoing, headers, onSent });
      incoming.head.once('close', stopListening);
      return incoming;
    } catch (error) {
      stopListening();
      throw error;
    } finally {
      onSent();
    }
  };

  return {
    fetch: asFetch(sendOnce),
    async postJson(url, value, signal) {
      const { head, body, discard } = await sendOnce(new URL(url), {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(value),
        signal,
      });
      if (String(head.statusCode).startsWith('2')) return json(body);
      discard();
      throw new Error(`HTTP ${head.statusCode ?? 0}`);
    },
    async withTls(settings, signal) {
      setMaxListeners(0, signal);
      // The user's own files are read now, so that a wrong one is reported before anything is sent.
      const namesFiles = typeof settings.ssl_verify === 'string' || settings.client_cert !== null;
      const own = namesFiles ? await trust(settings) : undefined;
      return asFetch(client(async () => own ?? trust(settings), signal));
    },
  };
}
