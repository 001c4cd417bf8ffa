import { Buffer } from 'node:buffer';
import { unescape } from 'node:querystring';
import type { RemoteEndpoint } from '#shared/config';
import { FailureError } from '#shared/failure';
import { say, type Message } from '#shared/message';
import type { Fetch, Network } from '#core/base/network';
import type { Credentials } from '../connection';
import { discard } from './bodies';
import { Cookies } from './cookies';
import { networkError } from './http-failure';
import type { Pause } from './retry-after';

export interface HttpRequest {
  method: 'GET' | 'POST' | 'DELETE';
  /** The entry's own URL unless given. */
  url?: URL;
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
  /** Is told the status of each try, also of one that ends in an error. */
  onStatus?: (status: number) => void;
}

// A 303 says that the request was carried out, so it is not among them.
const REDIRECTS = new Set([301, 302, 307, 308]);
const MAX_REDIRECTS = 5;
// Enough for a refresh followed by a step-up.
const MAX_RECOVERIES = 2;

const unusable = (key: string, summary: Message): FailureError =>
  new FailureError({
    cause: 'unexpected',
    summary,
    nextStep: say('failures:unexpected.correct', { key }),
    evidence: [],
  });

function configuredHeaders(
  { headers, identity_header: identity }: RemoteEndpoint,
  { username, password }: URL,
): Headers {
  const configured = new Headers();
  if (username || password) {
    const pair = Buffer.from(`${unescape(username)}:${unescape(password)}`);
    configured.set('authorization', `Basic ${pair.toString('base64')}`);
  }
  // A header of the same name in `headers` wins.
  const first = identity.name && identity.value ? [[identity.name.trim(), identity.value] as const] : [];
  for (const [name, value] of [...first, ...Object.entries(headers)]) {
    try {
      configured.set(name, value);
    } catch {
      // The original error quotes the value, which is usually a secret.
      throw unusable('headers', say('failures:unexpected.badHeader', { name }));
    }
  }
  return configured;
}

/** Requests to one server's origin, with its headers, TLS settings, credentials and cookies. */
export class HttpClient {
  private readonly cookies = new Cookies();

  private constructor(
    readonly url: URL,
    private readonly headers: Headers,
    private readonly fetch: Fetch,
    private readonly sockets: AbortController,
    private readonly credentials?: Credentials,
    private readonly pause?: Pause,
  ) {}

  static async open(
    network: Network,
    endpoint: RemoteEndpoint,
    credentials?: Credentials,
    pause?: Pause,
  ): Promise<HttpClient> {
    if (!URL.canParse(endpoint.url)) throw unusable('url', say('failures:unexpected.badUrl'));
    const url = new URL(endpoint.url);
    const headers = configuredHeaders(endpoint, url);
    url.username = url.password = '';
    const sockets = new AbortController();
    return new HttpClient(
      url,
      headers,
      await network.withTls(endpoint, sockets.signal),
      sockets,
      credentials,
      pause,
    );
  }

  get isPaused(): boolean {
    return (this.pause?.remainingMs ?? 0) > 0;
  }

  /** Sends again after a 401 or 403 that the credentials could mend. */
  async send(request: HttpRequest, recoveries = MAX_RECOVERIES): Promise<Response> {
    let token: string | undefined;
    const sendOnce = async (): Promise<Response> => {
      token = await this.credentials?.token(request.signal);
      const answer = await this.follow(request, token);
      request.onStatus?.(answer.status);
      return answer;
    };
    const response = await (this.pause?.obey(sendOnce, request.signal) ?? sendOnce());
    if (!this.credentials || recoveries === 0 || (response.status !== 401 && response.status !== 403))
      return response;
    const recovered = await this.credentials
      .recover(response, token, request.signal, recoveries < MAX_RECOVERIES)
      .catch(async (error: unknown) => {
        await discard(response);
        throw error;
      });
    if (!recovered) return response;
    await discard(response);
    return this.send(request, recoveries - 1);
  }

  /** Where `location` leads, or `null` if that is another origin. */
  resolve(location: string, base: string | URL): URL | null {
    const url = URL.parse(location, base);
    // A server behind a proxy that ends TLS believes that it is served over plain HTTP, and says so in its URLs.
    if (url?.protocol === 'http:' && url.host === this.url.host) url.protocol = this.url.protocol;
    return url?.origin === this.url.origin ? url : null;
  }

  close(): void {
    this.sockets.abort();
  }

  /** A redirect to another origin is handed back unfollowed: headers, tokens and arguments stay with this one. */
  private async follow(
    { url = this.url, onStatus, ...request }: HttpRequest,
    token?: string,
  ): Promise<Response> {
    const headers = new Headers(this.headers);
    for (const [name, value] of Object.entries(request.headers)) headers.set(name, value);
    if (token) headers.set('authorization', `Bearer ${token}`);

    for (let redirects = 0; ; redirects++) {
      const cookies = [this.headers.get('cookie'), await this.cookies.headerFor(url)].filter(Boolean);
      if (cookies.length > 0) headers.set('cookie', cookies.join('; '));
      else headers.delete('cookie');
      const response = await this.fetch(url, { ...request, headers }).catch((error: unknown) => {
        throw networkError(error, this.url);
      });
      await this.cookies.keep(response, url);
      const location = REDIRECTS.has(response.status) ? response.headers.get('location') : null;
      const next = location === null ? null : this.resolve(location, url);
      if (!next || redirects === MAX_REDIRECTS) return response;
      await discard(response);
      url = next;
    }
  }
}
