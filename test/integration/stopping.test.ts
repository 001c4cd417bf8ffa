import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { BRIDGE_SOCKET, BRIDGE_VERSION } from '#node/sockets/bridge-protocol';
import { dial } from '#node/sockets/private-socket';
import { runHost } from '../support/host';
import { fixture } from '../support/servers';

test('an answer that is ready in the turn in which the host stops still reaches its bridge', async () => {
  const { machine, host, reaches } = await runHost({ a: fixture() });
  await reaches('a', 'connected');
  // The tick comes after the promises that carry the answer to the socket.
  host.core.activity.recorded.on(({ kind }) => kind === 'call' && process.nextTick(host.stop));

  const socket = await dial(machine.home, BRIDGE_SOCKET);
  const send = (message) => socket.write(`${JSON.stringify(message)}\n`);
  send({ version: BRIDGE_VERSION, cwd: machine.folder });
  await new Promise((welcomed) => socket.once('readable', welcomed));
  const params = { name: 'mcp_a_echo', arguments: { text: 'last words' } };
  send({ jsonrpc: '2.0', id: 1, method: 'tools/call', params });
  expect(await text(socket)).toContain('last words');
});
