import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { json } from 'node:stream/consumers';
import type { TlsOptions } from './trust';

/** Nearly every host asks OSV. `node:http` is loaded anyway, so one with only local servers never loads undici. */
export async function postJsonDirectly(
  url: URL,
  value: unknown,
  tls: () => Promise<TlsOptions>,
  signal: AbortSignal,
): Promise<unknown> {
  const isSecure = url.protocol === 'https:';
  const headers = { 'content-type': 'application/json', 'user-agent': 'talaria' };
  const options = { ...(isSecure && (await tls())), method: 'POST', headers, agent: false, signal };
  const request = (isSecure ? https : http).request(url, options);
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request.on('response', resolve).on('error', reject).end(JSON.stringify(value));
    });
    if (!String(response.statusCode).startsWith('2')) throw new Error(`HTTP ${response.statusCode ?? 0}`);
    return await json(response);
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  } finally {
    request.destroy();
  }
}
