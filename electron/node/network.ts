import { setMaxListeners } from 'node:events';
import type { Dispatcher, Pool } from 'undici';
import type { Fetch, Network } from '#core/network';
import type { TlsSettings } from '#shared/config';
import { createTrust, type Environment, type TlsOptions } from './network-trust';

const STALLED_CONNECT_MS = 60_000;
const LOOPBACK = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;
const DEFAULT_TLS: TlsSettings = { ssl_verify: true, client_cert: null, client_key: null };

/** As curl does, takes a proxy without a scheme to be HTTP. */
const withScheme = (proxy: string): string =>
  proxy === '' || proxy.includes('://') ? proxy : `http://${proxy}`;

async function createDispatcher(
  env: Environment,
  tls: TlsOptions,
  proxyTls: () => Promise<TlsOptions>,
  signal?: AbortSignal,
): Promise<Dispatcher> {
  const undici = await import('undici');
  // An empty string, unlike `undefined`, keeps undici from reading this process's own variables.
  const variable = (name: string): string => env[name] ?? env[name.toUpperCase()] ?? '';
  const httpProxy = withScheme(variable('http_proxy'));
  const httpsProxy = withScheme(variable('https_proxy'));
  const isProxySecure = [httpProxy, httpsProxy].some((proxy) => proxy.startsWith('https:'));
  // undici cannot give up a socket that is still connecting, so a signal or a time limit has to.
  const ending = signal ? { signal, timeout: 0 } : { timeout: STALLED_CONNECT_MS };
  return new undici.EnvHttpProxyAgent({
    httpProxy,
    httpsProxy,
    noProxy: variable('no_proxy'),
    // Many proxies allow CONNECT to port 443 only.
    proxyTunnel: false,
    connect: { ...tls, ...ending },
    proxyTls: { ...(isProxySecure && (await proxyTls())), ...ending },
    // Set here because the pool for a plain proxy does not inherit the agent's options.
    factory: (origin, options: Pool.Options) =>
      new undici.Pool(origin, { ...options, headersTimeout: 0, bodyTimeout: 0 }),
  });
}

export function createNetwork(env: Environment): Network {
  const trust = createTrust(env);

  function client(tlsOptions: () => Promise<TlsOptions>, signal?: AbortSignal): Fetch {
    // One for each scheme and route, so that plain HTTP never pays for loading certificates.
    const dispatchers = new Map<string, Promise<Dispatcher>>();
    signal?.addEventListener('abort', () => {
      for (const dispatcher of dispatchers.values())
        dispatcher.then((open) => open.destroy()).catch(() => undefined);
    });
    const open = async (protocol: string, isLocal: boolean): Promise<Dispatcher> =>
      createDispatcher(
        // A proxy would take loopback to mean its own machine, and would be handed the server's tokens.
        isLocal ? {} : env,
        protocol === 'https:' ? await tlsOptions() : {},
        () => trust(DEFAULT_TLS),
        signal,
      );

    return async (url, init) => {
      signal?.throwIfAborted();
      const { protocol, hostname } = new URL(url);
      const isLocal = LOOPBACK.test(hostname);
      const route = `${protocol}${isLocal ? 'local' : 'remote'}`;
      const dispatcher = dispatchers.get(route) ?? open(protocol, isLocal);
      dispatchers.set(route, dispatcher);
      const options = { ...init, dispatcher: await dispatcher };
      return fetch(url, options);
    };
  }

  return {
    fetch: client(() => trust(DEFAULT_TLS)),
    async withTls(settings, signal) {
      setMaxListeners(0, signal);
      // The user's own files are read now, so that a wrong one is reported before anything is sent.
      const namesFiles = typeof settings.ssl_verify === 'string' || settings.client_cert !== null;
      const own = namesFiles ? await trust(settings) : undefined;
      return client(async () => own ?? trust(settings), signal);
    },
  };
}
