import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import type { Host } from '#core/host/host';
import { messageOf, systemCodeOf } from '#shared/errors';
import { say, type Message } from '#shared/message';
import {
  labelOf,
  LOOPBACK_HOST,
  planRemote,
  urlOf,
  viewOfRemote,
  type Address,
  type RemoteView,
} from '#shared/remote-access';
import type { GatewayView } from '#shared/state';

export interface GatewayPort {
  view: GatewayView;
  /** The one that it got, if it asked for any. */
  port: number;
  close: () => void;
}

/** Node's own five seconds would close a connection just as an agent sends its next call down it. */
const KEEP_ALIVE_MS = 10 * 60_000;
const RETRY_TAKEN_PORT_MS = 10_000;
/** A container's or a VPN's address appears just before an agent needs it. */
const FOLLOW_ADDRESSES_MS = 2000;

function whyNot(address: Address, cause: unknown): Message {
  const code = systemCodeOf(cause);
  const values = { ...address, address: labelOf(address), reason: messageOf(cause) };
  if (address.host === LOOPBACK_HOST)
    return say(code === 'EADDRINUSE' ? 'errors:portTaken' : 'errors:cannotListen', values);
  if (code === 'EADDRNOTAVAIL') return say('errors:remote.absent', values);
  return say(code === 'EADDRINUSE' ? 'errors:remote.taken' : 'errors:remote.cannotListen', values);
}

/** A port that cannot be had is a state to show, not an error. */
export async function bindGatewayPort(
  port: number,
  serve: RequestListener,
  host = LOOPBACK_HOST,
): Promise<GatewayPort> {
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, serve);
  const close = (): void => {
    server.close();
    server.closeAllConnections();
  };
  try {
    await once(server.listen(port, host.replace(/[[\]]/g, '')), 'listening');
  } catch (cause) {
    return { view: { state: 'failed', port, error: whyNot({ host, port }, cause) }, port, close };
  }
  const address = server.address();
  const bound = typeof address === 'object' && address ? address.port : port;
  return { view: { state: 'listening', url: urlOf({ host, port: bound }) }, port: bound, close };
}

export async function whyNotPort(port: number): Promise<Message | null> {
  const { view, close } = await bindGatewayPort(port, (_request, response) => response.destroy());
  close();
  return view.state === 'failed' ? view.error : null;
}

/** The sockets for agents on other machines. Each is its own, so one that fails or goes disturbs no other. */
class RemotePorts {
  private readonly held = new Map<string, GatewayPort>();

  constructor(private readonly host: Host) {}

  async follow(gatewayPort: number): Promise<RemoteView> {
    const {
      address: { remoteChoice },
      services,
      gateway,
    } = this.host;
    const { addresses: wanted, names, problems } = planRemote(remoteChoice, gatewayPort, services.addresses);
    this.close(wanted.map(labelOf));
    const addresses: Address[] = [];
    for (const address of wanted) {
      const bound =
        this.held.get(labelOf(address)) ??
        (await bindGatewayPort(address.port, gateway.serveHttp, address.host));
      if (bound.view.state === 'failed') {
        problems.push(bound.view.error);
      } else {
        this.held.set(labelOf(address), bound);
        addresses.push(address);
      }
    }
    return viewOfRemote({ addresses, names, problems }, gatewayPort);
  }

  close(except: string[] = []): void {
    for (const [label, bound] of this.held) {
      if (except.includes(label)) continue;
      bound.close();
      this.held.delete(label);
    }
  }
}

/** Keeps the gateway where the settings say: it follows a change, and takes a port or an address that comes free. */
export async function holdGatewayPort(host: Host): Promise<{ close: () => void }> {
  let loopback: (GatewayPort & { asked: number }) | undefined;
  let nextLook: NodeJS.Timeout | undefined;
  const remote = new RemotePorts(host);
  const inTurn = pLimit(1);

  async function bind(): Promise<void> {
    const asked = host.sources.gatewayPort();
    if (loopback?.asked !== asked || loopback.view.state !== 'listening') {
      loopback?.close();
      remote.close();
      loopback = { ...(await bindGatewayPort(asked, host.gateway.serveHttp)), asked };
    }
    const { listen, allowHosts } = host.address.remoteChoice;
    let { view } = loopback;
    if (view.state === 'listening' && listen.length + allowHosts.length > 0)
      view = { ...view, remote: await remote.follow(loopback.port) };
    else remote.close();
    if (!isDeepStrictEqual(view, host.address.view)) host.address.set(view);
    clearTimeout(nextLook);
    nextLook = setTimeout(look, listen.length > 0 ? FOLLOW_ADDRESSES_MS : RETRY_TAKEN_PORT_MS);
  }
  const look = (): void => void inTurn(bind);

  await bind();
  const stopFollowing = host.settings.changed.on(look);
  return {
    close() {
      stopFollowing();
      clearTimeout(nextLook);
      void inTurn(() => {
        clearTimeout(nextLook);
        loopback?.close();
        remote.close();
      });
    },
  };
}
