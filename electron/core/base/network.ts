import type { TlsSettings } from '#shared/config';

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

/** Resolves with the parsed answer, and rejects unless its status is 2xx. */
export type PostJson = (url: string, body: unknown, signal: AbortSignal) => Promise<unknown>;

/** HTTP that honours proxy variables and the system's certificates. It follows no redirect, and waits as long as it takes. */
export interface Network {
  fetch: Fetch;
  /** For what nearly every host asks: unless a proxy is set, it does not load the HTTP library. */
  postJson: PostJson;
  /** A client with one server's TLS settings. Its sockets close when `signal` aborts. */
  withTls: (tls: TlsSettings, signal: AbortSignal) => Promise<Fetch>;
}
