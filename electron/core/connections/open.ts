import { setMaxListeners } from 'node:events';
import type { RemoteEndpoint } from '#shared/config';
import { failure } from '#shared/failure';
import type { Clock } from '#core/base/clock';
import { EMPTY_PAYLOAD } from '#core/base/payload';
import { onAbort } from '#core/base/signal';
import type { Connection, ConnectOptions, ConnectServices } from './connection';
import { legacyDialect } from './eras/legacy';
import { needsProbe, negotiate } from './eras/negotiate';
import { statelessDialect } from './eras/stateless';
import { asksToWait, hasCause } from './failures';
import { explainingHangUps } from './http/hang-up';
import type { LaunchPlan } from './launcher';
import type { Channel } from './rpc/channel';
import { Peer } from './rpc/peer';
import { watchForStall } from './stdio/stall-watch';
import { StdioChannel } from './stdio/stdio-channel';
import { throttledLog } from './throttled-log';
import { HttpClient } from './http/http-client';
import { Pause } from './http/retry-after';
import { SseChannel } from './http/sse-channel';
import { StreamableChannel } from './http/streamable-channel';

async function openRemoteChannel(
  { clock, network }: Pick<ConnectServices, 'clock' | 'network'>,
  { config, credentials, onLog }: ConnectOptions,
  endpoint: RemoteEndpoint,
): Promise<Channel> {
  const pause = new Pause(clock, Math.min(config.connect_timeout, config.timeout) * 1000);
  const client = await HttpClient.open(network, endpoint, credentials, pause);
  return endpoint.transport === 'sse' ? new SseChannel(client) : new StreamableChannel(client, clock, onLog);
}

function peerOn(channel: Channel, { listener, onLog, tap, signal }: ConnectOptions): Peer {
  const peer = new Peer(channel, listener, onLog, tap);
  setMaxListeners(0, peer.ended);
  void peer.lost.then(onAbort(signal, () => peer.lose(null)));
  return peer;
}

async function greet(peer: Peer, options: ConnectOptions, clock: Clock): Promise<Connection> {
  const greeting = await negotiate(peer, options, clock);
  const { era, capabilities, serverInfo, instructions, ...identity } = greeting;
  const { request, notify, watchResources, livenessMethod } =
    era === 'legacy'
      ? await legacyDialect(peer, options, greeting)
      : await statelessDialect(peer, options, greeting, clock);
  peer.ended.throwIfAborted();
  options.learned.era = era;
  return {
    era,
    view: { ...peer.channel.view, ...identity },
    capabilities,
    serverInfo,
    instructions,
    request,
    watchResources,
    notify,
    async ping(signal) {
      // A server that asks to be left alone is there.
      if (peer.channel.isPaused) return;
      await request(livenessMethod, EMPTY_PAYLOAD, { signal }).catch((error: unknown) => {
        if (peer.ended.aborted || !(peer.channel.isPaused || hasCause(error, 'protocol'))) throw error;
      });
    },
    lost: peer.lost,
    released: peer.released,
  };
}

/** Greets the server, and leaves nothing behind if that fails. */
async function establish(peer: Peer, options: ConnectOptions, clock: Clock): Promise<Connection> {
  try {
    return await greet(peer, options, clock);
  } catch (error) {
    peer.lose(null);
    await peer.released;
    options.signal.throwIfAborted();
    throw error;
  }
}

async function openLocal(clock: Clock, options: ConnectOptions, plan: LaunchPlan): Promise<Connection> {
  options.onStep('launch');
  const child = await plan.launch();
  options.onStep('handshake');
  const channel = new StdioChannel(child, clock, (kind, text) => {
    stall?.onStderr(text);
    options.onLog(kind, text);
  });
  const peer = peerOn(channel, options);
  const stall = needsProbe(options)
    ? watchForStall(clock, options.config.connect_timeout * 1000, {
        hasAnswered: () => channel.hasAnswered,
        onStall: () => peer.lose(failure('unresponsive')),
      })
    : undefined;
  try {
    return await establish(peer, options, clock);
  } catch (error) {
    if (!stall || !hasCause(error, 'exited', 'killed', 'connection-lost', 'unresponsive')) throw error;
  } finally {
    stall?.stop();
  }
  // Some servers do not survive a method they have never heard of.
  options.learned.era = 'legacy';
  options.signal.throwIfAborted();
  options.onLog('protocol', 'No answer to server/discover; starting the server again without it');
  return openLocal(clock, options, plan);
}

const suggestsOtherTransport = (error: unknown): boolean =>
  !asksToWait(error) && hasCause(error, 'endpoint-not-found', 'http-error', 'protocol', 'web-page');

async function openRemote(
  { clock, network }: ConnectServices,
  options: ConnectOptions,
  endpoint: RemoteEndpoint,
): Promise<Connection> {
  options.onStep('handshake');
  const over = async (transport: RemoteEndpoint['transport']): Promise<Connection> => {
    const channel = await openRemoteChannel({ clock, network }, options, { ...endpoint, transport });
    const connection = await establish(peerOn(channel, options), options, clock);
    options.learned.transport = transport;
    return connection;
  };
  if (!endpoint.sse_fallback) return over(endpoint.transport);

  const first = options.learned.transport ?? 'http';
  try {
    return await over(first);
  } catch (error) {
    if (!suggestsOtherTransport(error)) throw error;
    return over(first === 'http' ? 'sse' : 'http').catch((second: unknown) => {
      const saysMore = !suggestsOtherTransport(second) || hasCause(second, 'web-page');
      throw saysMore && !hasCause(second, 'connection-lost') ? second : error;
    });
  }
}

/** One attempt to connect. Rejects with a `FailureError`, or with the signal's reason. */
export async function openConnection(services: ConnectServices, given: ConnectOptions): Promise<Connection> {
  const { endpoint, signal } = given;
  signal.throwIfAborted();
  const options = { ...given, onLog: throttledLog(services.clock, given.onLog, signal) };
  if (endpoint.transport === 'stdio') return openLocal(services.clock, options, endpoint);
  // A server that was reached before has accepted these certificates.
  if (options.learned.era) return openRemote(services, options, endpoint);
  return explainingHangUps(services.network, endpoint, (network) =>
    openRemote({ ...services, network }, options, endpoint),
  );
}
