import { messageOf, systemCodeOf } from '#shared/errors';
import { failure, FailureError, type Failure } from '#shared/failure';
import { say } from '#shared/message';
import { excerpt, hasCause, HttpError, notMcp } from '../failures';

const DNS = /^(ENOTFOUND|EAI_\w+)$/;
const UNREACHABLE = /^(ECONNREFUSED|EHOSTUNREACH|ENETUNREACH|EHOSTDOWN|ENETDOWN|EADDRNOTAVAIL)$/;
const TLS = /CERT|^ERR_(TLS|SSL)_|^UNABLE_TO_|^INVALID_(CA|PURPOSE)$|^EPROTO$/;

/** A host with several addresses fails with an error for each, and a library may wrap the one that says why. */
function rootOf(error: unknown): unknown {
  if (error instanceof AggregateError) return rootOf(error.errors[0]);
  return error instanceof Error && error.cause instanceof Error ? rootOf(error.cause) : error;
}

function fieldOf(error: unknown, name: string): string | undefined {
  const value: unknown = error instanceof Error ? Reflect.get(error, name) : undefined;
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}

function diagnose(root: unknown, url: URL): Failure {
  const code = systemCodeOf(root) ?? '';
  const evidence = [messageOf(root).trim()];
  // Behind a proxy, the host that failed is the proxy.
  if (DNS.test(code)) return failure('dns', { host: fieldOf(root, 'hostname') ?? url.hostname }, evidence);
  if (UNREACHABLE.test(code)) {
    const port = fieldOf(root, 'port');
    const isElsewhere =
      port !== undefined && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'));
    const host = isElsewhere ? `${fieldOf(root, 'address') ?? ''}:${port}` : url.host;
    return failure('refused', { host }, evidence);
  }
  const reason = fieldOf(root, 'reason') ?? messageOf(root);
  return TLS.test(code)
    ? failure('tls', { host: url.host, reason, code }, evidence)
    : failure('connection-lost', { reason }, evidence);
}

/** For an error from sending a request or from reading its response. */
export function networkError(error: unknown, url: URL): FailureError {
  return error instanceof FailureError ? error : new FailureError(diagnose(rootOf(error), url));
}

/** Whether no request at all can reach the server any more. */
export const isGone = (error: unknown): error is FailureError =>
  hasCause(error, 'refused', 'dns', 'tls', 'sign-in-needed', 'tokens-damaged');

export const mediaType = (response: Response): string =>
  (response.headers.get('content-type') ?? '').replace(/;.*/, '').trim().toLowerCase();

function redirected(from: URL, { origin, protocol, hostname, pathname }: URL, evidence: string[]): Failure {
  const values = { origin, target: origin + pathname };
  const elsewhere = failure('redirected', values, evidence);
  if (from.protocol !== 'http:' || protocol !== 'https:' || hostname !== from.hostname) return elsewhere;
  return {
    ...elsewhere,
    summary: say('failures:redirected.toHttps', values),
    nextStep: say('failures:redirected.useHttps', values),
  };
}

/** For a response that is not what MCP prescribes. */
export function responseError(response: Response, body: string): FailureError {
  const { status, headers } = response;
  const evidence = [
    ...['www-authenticate', 'location', 'retry-after'].flatMap((name) =>
      headers.has(name) ? `${name}: ${headers.get(name) ?? ''}` : [],
    ),
    ...(body.trim() ? [body.trim()] : []),
  ].map(excerpt);
  const to = status >= 300 && status < 400 && URL.parse(headers.get('location') ?? '', response.url);
  if (to && to.origin !== new URL(response.url).origin)
    return new FailureError(redirected(new URL(response.url), to, evidence));
  if (status === 401) return new FailureError(failure('unauthorized', {}, evidence));
  if (status === 403) return new FailureError(failure('forbidden', {}, evidence));
  if (status === 404 || status === 405)
    return new FailureError(failure('endpoint-not-found', { status }, evidence));
  if (!response.ok) return new HttpError(status, evidence);
  if (mediaType(response) === 'text/html') return new FailureError(failure('web-page', {}, evidence));
  return notMcp('noAnswer', { code: status, type: excerpt(mediaType(response)) }, body);
}
