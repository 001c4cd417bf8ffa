import http from 'node:http';
import https from 'node:https';
import { checkServerIdentity } from 'node:tls';
import { hostOf } from './proxy-choice';
import type { TlsOptions } from './trust';

/** Under the five seconds after which many servers close an idle socket, perhaps just as a call is written to it. */
const IDLE_SOCKET_MS = 4000;

export interface RouteSettings {
  proxy: string | undefined;
  serverTls: () => Promise<TlsOptions>;
  proxyTls: () => Promise<TlsOptions>;
  /** Closes every socket, also one that still waits for the proxy. */
  signal: AbortSignal;
}

/** Starts a request to one origin, on that origin's pool of sockets. */
export type Route = (url: URL, options: http.RequestOptions) => http.ClientRequest;

async function proxyAgent(
  proxy: URL,
  isSecure: boolean,
  { proxyTls, signal }: RouteSettings,
): Promise<http.Agent & { options: http.AgentOptions }> {
  if (proxy.protocol.startsWith('socks')) {
    const { SocksProxyAgent } = await import('socks-proxy-agent');
    return new SocksProxyAgent(proxy, { keepAlive: true });
  }
  const options = { keepAlive: true, signal, ...(proxy.protocol === 'https:' && (await proxyTls())) };
  // Many proxies allow CONNECT to port 443 only, so plain HTTP is not tunnelled.
  return isSecure
    ? new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, options)
    : new (await import('http-proxy-agent')).HttpProxyAgent(proxy, options);
}

export async function openRoute(origin: URL, settings: RouteSettings): Promise<Route> {
  const isSecure = origin.protocol === 'https:';
  const { Agent, request } = isSecure ? https : http;
  // Plain HTTP never pays for loading certificates.
  const own: https.RequestOptions = isSecure ? { ...(await settings.serverTls()) } : {};
  let agent: http.Agent;
  if (settings.proxy === undefined) {
    agent = new Agent({ keepAlive: true, timeout: IDLE_SOCKET_MS });
  } else {
    const proxied = await proxyAgent(new URL(settings.proxy), isSecure, settings);
    proxied.options.timeout = IDLE_SOCKET_MS;
    agent = proxied;
    // In a tunnel to an IP address, the agents would hold the certificate against the proxy's name.
    own.checkServerIdentity = (_, certificate) => checkServerIdentity(hostOf(origin), certificate);
  }
  settings.signal.addEventListener('abort', () => agent.destroy());
  // A plain proxy is sent the whole URL. Its agent would make one of `//mcp` with `mcp` as the host.
  const isRelayed = !isSecure && settings.proxy?.startsWith('socks') === false;
  return (url, options) => {
    const path = `${isRelayed ? url.origin : ''}${url.pathname}${url.search}`;
    return request(url, { ...options, ...own, path, agent });
  };
}
