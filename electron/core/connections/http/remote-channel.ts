import type { RemoteEndpoint } from '#shared/config';
import type { ConnectOptions, ConnectServices } from '../connection';
import type { Channel } from '../rpc/channel';
import { HttpClient } from './http-client';
import { Pause } from './retry-after';
import { SseChannel } from './sse-channel';
import { StreamableChannel } from './streamable-channel';

export async function openRemoteChannel(
  { clock, network }: Pick<ConnectServices, 'clock' | 'network'>,
  { config, credentials, onLog }: ConnectOptions,
  endpoint: RemoteEndpoint,
): Promise<Channel> {
  const pause = new Pause(clock, Math.min(config.connect_timeout, config.timeout) * 1000);
  const client = await HttpClient.open(network, endpoint, credentials, pause);
  return endpoint.transport === 'sse' ? new SseChannel(client) : new StreamableChannel(client, clock, onLog);
}
