import { once } from 'node:events';
import http from 'node:http';
import { expect, test } from 'vitest';
import { allowsHost } from '#core/sandbox/hosts';
import { createHttpProxy } from '#node/sandbox/http-proxy';
import { listen } from '../../support/confined';

/** A proxy for which every name leads to a server of the test's own, on loopback. */
async function setUp(rulesFor, { isGateway = false } = {}) {
  const port = await listen(http.createServer((_, response) => response.end('hello')));
  const [asked, lookedUp] = [[], []];
  const gate = {
    closedPorts: () => (isGateway ? [port] : []),
    mayConnect(host, at, isPublic) {
      asked.push([host, isPublic]);
      return allowsHost(rulesFor(port), host, at, isPublic);
    },
  };
  const resolve = (host, _options, answer) => {
    lookedUp.push(host);
    answer(null, [{ address: '127.0.0.1', family: 4 }]);
  };
  const proxy = { host: '127.0.0.1', port: await listen(createHttpProxy(gate, {}, resolve)), agent: false };

  /** The status of a plain request, then that of a tunnel. */
  async function statuses(host) {
    const [plain] = await once(http.get({ ...proxy, path: `http://${host}:${port}/` }), 'response');
    const [tunnel, socket] = await once(
      http.request({ ...proxy, method: 'CONNECT', path: `${host}:${port}` }).end(),
      'connect',
    );
    plain.destroy();
    socket.destroy();
    return [plain.statusCode, tunnel.statusCode];
  }
  return { statuses, asked, lookedUp };
}

test.each(['*', 'db.example.test'])('under %s, a name does not lead to a private address', async (rule) => {
  const { statuses, asked } = await setUp(() => [rule]);
  expect(await statuses('DB.example.test.')).toEqual([403, 403]);
  expect(asked.slice(0, 2)).toEqual([
    ['db.example.test', true],
    ['127.0.0.1', false],
  ]);
});

test("it does once the address is named too, unless the port is the gateway's", async () => {
  const rules = (port) => ['db.example.test', `127.0.0.1:${port}`];
  expect(await (await setUp(rules)).statuses('db.example.test')).toEqual([200, 200]);
  const { statuses } = await setUp(rules, { isGateway: true });
  for (const host of ['db.example.test', '127.0.0.1', 'localhost'])
    expect(await statuses(host)).toEqual([403, 403]);
});

test('a name that is not allowed is not looked up, since the lookup could carry data out', async () => {
  const { statuses, lookedUp } = await setUp(() => []);
  expect(await statuses('secret.example.test')).toEqual([403, 403]);
  expect(lookedUp).toEqual([]);
});
