import type { RemoteEndpoint } from '#shared/config';
import type { ConnectOptions, ConnectServices } from '../connection';
import type { Channel } from '../rpc/channel';
import { HttpClient } from './http-client';
import { SseChannel } from './sse-channel';
import { StreamableChannel } from './streamable-channel';

export async function openRemoteChannel(
  { clock, network }: Pick<ConnectServices, 'clock' | 'network'>,
  { credentials, onLog }: ConnectOptions,
  endpoint: RemoteEndpoint,
): Promise<Channel> {
  const client = await HttpClient.open(network, endpoint, credentials);
  return endpoint.transport === 'sse' ? new SseChannel(client) : new StreamableChannel(client, clock, onLog);
}
