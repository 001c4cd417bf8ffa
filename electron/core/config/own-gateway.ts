import type { ServerConfig } from '#shared/config';
import { LOOPBACK_HOST, type Address } from '#shared/remote-access';

const LOOPBACK = /^(localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;
/** `talaria`, `Talaria.exe`, `Talaria-1.2.0.AppImage`, and `talaria@latest` after `npx`. */
const PROGRAM = /(^|[/\\])talaria(@[^/\\]+|\.(exe|cmd|js)|[^/\\]*\.AppImage)?$/i;
const SCRIPT = /[/\\]out[/\\]main[/\\]cli\.js$/;

/** Connecting to such an entry would feed Talaria its own tools, without end. */
export function isOwnGateway(config: ServerConfig, endpoints: Address[]): boolean {
  if (config.transport !== 'stdio') return isGatewayUrl(config.url, endpoints);
  const words = [config.command, ...config.args];
  const launcher = words.slice(0, Math.max(0, words.indexOf('stdio'))).slice(-3);
  return launcher.some(
    (word, index) =>
      (PROGRAM.test(word) || SCRIPT.test(word)) && [undefined, '--config'].includes(launcher[index + 1]),
  );
}

function isGatewayUrl(text: string, endpoints: Address[]): boolean {
  if (!URL.canParse(text)) return false;
  const { hostname, port, pathname } = new URL(text);
  const isNamed = ({ host }: Address): boolean =>
    host === LOOPBACK_HOST ? LOOPBACK.test(hostname) : host === hostname;
  return (
    /^\/mcp(\/|$)/.test(pathname) && endpoints.some((each) => isNamed(each) && port === String(each.port))
  );
}
