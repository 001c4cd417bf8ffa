import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createMachine } from '../../support/cli';
import { rpc, send, textOf } from '../../support/gateway';
import { canMakeNamespaces, twoNetworks } from '../../support/namespaces';
import { fixture } from '../../support/servers';

const AGENT = fileURLToPath(new URL('../../fixtures/distant-agent.mjs', import.meta.url));
const [NEAR, FAR] = ['198.51.100.1', '198.51.100.2'];
const NAME = 'host.talaria.test';
const HELLO = rpc(1, 'initialize', { protocolVersion: '2025-11-25', capabilities: {} });

const remoteOf = ({ events }) => events.findLast(({ event }) => event === 'remote');
const statusOf = async (url, token, headers = {}) =>
  (await send(url, { body: HELLO, headers: { authorization: `Bearer ${token}`, ...headers } })).resume()
    .statusCode;

async function callFrom(network, url, token) {
  const call = { name: 'mcp_notes_echo', arguments: { text: 'from afar' } };
  return JSON.parse(
    await network.run(process.execPath, AGENT, JSON.stringify({ url, address: NEAR, token, call })),
  );
}

describe.runIf(process.platform === 'linux' && (process.env.CI || canMakeNamespaces()))(
  'from a second network',
  () => {
    async function serveNear(args, { isJoined = true } = {}) {
      const networks = await twoNetworks();
      if (isJoined) await networks.join(NEAR, FAR);
      const machine = createMachine({ notes: fixture() });
      const host = await machine.serve({ args, through: networks.near.enter });
      return { ...networks, machine, host, access: await machine.json('agents', 'add', 'box') };
    }

    test('an agent calls a tool with its token, and not without it or under another name', async () => {
      const { far, near, host, access } = await serveNear(['--listen', NEAR, '--allow-host', NAME]);
      const { token, remote_urls: urls } = access;
      expect(urls).toEqual([`http://${NAME}:7411/mcp`, `http://${NEAR}:7411/mcp`]);
      expect(host.stderr).toContain('not encrypted');

      for (const url of urls) expect(textOf(await callFrom(far, url, token))).toContain('from afar');
      expect(await callFrom(far, urls[0])).toEqual({ refused: 401 });
      expect(await callFrom(far, 'http://other.talaria.test:7411/mcp', token)).toEqual({ refused: 403 });

      const sockets = (await near.run('ss', '--listening', '--tcp', '--numeric', '--no-header'))
        .trim()
        .split('\n');
      expect(sockets.map((line) => line.split(/\s+/)[3]).sort()).toEqual(['127.0.0.1:7411', `${NEAR}:7411`]);
    });

    test('nothing answers unless an address was added', async () => {
      const { far, access } = await serveNear([]);
      expect(await callFrom(far, `http://${NEAR}:7411/mcp`, access.token)).toEqual({
        refused: 'ECONNREFUSED',
      });
    });

    test.each([
      [NEAR, [expect.stringContaining(`does not have the address ${NEAR}`)]],
      ['0.0.0.0', []],
    ])('with %s, loopback serves, and an address that comes later is taken up', async (address, errors) => {
      const { far, near, join, host, access } = await serveNear(['--listen', address], { isJoined: false });
      expect(remoteOf(host)).toMatchObject({ urls: [], errors });
      expect(textOf(await callFrom(near, access.url, access.token))).toContain('from afar');

      await join(NEAR, FAR);
      const url = `http://${NEAR}:7411/mcp`;
      await expect.poll(() => remoteOf(host)).toMatchObject({ urls: [url], errors: [] });
      expect(textOf(await callFrom(far, url, access.token))).toContain('from afar');
    });
  },
);

test('only the names that were given pass as Host or Origin', async () => {
  const machine = createMachine();
  const { url } = await machine.serve({
    args: ['--port=0', '--allow-host=Box.Test', '--allow-host=fd00::1'],
  });
  const { token } = await machine.json('agents', 'add', 'box');
  for (const name of ['box.test', 'BOX.test:80', '[fd00::1]:7411', 'localhost'])
    expect(await statusOf(url, token, { host: name, origin: `http://${name}` }), name).toBe(200);
  for (const name of [
    'other.test',
    'a.box.test',
    'box.test.other.test',
    'boxxtest',
    'box.test:1@other.test',
  ]) {
    expect(await statusOf(url, token, { host: name }), name).toBe(403);
    expect(await statusOf(url, token, { host: 'box.test', origin: `http://${name}` }), name).toBe(403);
  }
  expect((await machine.run(['agents', 'token', 'box'])).stdout).toContain(
    `${url.replace('127.0.0.1', 'box.test')} (from other machines, not encrypted)`,
  );
});

test.runIf(process.platform === 'linux')(
  'a bad or taken address is named, and loopback serves on',
  async () => {
    const other = createServer().listen(0, '127.0.0.2');
    onTestFinished(() => void other.close());
    await once(other, 'listening');
    const taken = `127.0.0.2:${other.address().port}`;
    const machine = createMachine();
    const host = await machine.serve({
      args: ['--port=0', '--listen=eth0', `--listen=${taken}`, '--allow-host=*'],
    });
    const { token } = await machine.json('agents', 'add', 'box');

    const reasons = /“eth0” is not an address.*“\*” is not a host name.*127\.0\.0\.2:\d+ is in use/s;
    expect(host.stderr).toMatch(reasons);
    expect((await machine.run(['status'])).stderr).toMatch(reasons);
    expect(await statusOf(host.url, token)).toBe(200);
    expect(await statusOf(host.url, token, { host: 'other.test' })).toBe(403);

    await once(other.close(), 'close');
    await expect.poll(() => remoteOf(host).urls).toEqual([`http://${taken}/mcp`]);
    expect(await statusOf(`http://${taken}/mcp`, token)).toBe(200);
  },
);

test('the flags are not passed over in silence when Talaria is already running', async () => {
  const machine = createMachine();
  await machine.serve();
  const { code, stderr } = await machine.run(['serve', '--allow-host', NAME]);
  expect([code, stderr]).toEqual([
    1,
    expect.stringContaining('do not change a Talaria that is already running'),
  ]);
});

test('stored names count with no host running, and a bad one costs no setting', async () => {
  const machine = createMachine();
  const path = join(machine.home, 'settings.json');
  const stored = JSON.stringify({ version: 1, port: 7500, listen: ['nonsense'], allowHosts: [NAME] });
  mkdirSync(machine.home, { mode: 0o700 });
  writeFileSync(path, stored);
  expect(await machine.json('agents', 'add', 'box')).toMatchObject({
    url: 'http://127.0.0.1:7500/mcp',
    remote_urls: [`http://${NAME}:7500/mcp`],
  });
  expect(readFileSync(path, 'utf8')).toBe(stored);
});
