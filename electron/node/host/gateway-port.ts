import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import pLimit from 'p-limit';
import type { Host } from '#core/host/host';
import { messageOf, systemCodeOf } from '#shared/errors';
import { say } from '#shared/message';
import type { GatewayView } from '#shared/state';

export interface GatewayPort {
  view: GatewayView;
  close: () => void;
}

/** Node's own five seconds would close a connection just as an agent sends its next call down it. */
const KEEP_ALIVE_MS = 10 * 60_000;
const RETRY_TAKEN_PORT_MS = 10_000;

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

/** Keeps the gateway on the port that the settings name: it follows a change, and takes a port that comes free. */
export async function holdGatewayPort(host: Host): Promise<{ close: () => void }> {
  let held: (GatewayPort & { port: number }) | undefined;
  const inTurn = pLimit(1);

  async function bind(): Promise<void> {
    const port = host.sources.gatewayPort();
    if (held?.port === port && held.view.state === 'listening') return;
    const previous = held;
    previous?.close();
    held = { ...(await bindGatewayPort(port, host.gateway.serveHttp)), port };
    if (previous?.port !== port || held.view.state === 'listening') host.setGateway(held.view);
  }

  await bind();
  const stopFollowing = host.settings.changed.on(() => void inTurn(bind));
  const retrying = setInterval(() => void inTurn(bind), RETRY_TAKEN_PORT_MS);
  return {
    close() {
      stopFollowing();
      clearInterval(retrying);
      void inTurn(() => held?.close());
    },
  };
}
