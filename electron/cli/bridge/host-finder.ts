import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { BRIDGE_SOCKET, wasQuit, type Hello, type HostFlags } from '#node/sockets/bridge-protocol';
import { dial } from '#node/sockets/private-socket';
import { isObject } from '#shared/json';
import words from '../../../shared/locales/en/bridge.json';
import { linesOf, type Line } from './lines';

/** A host that restarts, or makes way for the app, is given this long before it counts as gone. */
const GRACE_MS = 2000;
const POLL_MS = 100;
/** A suspended host still has its socket, and the system goes on accepting for it. */
const WELCOME_MS = 20_000;

export interface HostLink {
  socket: Socket;
  lines: AsyncGenerator<Line, undefined>;
}

/** The host will not have this bridge, and asking again would change nothing. */
export class BridgeRefused extends Error {}

/** Finds a home's host for one bridge, and decides when to start one. */
export class HostFinder {
  /** `undefined` until a host has been reached and lost: only a new bridge may undo a Quit. */
  private lostAt: number | undefined;
  private flags: HostFlags;

  constructor(
    private readonly home: string,
    private readonly hello: Hello,
  ) {
    this.flags = { config: hello.config };
  }

  lost(): void {
    this.lostAt = performance.now();
  }

  /** The host that runs now, if one does. */
  async find(): Promise<HostLink | undefined> {
    const socket = await dial(this.home, BRIDGE_SOCKET);
    if (!socket) return undefined;
    socket.on('error', () => socket.destroy()).write(`${JSON.stringify(this.hello)}\n`);
    const lines = linesOf(socket);
    const patience = new AbortController();
    socket.setTimeout(WELCOME_MS, () => {
      patience.abort();
      socket.destroy();
    });
    const { value: first } = await lines.next();
    socket.setTimeout(0);
    if (patience.signal.aborted) throw new Error(words.hostSilent);
    const welcome: unknown = first?.ended && JSON.parse(first.bytes.toString());
    if (!isObject(welcome)) return undefined;
    const { refused, config, port } = welcome;
    if (typeof refused === 'string') throw new BridgeRefused(refused);
    this.flags = {
      config: typeof config === 'string' ? config : this.hello.config,
      port: typeof port === 'number' ? port : undefined,
    };
    return { socket, lines };
  }

  /** The host that runs, or else a new one like the last. Throws with the reason if there can be none. */
  async findOrStart(): Promise<HostLink> {
    let link = await this.find();
    while (!link && this.lostAt !== undefined && performance.now() - this.lostAt < GRACE_MS) {
      await sleep(POLL_MS);
      link = await this.find();
    }
    if (link) return link;
    if (this.lostAt !== undefined && wasQuit(this.home)) throw new Error(words.quit);
    // Loaded late, because most bridges find a host and never start a process.
    const { requestHost } = await import('./request-host');
    await requestHost(this.home, this.flags);
    link = await this.find();
    if (!link) throw new Error(words.notStarted);
    return link;
  }
}
