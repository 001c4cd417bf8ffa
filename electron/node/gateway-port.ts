import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { messageOf, systemCodeOf } from '#shared/errors';
import { say } from '#shared/message';
import type { GatewayView } from '#shared/state';

export interface GatewayPort {
  view: GatewayView;
  close: () => void;
}

/** Node's own five seconds would close a connection just as an agent sends its next call down it. */
const KEEP_ALIVE_MS = 10 * 60_000;

/** Listens on loopback. A port that cannot be had is a state to show, not an error. */
export async function bindGatewayPort(port: number, serve: RequestListener): Promise<GatewayPort> {
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, serve);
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
