import { isObject, type JsonObject } from '#shared/json';
import { EMPTY_PAYLOAD, Payload } from '#core/base/payload';
import { CODE } from '#core/protocol/codes';
import { SERVER_VERSIONS } from '#core/protocol/versions';
import type { ConnectOptions } from '../connection';
import { excerpt, isBadRequest, notMcp, rejected, type HttpError } from '../failures';
import type { Peer } from '../rpc/peer';
import {
  announceListsChanged,
  clientInfo,
  greeting,
  offers,
  type EraMethods,
  type Greeting,
} from './greeting';

// A date that is part of a timestamp is no version.
const VERSION_NAME = /\b20\d\d-\d\d-\d\d\b(?! \d)/g;
const BAD_REQUEST_CODES = new Set<unknown>([CODE.invalidRequest, CODE.invalidParams]);
const SET_LEVEL = 'logging/setLevel';

/** `undefined` if `capabilities` does not announce tools in sampling. */
function withoutSamplingTools(capabilities: JsonObject): JsonObject | undefined {
  if (!isObject(capabilities.sampling)) return undefined;
  const { tools, ...sampling } = capabilities.sampling;
  return tools === undefined ? undefined : { ...capabilities, sampling };
}

/** What a server says when it turns a handshake down, as an error or under HTTP 400. */
const wordsOf = (refusal: Payload | HttpError): string =>
  refusal instanceof Payload ? refusal.text : refusal.failure.evidence.join();

/** A server should offer its own version in place of one that it does not know. Some refuse, and may name theirs. */
function versionsToTry(refusal: Payload | HttpError): string[] {
  const [newest, ...older] = SERVER_VERSIONS;
  const named =
    wordsOf(refusal)
      .match(VERSION_NAME)
      ?.filter((version) => version !== newest) ?? [];
  if (named.length > 0) return older.filter((version) => named.includes(version)).slice(0, 1);
  const blamesRequest = !(refusal instanceof Payload) || BAD_REQUEST_CODES.has(Number(refusal.value.code));
  return blamesRequest ? older : [];
}

/** Asks for less and less until the server agrees. If it never does, its first refusal is the reason. */
async function askToInitialize(peer: Peer, options: ConnectOptions, signal: AbortSignal): Promise<Payload> {
  const { learned } = options;
  const modest = withoutSamplingTools(options.capabilities);
  const announcements = modest
    ? [...(learned.rejectsSamplingTools ? [] : [options.capabilities]), modest]
    : [options.capabilities];
  const versions = SERVER_VERSIONS.slice(0, 1);
  let firstRefusal: Payload | HttpError | undefined;

  for (const protocolVersion of versions) {
    for (const capabilities of announcements) {
      const params = Payload.of({ protocolVersion, capabilities, clientInfo: clientInfo(options) });
      const { result, error } = await peer
        .request('initialize', params, { signal })
        .catch((thrown: unknown) => {
          if (isBadRequest(thrown)) return { result: undefined, error: thrown };
          throw thrown;
        });
      if (result) {
        if (capabilities === modest) learned.rejectsSamplingTools = true;
        return result;
      }
      if (!firstRefusal) versions.push(...versionsToTry(error));
      firstRefusal ??= error;
    }
  }
  throw firstRefusal instanceof Payload
    ? rejected(`initialize: ${String(firstRefusal.value.message)}`, firstRefusal.text)
    : (firstRefusal ?? notMcp('noResult'));
}

/** The handshake of every version up to 2025-11-25. */
export async function initialize(
  peer: Peer,
  options: ConnectOptions,
  signal = peer.ended,
): Promise<Greeting> {
  const result = await askToInitialize(peer, options, signal);
  const { protocolVersion, serverInfo } = result.value;
  if (typeof protocolVersion !== 'string' || !SERVER_VERSIONS.includes(protocolVersion))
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
): Promise<EraMethods> {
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
