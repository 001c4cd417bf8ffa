import { createPrivateKey } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { request as httpRequest } from 'node:http';
import { connect as connectSocket, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createNetwork } from '#node/network/network';
import { createCertificates } from '../../support/certificates';
import { createMachine } from '../../support/cli';
import { attempt, connect, failureOf, remote } from '../../support/connect';
import { serve, startScripted } from '../../support/http-servers';

const { folder, authority, client, server: serverFiles, serverOptions } = createCertificates();
const secure = (extra) => startScripted(undefined, { tls: { ...serverOptions, ...extra } });
const serverName = async (entry, env) => (await connect(entry, { env })).connection.view.serverName;

describe('TLS', () => {
  test('an unknown authority is refused', async () => {
    const server = await secure();
    expect([(await failureOf(attempt(remote(server.url)).opening)).cause, server.requests]).toEqual([
      'tls',
      [],
    ]);
  });

  test.each([
    ['ssl_verify names its file', { ssl_verify: authority.cert }, {}],
    ['ssl_verify is false', { ssl_verify: false }, {}],
    ['SSL_CERT_FILE names its file', {}, { SSL_CERT_FILE: authority.cert }],
    ['NODE_EXTRA_CA_CERTS names its file', {}, { NODE_EXTRA_CA_CERTS: authority.cert }],
  ])('a private authority is accepted when %s', async (_, settings, env) => {
    expect(await serverName(remote((await secure()).url, settings), env)).toBe('scripted');
  });

  test('one server’s ssl_verify: false does not reach another', async () => {
    const [server, network] = [await secure(), createNetwork({})];
    await connect(remote(server.url, { ssl_verify: false }), { network });
    expect((await failureOf(attempt(remote(server.url), { network }).opening)).cause).toBe('tls');
  });

  test('a client certificate is presented, from two files or from one', async () => {
    const { url } = await secure({ requestCert: true });
    const both = join(folder, 'both.pem');
    writeFileSync(both, `${readFileSync(client.key)}${readFileSync(client.cert)}`);
    const ssl_verify = authority.cert;
    expect(
      await serverName(remote(url, { ssl_verify, client_cert: client.cert, client_key: client.key })),
    ).toBe('scripted');
    expect(await serverName(remote(url, { ssl_verify, client_cert: both }))).toBe('scripted');

    const locked = join(folder, 'locked.key');
    const lock = { type: 'pkcs8', format: 'pem', cipher: 'aes-256-cbc', passphrase: 'open' };
    writeFileSync(locked, createPrivateKey(readFileSync(client.key)).export(lock));
    const withPassphrase = (client_key_passphrase) =>
      remote(url, { ssl_verify, client_cert: client.cert, client_key: locked, client_key_passphrase });
    expect(await serverName(withPassphrase('open'))).toBe('scripted');
    expect((await failureOf(attempt(withPassphrase(null)).opening)).cause).toBe('tls-file');
  });

  test('a handshake that fails for want of a client certificate is a TLS failure', async () => {
    // Under TLS 1.3 a Node server hangs up after the handshake, and gives no reason.
    const { url } = await secure({ requestCert: true, maxVersion: 'TLSv1.2' });
    expect((await failureOf(attempt(remote(url, { ssl_verify: authority.cert })).opening)).cause).toBe('tls');
  });

  test.each([
    ['a missing CA file', { ssl_verify: join(folder, 'none.pem') }, 'none.pem'],
    ['a CA file with no certificate', { ssl_verify: client.key }, 'client.key'],
    ['a certificate without its key', { client_cert: client.cert }, 'client.pem'],
    ['the wrong key', { client_cert: client.cert, client_key: serverFiles.key }, 'server.key'],
  ])('%s is named', async (_, settings, file) => {
    const failure = await failureOf(attempt(remote((await secure()).url, settings)).opening);
    expect(failure).toMatchObject({ cause: 'tls-file', summary: { message: expect.stringContaining(file) } });
  });

  test('https to a plain server is a TLS failure', async () => {
    const { host } = await startScripted();
    expect((await failureOf(attempt(remote(`https://${host}/mcp`)).opening)).cause).toBe('tls');
  });

  test('a redirect to plain HTTP on the same host, as from behind a proxy, is followed over TLS', async () => {
    const server = await startScripted(
      ({ path }, response) =>
        path === '/mcp' && response.writeHead(307, { location: `http://${server.host}/mcp/` }).end(),
      { tls: serverOptions },
    );
    expect(await serverName(remote(server.url, { ssl_verify: authority.cert }))).toBe('scripted');
  });

  test('an aborted attempt closes a socket whose handshake hangs', async () => {
    const mute = createServer().listen(0, '127.0.0.1');
    onTestFinished(() => void mute.close());
    await once(mute, 'listening');
    const { opening, close } = attempt(remote(`https://127.0.0.1:${mute.address().port}/mcp`));
    const [socket] = await once(mute, 'connection');
    const closed = new Promise((resolve) => socket.on('error', resolve).on('close', resolve).resume());
    close('too slow');
    await expect(opening).rejects.toBe('too slow');
    await closed;
  });
});

