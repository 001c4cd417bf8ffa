import { lookup } from 'node:dns/promises';
import { connect as connectSocket, type Socket } from 'node:net';
import { once } from 'node:events';
import { buildConnector, Pool, ProxyAgent, type Dispatcher } from 'undici';
import { messageOf } from '#shared/errors';
import { onAbort } from '#core/base/signal';
import type { Environment } from '../processes/environment';
import { hostOf, portOf, proxyFor } from './proxy-choice';
import type { TlsOptions } from './trust';

/** Under the five seconds after which many servers close an idle socket, perhaps just as a call is written to it. */
const IDLE_SOCKET_MS = 4000;
const SOCKS_PORT = 1080;

/** A stream may be silent for days, and a call has a deadline of its own. */
const PATIENT = {
  headersTimeout: 0,
  bodyTimeout: 0,
  keepAliveTimeout: IDLE_SOCKET_MS,
  keepAliveMaxTimeout: IDLE_SOCKET_MS,
};

export interface PoolSettings {
  env: Environment;
  serverTls: () => Promise<TlsOptions>;
  proxyTls: () => Promise<TlsOptions>;
  /** 0 leaves it to the caller. */
  connectTimeoutMs: number;
  /** Closes every socket, also one that is still connecting. */
  signal: AbortSignal;
}

/** undici's own SOCKS is experimental, and has no version 4. */
async function throughSocks(
  proxy: URL,
  origin: URL,
  { signal, connectTimeoutMs }: PoolSettings,
): Promise<Socket> {
  const { SocksClient } = await import('socks');
  const type = proxy.protocol.startsWith('socks4') ? 4 : 5;
  // As in curl, `socks4a` and `socks5h` leave the name to the proxy.
  const resolvesHere = /^socks[45]:$/.test(proxy.protocol);
  const host = resolvesHere ? (await lookup(hostOf(origin), type === 4 ? 4 : 0)).address : hostOf(origin);
  const address = { host: hostOf(proxy), port: Number(proxy.port || SOCKS_PORT) };
  const socket = connectSocket({ ...address, signal, noDelay: true });
  await once(socket, 'connect');
  const login = { userId: decodeURIComponent(proxy.username), password: decodeURIComponent(proxy.password) };
  await SocksClient.createConnection({
    command: 'connect',
    proxy: { ...address, ...login, type },
    destination: { host, port: Number(portOf(origin)) },
    existing_socket: socket,
    timeout: connectTimeoutMs || undefined,
  }).catch((error: unknown) => {
    // The library's error carries the proxy's password.
    throw new Error(messageOf(error));
  });
  return socket;
}

async function createPool(origin: URL, settings: PoolSettings): Promise<Dispatcher> {
  const isSecure = origin.protocol === 'https:';
  const limits = { signal: settings.signal, timeout: settings.connectTimeoutMs };
  // Plain HTTP never pays for loading certificates.
  const own = { ...limits, ...(isSecure && (await settings.serverTls())) };
  const uri = proxyFor(origin, settings.env);
  if (uri === undefined) return new Pool(origin.origin, { ...PATIENT, connect: own });

  const proxy = new URL(uri);
  if (proxy.protocol.startsWith('socks')) {
    const secure = buildConnector(own);
    const connect: buildConnector.connector = (options, done) =>
      void throughSocks(proxy, origin, settings).then(
        (httpSocket) => (isSecure ? secure({ ...options, httpSocket }, done) : done(null, httpSocket)),
        (error: unknown) => done(error instanceof Error ? error : new Error(messageOf(error)), null),
      );
    return new Pool(origin.origin, { ...PATIENT, connect });
  }
  return new ProxyAgent({
    ...PATIENT,
    uri,
    requestTls: own,
    proxyTls: { ...limits, ...(proxy.protocol === 'https:' && (await settings.proxyTls())) },
    // Many proxies allow CONNECT to port 443 only, so plain HTTP is not tunnelled.
    proxyTunnel: false,
    // The pool for plain HTTP is given none of the options above.
    factory: (target, options: Pool.Options) => new Pool(target, { ...options, ...PATIENT }),
  });
}

/** The sockets to one origin, direct or through the proxy that the environment names for it. */
export async function openPool(origin: URL, settings: PoolSettings): Promise<Dispatcher> {
  const pool = await createPool(origin, settings);
  onAbort(settings.signal, () => void pool.destroy().catch(() => undefined));
  return pool;
}
