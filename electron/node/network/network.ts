import type { Fetch, Network } from '#core/base/network';
import type { TlsSettings } from '#shared/config';
import type { Environment } from '../processes/environment';
import { postJsonDirectly } from './post-json';
import { proxyFor } from './proxy-choice';
import { createTrust, type TlsOptions } from './trust';

const CONNECT_TIMEOUT_MS = 60_000;
const DEFAULT_TLS: TlsSettings = {
  ssl_verify: true,
  client_cert: null,
  client_key: null,
  client_key_passphrase: null,
};

/** `./client` brings undici, so it is loaded at the first request that needs it. */
export function createNetwork(env: Environment): Network {
  const trust = createTrust(env);
  const usualTls = (): Promise<TlsOptions> => trust(DEFAULT_TLS);
  const usual = { env, serverTls: usualTls, proxyTls: usualTls, connectTimeoutMs: CONNECT_TIMEOUT_MS };
  const fetch: Fetch = async (url, init) => (await import('./client')).fetchOnce(usual, url, init);

  return {
    fetch,
    async postJson(address, value, signal): Promise<unknown> {
      const url = new URL(address);
      if (proxyFor(url, env) === undefined) return postJsonDirectly(url, value, usualTls, signal);
      const headers = { 'content-type': 'application/json' };
      const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(value), signal });
      if (response.ok) return response.json();
      await response.body?.cancel();
      throw new Error(`HTTP ${response.status}`);
    },
    async withTls(settings, signal) {
      // The user's own files are read now, so that a wrong one is reported before anything is sent.
      const namesFiles = typeof settings.ssl_verify === 'string' || settings.client_cert !== null;
      const own = namesFiles ? await trust(settings) : undefined;
      const serverTls = async (): Promise<TlsOptions> => own ?? trust(settings);
      return (await import('./client')).createClient({ ...usual, serverTls, connectTimeoutMs: 0, signal });
    },
  };
}
