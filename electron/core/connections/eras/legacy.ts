import { isObject, type JsonObject } from '#shared/json';
import { EMPTY_PAYLOAD, Payload } from '#core/base/payload';
import type { Answer, ConnectOptions } from '../connection';
import { excerpt, isBadRequest, notMcp, rejected } from '../failures';
import type { Peer } from '../rpc/peer';
import { announceListsChanged, clientInfo, greeting, offers, type Dialect, type Greeting } from './greeting';

const VERSIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05', '2024-10-07'];
const SET_LEVEL = 'logging/setLevel';

/** `undefined` if `capabilities` does not announce tools in sampling. */
function withoutSamplingTools(capabilities: JsonObject): JsonObject | undefined {
  if (!isObject(capabilities.sampling)) return undefined;
  const { tools, ...sampling } = capabilities.sampling;
  return tools === undefined ? undefined : { ...capabilities, sampling };
}

async function askToInitialize(peer: Peer, options: ConnectOptions, signal: AbortSignal): Promise<Answer> {
  const ask = (capabilities: JsonObject): Promise<Answer> => {
    const params = { protocolVersion: VERSIONS[0], capabilities, clientInfo: clientInfo(options) };
    return peer.request('initialize', Payload.of(params), { signal });
  };
  const modest = withoutSamplingTools(options.capabilities);
  if (!modest) return ask(options.capabilities);
  if (options.learned.rejectsSamplingTools) return ask(modest);

  const first = await ask(options.capabilities).catch((error: unknown) => {
    if (!isBadRequest(error)) throw error;
  });
  if (first?.result) return first;
  const second = await ask(modest);
  if (second.result) options.learned.rejectsSamplingTools = true;
  return second;
}

/** The handshake of every version up to 2025-11-25. */
export async function initialize(
  peer: Peer,
  options: ConnectOptions,
  signal = peer.ended,
): Promise<Greeting> {
  const { result, error } = await askToInitialize(peer, options, signal);
  if (error) throw rejected(`initialize: ${String(error.value.message)}`, error.text);
  const { protocolVersion, serverInfo } = result.value;
  if (typeof protocolVersion !== 'string' || !VERSIONS.includes(protocolVersion))
    throw notMcp(
      'unknownVersion',
      { version: excerpt(result.source('protocolVersion') ?? 'null') },
      result.text,
    );
  await peer.notify('notifications/initialized', EMPTY_PAYLOAD);
  return greeting('legacy', protocolVersion, result.value, serverInfo);
}

export async function legacyDialect(
  peer: Peer,
  options: ConnectOptions,
  { capabilities }: Greeting,
): Promise<Dialect> {
  const watched = new Set<string>();
  let logLevel: Payload | undefined;

  async function setWatched(uri: string, watch: boolean, signal: AbortSignal): Promise<void> {
    const method = watch ? 'resources/subscribe' : 'resources/unsubscribe';
    if (watch) watched.add(uri);
    else watched.delete(uri);
    try {
      const { error } = await peer.request(method, Payload.of({ uri }), { signal });
      if (error) peer.log('protocol', `${method} ${uri}: ${String(error.value.message)}`);
    } catch (error) {
      // The next change of the set asks again.
      watched.delete(uri);
      throw error;
    }
  }

  const onGap = (): void => announceListsChanged(peer.listener, capabilities);
  async function renew(): Promise<void> {
    await initialize(peer, options);
    // Not awaited: these wait for the renewal to end, like any other call.
    void Promise.allSettled([
      ...(logLevel ? [peer.request(SET_LEVEL, logLevel, { signal: peer.ended })] : []),
      ...[...watched].map((uri) => setWatched(uri, true, peer.ended)),
    ]);
    onGap();
  }
  await peer.channel.keepSession?.({ renew, onGap });

  return {
    livenessMethod: 'ping',
    notify: (method, params) => void peer.notify(method, params),
    request(method, params, requestOptions) {
      if (method === SET_LEVEL) logLevel = params;
      return peer.request(method, params, requestOptions);
    },
    async watchResources(uris, signal) {
      if (!offers(capabilities, 'resources', 'subscribe')) return;
      const wanted = new Set(uris);
      const changed = [...new Set([...watched, ...wanted])].filter(
        (uri) => watched.has(uri) !== wanted.has(uri),
      );
      await Promise.all(changed.map((uri) => setWatched(uri, wanted.has(uri), signal)));
    },
  };
}
