import pLimit from 'p-limit';
import type { Host } from '#core/host';
import { bindGatewayPort, type GatewayPort } from './gateway-port';

const RETRY_TAKEN_PORT_MS = 10_000;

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
