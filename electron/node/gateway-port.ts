import { once } from 'node:events';
import { createServer } from 'node:http';
import { messageOf, systemCodeOf } from '#shared/errors';
import { say } from '#shared/message';
import type { GatewayView } from '#shared/state';

export interface GatewayPort {
  view: GatewayView;
  close: () => void;
}

/** Holds the gateway's port on loopback. A port that cannot be had is a state to show, not an error. */
export async function bindGatewayPort(port: number): Promise<GatewayPort> {
  const server = createServer((_, response) => response.writeHead(501).end());
  const close = (): void => {
    server.close();
    server.closeAllConnections();
  };
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (cause) {
    const error =
      systemCodeOf(cause) === 'EADDRINUSE'
        ? say('errors:portTaken', { port })
        : say('errors:cannotListen', { port, reason: messageOf(cause) });
    return { view: { state: 'failed', port, error }, close };
  }
  const address = server.address();
  const bound = typeof address === 'object' && address ? address.port : port;
  return { view: { state: 'listening', url: `http://127.0.0.1:${bound}/mcp` }, close };
}