describe('answers', () => {
  const USUAL = { ssl_verify: true, client_cert: null, client_key: null };

  test('a compressed answer is unpacked', async () => {
    const { url } = await serve((_, response) =>
      response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('{"a":"é"}')),
    );
    expect(await (await createNetwork({}).fetch(url)).json()).toEqual({ a: 'é' });
  });

  test('a slow reader is given all of a body that ends with its socket', async () => {
    const { url } = await serve((_, response) =>
      response.socket.end(`HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n${'x'.repeat(100_000)}`),
    );
    const response = await createNetwork({}).fetch(url);
    await sleep(50);
    expect(await response.text()).toHaveLength(100_000);
  });

  test('an identity header is sent, unless `headers` has one of that name', async () => {
    for (const [headers, sent] of [
      [{}, 'me'],
      [{ 'x-user': 'other' }, 'other'],
    ]) {
      const server = await startScripted();
      await connect(remote(server.url, { headers, identity_header: { name: 'X-User', value: 'me' } }));
      expect(server.requests[0].headers['x-user']).toBe(sent);
    }
  });

  test('headers copied from a browser do not ask for what the client cannot do', async () => {
    const server = await startScripted();
    await connect(
      remote(server.url, {
        headers: { 'Accept-Encoding': 'gzip, deflate, br', 'Keep-Alive': '5', 'Content-Length': '1' },
      }),
    );
    expect(server.requests[0].headers['accept-encoding']).toBe('gzip');
  });

  /** Answers with these bytes, which Node's own server would not write. */
  async function answering(bytes: string) {
    const { url } = await serve((_, response) => response.socket.write(bytes));
    return createNetwork({}).fetch(url);
  }

  test('a whole answer is read, whatever follows it on the socket', async () => {
    const response = await answering('HTTP/1.1 200 OK\r\ncontent-length: 5\r\n\r\nwhole and more');
    expect(await response.text()).toBe('whole');
  });

  test('a switch of protocols that nobody asked for fails the request', async () => {
    await expect(
      answering('HTTP/1.1 101 Switching Protocols\r\nconnection: upgrade\r\nupgrade: websocket\r\n\r\n'),
    ).rejects.toThrow('bad upgrade');
  });

  test('an abort never passes for the end of a body that has arrived unread', async () => {
    const { url } = await serve((_, response) => response.end('whole'));
    const stop = new AbortController();
    const response = await createNetwork({}).fetch(url, { signal: stop.signal });
    stop.abort('enough');
    await new Promise(setImmediate);
    await expect(response.text()).rejects.toBe('enough');
  });

  test('requests share a socket, whether their answers are read, empty or thrown away', async () => {
    const { url, server } = await serve(({ body }, response) => response.writeHead(Number(body)).end('text'));
    const [sockets, over] = [[], new AbortController()];
    server.on('connection', (socket) => sockets.push(socket));
    onTestFinished(() => over.abort());
    const fetch = await createNetwork({}).withTls(USUAL, over.signal);
    for (const status of ['200', '202', '204', '200']) {
      const response = await fetch(url, { method: 'POST', body: status });
      await (status === '200' ? response.text() : response.body?.cancel());
      await new Promise(setImmediate);
    }
    expect(sockets).toHaveLength(1);
  });

  test('an abort fails the reading of a body with its reason', async () => {
    const { url } = await serve((_, response) => response.writeHead(200).write('begun'));
    const stop = new AbortController();
    const reading = (await createNetwork({}).fetch(url, { signal: stop.signal })).text();
    stop.abort('enough');
    await expect(reading).rejects.toBe('enough');
  });
});

