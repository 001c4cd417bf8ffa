import { lookup } from 'node:dns';
import type { Server } from 'node:http';
import { isIP, type LookupFunction } from 'node:net';
import { isLoopbackAddress, isLoopbackName } from '@anthropic-ai/sandbox-runtime/dist/sandbox/address.js';
import { createHttpProxyServer } from '@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js';
import {
  canonicalizeHost,
  isValidHost,
  resolveParentProxy,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';
import {
  createResolvedAddressGuard,
  ResolvedAddressDeniedError,
  type Resolver,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js';
import type { Confinement } from '#core/connections/sandbox';
import type { Machine } from './paths';

export type Gate = Pick<Confinement, 'closedPorts' | 'mayConnect' | 'narrowed'>;

/** The library adds loopback, link-local and multicast addresses, clouds' metadata services and this machine's own. */
const PRIVATE = ['10.0.0.0/8', '100.64.0.0/10', '172.16.0.0/12', '192.168.0.0/16', 'fc00::/7', 'fec0::/10'];
const guard = createResolvedAddressGuard({ deniedResolvedAddresses: PRIVATE });

// The guard judges only an address that a name led to, so it is given one.
const isPublic = (address: string): boolean => guard.permits('name.invalid', address, 0);

/** The library's proxy, with one server's gate. It goes on through the proxy that the host's variables name. */
export function createHttpProxy(gate: Gate, env: Machine['env'], resolve: Resolver = lookup): Server {
  const mayReachPrivate = (host: string, port: number): boolean =>
    gate.mayConnect(host, port, false) && !gate.closedPorts().includes(port);

  function filter(port: number, written: string): boolean {
    const host = isValidHost(written) ? canonicalizeHost(written) : undefined;
    if (!host) return false;
    const isPrivate = isIP(host) ? !isPublic(host) : isLoopbackName(host);
    return isPrivate ? mayReachPrivate(host, port) : gate.mayConnect(host, port, true);
  }

  // The connection is made to the addresses that were judged, so a second answer cannot lead it elsewhere.
  const lookupFor =
    (port: number): LookupFunction =>
    (host, options, answer) =>
      resolve(host, { ...options, all: true }, (error, found) => {
        if (error) {
          answer(error, []);
          return;
        }
        const isExpected = isLoopbackName(host) ? isLoopbackAddress : isPublic;
        const expected = found.filter(({ address }) => isExpected(address));
        const named =
          expected.length > 0 ? undefined : found.find(({ address }) => mayReachPrivate(address, port));
        const first = named ?? expected[0];
        if (!first) answer(new ResolvedAddressDeniedError(host, 'it leads to a private address', []), []);
        else if (options.all) answer(null, named ? [named] : expected);
        else answer(null, first.address, first.family);
      });

  const parentProxy = resolveParentProxy({
    http: env.http_proxy ?? env.HTTP_PROXY,
    https: env.https_proxy ?? env.HTTPS_PROXY,
    noProxy: env.no_proxy ?? env.NO_PROXY,
  });
  return createHttpProxyServer({ filter, lookupFor, parentProxy });
}
