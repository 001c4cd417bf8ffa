import type { OAuthSettings } from '#shared/config';
import { isHost } from '#core/config/oauth-settings';

const HOST = '127.0.0.1';
const PATH = '/callback';

export const isLoopback = ({ hostname }: URL): boolean =>
  /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

/** Where the browser is sent back to, and where Talaria listens for it. A proxy or a tunnel may lie between. */
export interface Redirect {
  host: string;
  /** 0 if any will do. */
  port: number;
  paths: string[];
  uriAt: (port: number) => string;
}

export function redirectOf({
  redirect_uri: uri,
  redirect_host: host,
  redirect_port,
}: OAuthSettings): Redirect {
  // A provider compares the address as text, so it goes as it was written.
  const uriAt = (port: number): string =>
    uri ?? `http://${host && isHost(host) ? host : HOST}:${port}${PATH}`;
  const url = URL.parse(uriAt(redirect_port));
  const isDirect = url?.protocol === 'http:' && isLoopback(url);
  return {
    // Whatever the address says, only this machine can reach the listener.
    host: isDirect && url.hostname !== 'localhost' ? url.hostname.replace(/[[\]]/g, '') : HOST,
    port: redirect_port || (isDirect && uri !== null ? Number(url.port || 80) : 0),
    paths: [PATH, url?.pathname ?? PATH],
    uriAt,
  };
}
