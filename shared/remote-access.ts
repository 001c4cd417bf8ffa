// What lets agents on other machines reach the gateway: more addresses to listen on, and more `Host` names.
import { z } from 'zod';
import { say, type Message } from './message';

/** As the user wrote them, in the settings or as flags. */
export interface RemoteChoice {
  listen: string[];
  allowHosts: string[];
}

export interface Address {
  /** As a URL has it, so an IPv6 address is in brackets. */
  host: string;
  port: number;
}

export interface RemotePlan {
  addresses: Address[];
  names: string[];
  problems: Message[];
}

export interface RemoteView {
  /** What an agent on another machine can be given. */
  urls: string[];
  /** Accepted in `Host` and `Origin`, beside loopback. */
  hosts: string[];
  problems: Message[];
}

export const LOOPBACK_HOST = '127.0.0.1';
export const LOOPBACK_NAMES = [LOOPBACK_HOST, 'localhost', '[::1]'];

const WITH_PORT = /^(\[.*\]|[^:]*):(\d+)$/;
const NAME = /^[\p{L}\p{N}_-]+(\.[\p{L}\p{N}_-]+)*\.?$/u;
/** These work only with the name of an interface, which a URL cannot hold. */
const LINK_LOCAL = /^\[fe80:/;
const EVERY_ADDRESS = new Map([
  ['0.0.0.0', (host: string) => !host.startsWith('[')],
  ['[::]', (host: string) => !LINK_LOCAL.test(host)],
]);

export const labelOf = ({ host, port }: Address): string => `${host}:${port}`;

export const urlOf = (address: Address): string => `http://${labelOf(address)}/mcp`;

/** Flags add to the settings. */
export const joinChoices = (settings: RemoteChoice, flags?: RemoteChoice): RemoteChoice => ({
  listen: [...settings.listen, ...(flags?.listen ?? [])],
  allowHosts: [...settings.allowHosts, ...(flags?.allowHosts ?? [])],
});

function readIp(text: string): string | undefined {
  if (z.ipv4().safeParse(text).success) return text;
  const bare = text.replace(/^\[(.*)\]$/, '$1');
  return z.ipv6().safeParse(bare).success ? URL.parse(`http://[${bare}]`)?.hostname : undefined;
}

/** An IP address, with a port unless it takes the gateway's. */
export function readAddress(text: string): { host: string; port?: number } | Message {
  const [, ip = text, digits] = WITH_PORT.exec(text) ?? [];
  const host = readIp(ip);
  const port = digits === undefined ? undefined : Number(digits);
  if (host === undefined || port === 0 || (port ?? 0) > 65_535)
    return say('errors:remote.badAddress', { text });
  return { host, port };
}

/** A name or an IP address, as clients put it in `Host`. */
export function readHostName(text: string): { host: string } | Message {
  const host = NAME.test(text) ? URL.parse(`http://${text}`)?.hostname : readIp(text);
  return host === undefined ? say('errors:remote.badName', { text }) : { host };
}

/**
 * `0.0.0.0` and `::` stand for each of the machine's own addresses. Linux cannot bind them beside loopback on one
 * port, and no agent could be given them.
 */
export function planRemote(choice: RemoteChoice, gatewayPort: number, ownIps: () => string[]): RemotePlan {
  const problems: Message[] = [];
  const usable = <Read extends { host: string }>(read: Read | Message): Read[] => {
    if (!('message' in read)) return [read];
    problems.push(read);
    return [];
  };
  const addresses = choice.listen
    .flatMap((text) => usable(readAddress(text)))
    .flatMap(({ host, port = gatewayPort }) => {
      const covers = EVERY_ADDRESS.get(host);
      const hosts = covers
        ? ownIps()
            .flatMap((ip) => readIp(ip) ?? [])
            .filter(covers)
        : [host];
      return hosts.map((each) => ({ host: each, port }));
    })
    .filter(({ host, port }) => host !== LOOPBACK_HOST || port !== gatewayPort);
  return {
    addresses: [...new Map(addresses.map((address) => [labelOf(address), address])).values()],
    names: choice.allowHosts.flatMap((text) => usable(readHostName(text))).map(({ host }) => host),
    problems,
  };
}

/** With no other address, a name leads to loopback, as Docker Desktop's does. */
function reachableBy({ addresses, names }: RemotePlan, gatewayPort: number): Address[] {
  const ports = addresses.length > 0 ? addresses.map(({ port }) => port) : [gatewayPort];
  const named = names.flatMap((host) => ports.map((port) => ({ host, port })));
  return [...named, ...addresses];
}

/** Every host and port that leads to the gateway. */
export const endpointsOf = (choice: RemoteChoice, gatewayPort: number, ownIps: () => string[]): Address[] => [
  { host: LOOPBACK_HOST, port: gatewayPort },
  ...reachableBy(planRemote(choice, gatewayPort, ownIps), gatewayPort),
];

export function viewOfRemote(plan: RemotePlan, gatewayPort: number): RemoteView {
  const reachable = reachableBy(plan, gatewayPort);
  return {
    urls: [...new Set(reachable.filter(({ host }) => !LOOPBACK_NAMES.includes(host)).map(urlOf))],
    hosts: [...new Set(reachable.map(({ host }) => host))],
    problems: plan.problems,
  };
}
