import type { TlsSettings } from '#shared/config';

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

/** HTTP that honours proxy variables and the system's certificates, and has no time limit of its own. */
export interface Network {
  fetch: Fetch;
  /** A client with one server's TLS settings. Its sockets close when `signal` aborts. */
  withTls: (tls: TlsSettings, signal: AbortSignal) => Promise<Fetch>;
}
