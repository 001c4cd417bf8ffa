import { isList, isObject } from '#shared/json';
import type { Clock } from '#core/base/clock';
import { EMPTY_PAYLOAD, type Payload } from '#core/base/payload';
import type { Answer } from '#core/protocol/codec';
import { CODE } from '#core/protocol/codes';
import { META, metaOf, type Envelope } from '#core/protocol/meta';
import { LISTS } from '#core/protocol/methods';
import { STATELESS_VERSION } from '#core/protocol/versions';
import type { ConnectOptions } from '../connection';
import { notMcp, rejected } from '../failures';
import type { Peer } from '../rpc/peer';
import {
  announceListsChanged,
  clientInfo,
  greeting,
  offers,
  type EraMethods,
  type Greeting,
} from './greeting';
import { Subscription } from './subscription';

export const envelopeFor = (options: ConnectOptions, capabilities = options.capabilities): Envelope => ({
  version: STATELESS_VERSION,
  clientInfo: clientInfo(options),
  capabilities,
});

const namesOurVersion = (versions: unknown): boolean =>
  isList(versions) && versions.includes(STATELESS_VERSION);

/** A server that refuses a version lists those it accepts, and the client is to ask again with one of them. */
const invitesRetry = ({ value: { code, data } }: Payload): boolean =>
  code === CODE.unsupportedVersion && isObject(data) && namesOurVersion(data.supported);

/** What stands in for a handshake since 2026-07-28. */
export async function discover(peer: Peer, options: ConnectOptions, signal = peer.ended): Promise<Greeting> {
  const ask = (): Promise<Answer> =>
    peer.request('server/discover', EMPTY_PAYLOAD, { signal }, envelopeFor(options));
  const first = await ask();
  const { result, error } = first.error && invitesRetry(first.error) ? await ask() : first;
  if (error) throw rejected(`server/discover: ${String(error.value.message)}`, error.text);
  if (!namesOurVersion(result.value.supportedVersions))
    throw notMcp('versionNotOffered', { version: STATELESS_VERSION }, result.text);
  return greeting(
    'stateless',
    STATELESS_VERSION,
    result.value,
    metaOf(result)[META.serverInfo] ?? result.value.serverInfo,
  );
}

export async function statelessDialect(
  peer: Peer,
  options: ConnectOptions,
  { capabilities }: Greeting,
  clock: Clock,
): Promise<EraMethods> {
  const envelope = envelopeFor(options);
  const changing = LISTS.filter((list) => offers(capabilities, list, 'listChanged'));
  if (changing.length > 0) {
    const filter = Object.fromEntries(changing.map((list) => [`${list}ListChanged`, true]));
    const onGap = (): void => announceListsChanged(peer.listener, capabilities);
    // Listening before the lists are read leaves no moment in which a change is missed.
    await new Subscription({ peer, clock, envelope, filter, onGap }).opened;
  }

  let resources: Subscription | undefined;
  return {
    livenessMethod: 'server/discover',
    // In this era a client has nothing to announce but a cancellation, which a call's signal makes.
    notify: (method) => peer.log('protocol', `Not sent to a stateless server: ${method}`),
    request: (method, params, requestOptions) =>
      peer.request(method, params, requestOptions, envelopeFor(options, requestOptions.capabilities)),
    async watchResources(uris, signal) {
      signal.throwIfAborted();
      if (!offers(capabilities, 'resources', 'subscribe')) return;
      const previous = resources;
      const filter = { resourceSubscriptions: uris };
      resources = uris.length > 0 ? new Subscription({ peer, clock, envelope, filter }) : undefined;
      await resources?.opened;
      previous?.close();
    },
  };
}
