import { BlockList, isIP } from 'node:net';
import type { Environment } from '../processes/environment';

const LOOPBACK = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|::1?)$/;

const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');
export const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '');
export const portOf = (url: URL): string => url.port || (url.protocol === 'https:' ? '443' : '80');

function isInRange(address: string, network: string, prefix: string | undefined): boolean {
  const width = isIP(network) === 6 ? 128 : 32;
  const bits = Number(prefix ?? width);
  if (bits > width) return false;
  const range = new BlockList();
  range.addSubnet(network, bits, familyOf(network));
  return range.check(address, familyOf(address));
}

/** An entry of NO_PROXY: `*`, a domain with all that is under it, an address or a range, each with a port or without. */
function exempts(entry: string, url: URL): boolean {
  const [, place = entry, port] = /^(\[.*\]|[^:]+):(\d+)$/.exec(entry) ?? [];
  if (port !== undefined && port !== portOf(url)) return false;
  const [, name = '', prefix] = /^\[?(.*?)\]?(?:\/(\d+))?$/.exec(place) ?? [];
  if (isIP(name)) return isInRange(hostOf(url), name, prefix);
  const dotted = (domain: string): string => `.${domain.replace(/^\*?\.|\.$/g, '')}`;
  return place === '*' || dotted(hostOf(url)).endsWith(dotted(place.toLowerCase()));
}

/** The proxy that the usual variables name for `url`, if any. */
export function proxyFor(url: URL, env: Environment): string | undefined {
  // A proxy would take loopback to mean its own machine, and would be handed the server's tokens.
  if (LOOPBACK.test(hostOf(url))) return undefined;
  const variable = (name: string): string => (env[name] ?? env[name.toUpperCase()] ?? '').trim();
  const entries = variable('no_proxy').match(/[^\s,]+/g) ?? [];
  if (entries.some((entry) => exempts(entry, url))) return undefined;
  const names = [...(url.protocol === 'https:' ? ['https_proxy'] : []), 'http_proxy', 'all_proxy'];
  const proxy = names.map(variable).find((value) => value !== '');
  // As curl does, takes a proxy without a scheme to be HTTP.
  return proxy === undefined || proxy.includes('://') ? proxy : `http://${proxy}`;
}
