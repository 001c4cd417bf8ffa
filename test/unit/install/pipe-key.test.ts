import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { pipeName, proveOwnership } from '#node/sockets/pipe-key';

const [home, otherHome] = [1, 2].map(() => mkdtempSync(join(tmpdir(), 'k-')));

async function socketPair() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const client = connect(server.address().port, '127.0.0.1');
  const [host] = await once(server, 'connection');
  server.close();
  onTestFinished(() => [host, client].forEach((socket) => socket.destroy()));
  return { host, client };
}

test('a pipe’s name follows from the key of its home, not from its path', () => {
  expect(pipeName(home, 'control')).toBe(pipeName(join(home, '.'), 'control'));
  expect(pipeName(home, 'control')).not.toBe(pipeName(otherHome, 'control'));
});

test('two ends with the key accept each other, and what follows is not lost', async () => {
  const { host, client } = await socketPair();
  const hello = proveOwnership(home, client, 'client').finally(() => client.end('hello'));
  expect([await proveOwnership(home, host, 'host'), await hello]).toEqual([true, true]);
  expect(await text(host)).toBe('hello');
});

test('neither end accepts one without the key', async () => {
  const { host, client } = await socketPair();
  const proofs = [proveOwnership(otherHome, host, 'host'), proveOwnership(home, client, 'client')];
  expect(await Promise.all(proofs)).toEqual([false, false]);
});

test('a host that only repeats what it is sent is not accepted', async () => {
  const { host, client } = await socketPair();
  host.pipe(host);
  expect(await proveOwnership(home, client, 'client')).toBe(false);
});