describe('proxies', () => {
  /** Under a name that only the proxy can reach. */
  const afar = ({ url }) => url.replace('127.0.0.1', 'mcp.test');

  /** Relays to `target` alone, whatever it is asked for. */
  async function startProxy(target) {
    const [host, port] = target.host.split(':');
    const tunnels = [];
    const proxy = await serve(({ verb, path, headers, body }, response) => {
      const options = { host, port, method: verb, path: new URL(path).pathname, headers };
      httpRequest(options, (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)))
        .on('error', () => response.destroy())
        .end(body);
    });
    proxy.server.on('connect', ({ url, headers }, socket) => {
      tunnels.push({ url, headers });
      const onward = connectSocket(Number(port), host, () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
      for (const [from, to] of [
        [socket, onward],
        [onward, socket],
      ])
        from.on('error', () => to.destroy()).pipe(to);
    });
    return { ...proxy, tunnels };
  }

  test('HTTP_PROXY carries plain requests, even when written without a scheme', async () => {
    const server = await startScripted();
    const proxy = await startProxy(server);
    await connect(remote(afar(server)), { env: { HTTP_PROXY: proxy.host } });
    expect(proxy.posted('initialize')).toMatchObject([{ path: afar(server) }]);
  });

  test('a path that starts with two slashes does not name another host to the proxy', async () => {
    const server = await serve((_, response) => response.end());
    const proxy = await startProxy(server);
    const url = afar(server).replace(/mcp$/, '/mcp');
    await createNetwork({ HTTP_PROXY: proxy.host }).fetch(url);
    expect(proxy.requests).toMatchObject([{ path: url }]);
  });

  test('https_proxy tunnels with its password, under the server’s own TLS settings', async () => {
    const server = await secure();
    const proxy = await startProxy(server);
    const env = { https_proxy: `http://me:secret@${proxy.host}` };
    expect(await serverName(remote(afar(server), { ssl_verify: false }), env)).toBe('scripted');
    expect(proxy.tunnels[0]).toMatchObject({
      url: new URL(afar(server)).host,
      headers: { 'proxy-authorization': `Basic ${btoa('me:secret')}` },
    });
    expect((await failureOf(attempt(remote(afar(server)), { env }).opening)).cause).toBe('tls');
  });

  test.each([
    ['a server on loopback', '127.0.0.1', {}],
    ['a server on localhost', 'localhost', {}],
    // The server's own address, in a spelling that only NO_PROXY exempts.
    ['a host in NO_PROXY', '[::ffff:7f00:1]', { NO_PROXY: 'mcp.test, [::ffff:7f00:1]' }],
  ])('%s is reached without the proxy', async (_, host, env) => {
    const server = await startScripted();
    const proxy = await startProxy(server);
    await connect(remote(server.url.replace('127.0.0.1', host)), { env: { HTTP_PROXY: proxy.host, ...env } });
    expect(proxy.requests).toEqual([]);
  });

  test('a tunnel that the proxy refuses is not taken for the server’s answer', async () => {
    const proxy = await serve(() => undefined);
    proxy.server.on('connect', (_, socket) => socket.end('HTTP/1.1 403 Forbidden\r\n\r\n'));
    const { opening } = attempt(remote('https://mcp.test/mcp'), { env: { HTTPS_PROXY: proxy.host } });
    expect((await failureOf(opening)).summary.message).toContain('Proxy response (403)');
  });

  test('in a tunnel, the certificate must name the address that was asked for', async () => {
    const server = await secure();
    const env = { HTTPS_PROXY: (await startProxy(server)).host };
    const entry = remote(server.url.replace('127.0.0.1', '[::ffff:7f00:1]'), { ssl_verify: authority.cert });
    expect((await failureOf(attempt(entry, { env }).opening)).cause).toBe('tls');
  });

  test.each([
    [
      'an attempt',
      (env, signal) => {
        const { opening, close } = attempt(remote('https://mcp.test/mcp'), { env });
        signal.addEventListener('abort', () => close(signal.reason));
        return opening;
      },
    ],
    ['a single request', (env, signal) => createNetwork(env).postJson('https://mcp.test/', {}, signal)],
  ])('aborting %s closes a socket that waits for the proxy', async (_, start) => {
    const [proxy, stop] = [await serve(() => undefined), new AbortController()];
    const started = start({ HTTPS_PROXY: proxy.host }, stop.signal);
    const [, socket] = await once(proxy.server, 'connect');
    const ended = new Promise((resolve) => socket.on('error', resolve).on('end', resolve).resume());
    stop.abort('too slow');
    await expect(started).rejects.toBe('too slow');
    await ended;
    socket.destroy();
  });

  test('ALL_PROXY may name a SOCKS proxy, which is given the host’s name', async () => {
    const server = await secure();
    const asked = [];
    const socks = createServer(async (socket) => {
      await once(socket, 'data');
      socket.write(Buffer.of(5, 0));
      const [request] = await once(socket, 'data');
      asked.push(request.subarray(5, -2).toString());
      socket.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
      pipeline(socket, connectSocket(Number(new URL(server.url).port), '127.0.0.1'), socket, () => undefined);
    }).listen(0, '127.0.0.1');
    onTestFinished(() => void socks.close());
    await once(socks, 'listening');
    const env = { ALL_PROXY: `socks5h://127.0.0.1:${socks.address().port}` };
    expect(await serverName(remote(afar(server), { ssl_verify: false }), env)).toBe('scripted');
    expect(asked[0]).toBe('mcp.test');
  });

  test('socks4a carries plain requests', async () => {
    const server = await serve((_, response) => response.end('hello'));
    const asked = [];
    const socks = createServer(async (socket) => {
      const [request] = await once(socket, 'data');
      asked.push(request[0], request.subarray(4, 8).join('.'));
      socket.write(Buffer.of(0, 90, 0, 0, 0, 0, 0, 0));
      pipeline(socket, connectSocket(Number(new URL(server.url).port), '127.0.0.1'), socket, () => undefined);
    }).listen(0, '127.0.0.1');
    onTestFinished(() => void socks.close());
    await once(socks, 'listening');
    const network = createNetwork({ ALL_PROXY: `socks4a://127.0.0.1:${socks.address().port}` });
    expect([await (await network.fetch(afar(server))).text(), asked]).toEqual(['hello', [4, '0.0.0.1']]);
  });

  test('the built command finds the HTTP library, which it loads only now', async () => {
    const [plain, tunnelled] = [await startScripted(), await secure()];
    const env = {
      HTTP_PROXY: (await startProxy(plain)).host,
      HTTPS_PROXY: (await startProxy(tunnelled)).host,
    };
    const servers = { plain: { url: afar(plain) }, tunnelled: { url: afar(tunnelled), ssl_verify: false } };
    const machine = createMachine(servers, env);
    await machine.run(['tools']);
    expect([plain, tunnelled].map((server) => server.posted('tools/list').length)).toEqual([1, 1]);
  });

  test('the shared client uses the proxy too', async () => {
    const server = await serve((_, response) => response.end('hello'));
    const proxy = await startProxy(server);
    expect(await (await createNetwork({ HTTP_PROXY: proxy.host }).fetch(afar(server))).text()).toBe('hello');
    expect(proxy.requests).toHaveLength(1);
  });

  test('a proxy that is down is the host that the failure names', async () => {
    const server = await startScripted();
    const proxy = await startProxy(server);
    await proxy.stop();
    const { summary } = await failureOf(
      attempt(remote(afar(server)), { env: { HTTP_PROXY: proxy.host } }).opening,
    );
    expect(summary.message).toBe(`Nothing accepts connections at ${proxy.host}.`);
  });
});
