import { BlockList } from 'node:net';
import { lazy } from '#shared/lazy';
import { canonicalHost, isAddress, parseHostRule, type HostRule } from '#shared/sandbox';

/** This machine, its networks, and what is not routed. An IPv4 range also holds its addresses mapped into IPv6. */
const NOT_PUBLIC = [
  ...['0.0.0.0/8', '10.0.0.0/8', '100.64.0.0/10', '127.0.0.0/8', '169.254.0.0/16', '172.16.0.0/12'],
  ...['192.0.0.0/24', '192.168.0.0/16', '198.18.0.0/15', '224.0.0.0/3'],
  ...['::/96', '64:ff9b:1::/48', 'fc00::/7', 'fe80::/9', 'ff00::/8'],
];
const LOCAL_NAME = /^[^.]+$|\.(localhost|local|localdomain|internal|lan|home\.arpa)$/;
/** A client picks among these by itself, so a rule for one is a rule for all. */
const THIS_MACHINE = ['localhost', '127.0.0.1', '[::1]'];

const familyOf = (address: string): 'ipv4' | 'ipv6' => (address.includes(':') ? 'ipv6' : 'ipv4');

const privateRanges = lazy(() => {
  const ranges = new BlockList();
  for (const [start = '', bits] of NOT_PUBLIC.map((range) => range.split('/')))
    ranges.addSubnet(start, Number(bits), familyOf(start));
  return ranges;
});

/** By its spelling alone: whoever resolves a name must also ask about the address. */
export function isPublicHost(text: string): boolean {
  const host = canonicalHost(text);
  if (host === null) return false;
  if (!isAddress(host)) return !LOCAL_NAME.test(host);
  return !privateRanges().check(host.replace(/^\[|\]$/g, ''), familyOf(host));
}

function matches(rule: HostRule, host: string, port: number, isPublic: boolean): boolean {
  if ((rule.port ?? port) !== port) return false;
  if (rule.host === '*') return isPublic && isPublicHost(host);
  if (rule.host.startsWith('*.')) return host.endsWith(rule.host.slice(1));
  return rule.host === host || (THIS_MACHINE.includes(rule.host) && THIS_MACHINE.includes(host));
}

/** Whether a sandbox's `network` list allows a connection. Without `isPublic`, `*` does not count. */
export function allowsHost(network: string[], text: string, port: number, isPublic = true): boolean {
  const host = canonicalHost(text);
  return (
    host !== null && network.map(parseHostRule).some((rule) => rule && matches(rule, host, port, isPublic))
  );
}
