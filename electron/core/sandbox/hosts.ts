import { canonicalHost, isAddress, parseHostRule, type HostRule } from '#shared/sandbox';

const LOCAL_NAME = /^[^.]+$|\.(localhost|local|localdomain|internal|lan|home\.arpa)$/;
/** A client picks among these by itself, so a rule for one is a rule for all. */
const THIS_MACHINE = ['localhost', '127.0.0.1', '[::1]'];

/** The proxy judges addresses, but it looks no name up where it goes on through another proxy. */
export const isLocalName = (host: string): boolean => !isAddress(host) && LOCAL_NAME.test(host);

function matches(rule: HostRule, host: string, port: number, isPublic: boolean): boolean {
  if ((rule.port ?? port) !== port) return false;
  if (rule.host === '*') return isPublic && !isLocalName(host);
  if (rule.host.startsWith('*.')) return host.endsWith(rule.host.slice(1));
  return rule.host === host || (THIS_MACHINE.includes(rule.host) && THIS_MACHINE.includes(host));
}

/** Whether a sandbox's `network` list allows a connection. Without `isPublic`, `*` does not count. */
export function allowsHost(network: string[], text: string, port: number, isPublic: boolean): boolean {
  const host = canonicalHost(text);
  return (
    host !== null && network.map(parseHostRule).some((rule) => rule && matches(rule, host, port, isPublic))
  );
}
