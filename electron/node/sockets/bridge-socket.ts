import { rmSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { z } from 'zod';
import type { Host } from '#core/host/host';
import type { HostClient } from '#shared/contract/client';
import { say, type Message } from '#shared/message';
import { BRIDGE_SOCKET, BRIDGE_VERSION, quitMarker, type Welcome } from './bridge-protocol';
import { rememberDesktopSession } from '../host/desktop-session';
import { otherConfigError } from './control-socket';
import { claim } from './private-socket';

const LONGEST_HELLO = 4 * 1024 * 1024;

const helloSchema = z.object({
  version: z.literal(BRIDGE_VERSION),
  cwd: z.string(),
  env: z.record(z.string(), z.string()).optional(),
  appPid: z.number().optional(),
  agent: z.string().optional(),
  server: z.string().optional(),
  config: z.string().optional(),
});

export interface BridgeSocket {
  /** After `quit`, running bridges wait for the next host and start none. */
  close: (why: 'quit' | 'hand-over') => void;
}

/** A bridge sends nothing more until it is welcomed, so no MCP is lost in reading this far. */
function readHello(socket: Socket): Promise<z.infer<typeof helloSchema> | undefined> {
  return new Promise((resolve) => {
    let bytes = Buffer.alloc(0);
    socket.on('data', function collect(chunk: Buffer) {
      bytes = Buffer.concat([bytes, chunk]);
      if (!chunk.includes('\n') && bytes.length < LONGEST_HELLO) return;
      socket.off('data', collect).pause();
      try {
        resolve(helloSchema.parse(JSON.parse(bytes.toString())));
      } catch {
        resolve(undefined);
      }
    });
  });
}

/** Lets bridges in, and hands each one's stream to the gateway. The caller is this home's one host. */
export async function openBridgeSocket(host: Host, client: HostClient): Promise<BridgeSocket> {
  const { home, env } = host.services;
  const sockets = new Set<Socket>();
  const line = (welcome: Welcome): string => `${JSON.stringify(welcome)}\n`;

  function refuse(socket: Socket, { message }: Message): void {
    socket.end(line({ refused: message }), () => socket.destroy());
  }

  async function admit(socket: Socket): Promise<void> {
    const hello = await readHello(socket);
    if (!hello) {
      refuse(socket, say('bridge:otherVersion'));
      return;
    }
    const options = { ...hello, agent: hello.agent ?? null, server: hello.server ?? null };
    const refusal = (await otherConfigError(client, hello.config)) ?? (await host.gateway.refusalOf(options));
    if (refusal) refuse(socket, refusal);
    if (refusal || socket.destroyed) return;
    socket.write(line({ config: host.options.configFlag, port: host.options.portFlag }));
    await host.gateway.serveStream(socket, options);
  }

  rmSync(quitMarker(home), { force: true });
  rememberDesktopSession(home, env);
  const server = await claim(home, BRIDGE_SOCKET, (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket));
    admit(socket).catch(() => socket.destroy());
  });

  return {
    close(why) {
      try {
        if (why === 'quit') writeFileSync(quitMarker(home), '');
      } catch {
        // A home that is full or gone must not keep Talaria from quitting.
      }
      server?.close();
      for (const socket of sockets) {
        // The answers of this turn are still held back.
        socket.uncork();
        socket.destroy();
      }
    },
  };
}
