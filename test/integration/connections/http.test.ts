import { describe, expect, test } from 'vitest';
import { failure, FailureError } from '#shared/failure';
import { attempt, connect, failureOf, NEVER, remote } from '../../support/connect';
import { FakeClock } from '../../support/fake-clock';
import {
  answerJson,
  event,
  openStream,
  serve,
  startScripted,
  startScriptedSse,
} from '../../support/http-servers';

const isCall = ({ message }) => message?.method === 'tools/call';
const onCall = (react) => startScripted((seen, response) => isCall(seen) && react(response, seen.message.id));
const gets = ({ requests }) => requests.filter(({ verb }) => verb === 'GET');

describe('sessions', () => {
  test('every request after the handshake carries the session and the agreed version, and closing deletes it', async () => {
    const server = await startScripted();
    const { call, close, connection } = await connect(
      remote(server.url, { protocol: 'legacy', headers: { 'X-Key': 'k' } }),
    );
    await call('any');
    close();
    await connection.released;
    const expected = {
      'mcp-session-id': [...server.sessions][0],
      'mcp-protocol-version': '2025-06-18',
      'x-key': 'k',
    };
    for (const { headers } of server.requests.slice(1)) expect(headers).toMatchObject(expected);
    expect(server.requests.at(-1).verb).toBe('DELETE');
    await expect.poll(() => server.sockets.size).toBe(0);
  });

  test('an expired session is renewed once for all rejected calls, with its subscriptions', async () => {
    const server = await startScripted();
    const { call, connection, heard } = await connect(remote(server.url));
    await connection.watchResources(['a://1', 'a://2'], NEVER);
    await connection.watchResources(['a://2'], NEVER);
    server.sessions.clear();
    const answers = await Promise.all(Array.from({ length: 20 }, () => call('any')));
    expect(answers.every(({ result }) => result)).toBe(true);
    expect(server.posted('initialize')).toHaveLength(2);
    expect(heard()).toEqual(['notifications/tools/list_changed', 'notifications/resources/list_changed']);
    const restored = () =>
      server
        .posted('resources/subscribe')
        .filter(({ headers }) => server.sessions.has(headers['mcp-session-id']));
    await expect.poll(restored).toMatchObject([{ message: { params: { uri: 'a://2' } } }]);
  });

  test('a new session is given the log level of the last', async () => {
    const server = await startScripted();
    const { call, request } = await connect(remote(server.url));
    await request('logging/setLevel', { level: 'debug' });
    server.sessions.clear();
    await call('any');
    await expect
      .poll(() => server.posted('logging/setLevel')[1])
      .toMatchObject({
        headers: { 'mcp-session-id': [...server.sessions][0] },
        message: { params: { level: 'debug' } },
      });
  });

  test.each([
    [400, () => 'Invalid or expired session ID'],
    [400, (id) => JSON.stringify({ jsonrpc: '2.0', id, error: { code: -32000, message: '会话不存在' } })],
    [401, () => 'Unauthorized: Session not found'],
    [410, () => ''],
    [422, () => 'Unexpected message, expect initialize request'],
    [
      404,
      (id) => JSON.stringify({ jsonrpc: '2.0', id, error: { code: -32001, message: 'No such session' } }),
    ],
  ])('a session is renewed after HTTP %i, whatever its words', async (status, body) => {
    const server = await startScripted(
      ({ headers: { 'mcp-session-id': session }, message }, response) =>
        session && !server.sessions.has(session) && response.writeHead(status).end(body(message?.id)),
    );
    const { call } = await connect(remote(server.url));
    server.sessions.clear();
    expect((await call('any')).result).toBeDefined();
    expect(server.posted('initialize')).toHaveLength(2);
  });

  test('a call that is answered under HTTP 404 is not sent again', async () => {
    const error = { code: -32002, message: 'No such page' };
    const server = await onCall((response, id) => answerJson(response, id, { error }, 404));
    expect((await (await connect(remote(server.url))).call('any')).error.value).toEqual(error);
    expect(server.posted('tools/call')).toHaveLength(1);
  });

  test('a call that the new session rejects too is not sent a third time', async () => {
    const server = await onCall((response) => response.writeHead(404).end());
    const { call } = await connect(remote(server.url));
    expect((await failureOf(call('any'))).cause).toBe('endpoint-not-found');
    expect(server.posted('tools/call')).toHaveLength(2);
  });

  test('a session that cannot be renewed loses the connection', async () => {
    let isDown = false;
    const server = await startScripted(
      (seen, response) => isDown && response.writeHead(isCall(seen) ? 404 : 503).end(),
    );
    const { call, connection } = await connect(remote(server.url));
    isDown = true;
    expect([(await failureOf(call('any'))).cause, (await connection.lost).cause]).toEqual([
      'http-error',
      'http-error',
    ]);
  });

  test('an error that merely speaks of a session is the call’s answer', async () => {
    const error = { code: -32602, message: 'Invalid session ID: no such browser session' };
    const server = await onCall((response, id) => answerJson(response, id, { error }, 400));
    expect((await (await connect(remote(server.url))).call('any')).error.value).toEqual(error);
    expect(server.posted('tools/call')).toHaveLength(1);
  });
});

describe('a call', () => {
  test.each([
    ['a closed socket', 'connection-lost', (response) => response.destroy()],
    ['a stream that ends', 'connection-lost', (response) => openStream(response).end(': bye\n\n')],
    [
      'a stream that breaks',
      'connection-lost',
      (response) => openStream(response).write(': hi\n\n', () => response.destroy()) || true,
    ],
    [
      'a stream that cannot be resumed',
      'connection-lost',
      (response) => openStream(response).end('id: 1\ndata:\n\n'),
    ],
    [
      'HTTP 500',
      'http-error',
      (response, id) => answerJson(response, id, { error: { code: 1, message: 'x' } }, 500),
    ],
    ['HTTP 429', 'http-error', (response) => response.writeHead(429).end()],
    ['HTTP 202', 'protocol', (response) => response.writeHead(202).end()],
  ])(
    'that meets %s fails without any wait, is sent once, and leaves the connection open',
    async (_, cause, react) => {
      const server = await onCall(react);
      const { call, request } = await connect(remote(server.url), { clock: new FakeClock() });
      expect((await failureOf(call('any'))).cause).toBe(cause);
      expect((await request('tools/list')).result).toBeDefined();
      expect(server.posted('tools/call')).toHaveLength(1);
    },
  );

  test('is resumed from the last event, after the wait that the server asks for', async () => {
    const clock = new FakeClock();
    const server = await startScripted((seen, response) => {
      if (isCall(seen)) return openStream(response).end('id: e1\nretry: 700\ndata:\n\n');
      if (seen.headers['last-event-id'] !== 'e1') return false;
      return openStream(response).end(
        event({ id: server.posted('tools/call')[0].message.id, result: { late: true } }, 'e2'),
      );
    });
    const { call } = await connect(remote(server.url), { clock });
    const answer = call('any');
    await expect.poll(() => [...clock.timers].map(({ at }) => at - clock.elapsed())).toEqual([700]);
    await clock.advance(700);
    expect((await answer).result.value).toEqual({ late: true });
    expect(server.posted('tools/call')).toHaveLength(1);
  });

  test('gives what comes on its own stream to its own listener', async () => {
    const server = await onCall((response, id) =>
      openStream(response).end(event({ method: 'mine' }) + event({ id, result: {} })),
    );
    const { call, heard } = await connect(remote(server.url));
    const own = [];
    await call('any', {}, { listener: { onNotification: (method) => own.push(method) } });
    expect([own, heard()]).toEqual([['mine'], []]);
  });

  test('that is aborted closes its stream and tells the server', async () => {
    let stream;
    const server = await onCall((response) => (stream = openStream(response)));
    const { call } = await connect(remote(server.url));
    const cancel = new AbortController();
    call('any', {}, { signal: cancel.signal }).catch(() => undefined);
    await expect.poll(() => stream).toBeDefined();
    cancel.abort();
    const requestId = server.posted('tools/call')[0].message.id;
    await expect
      .poll(() => server.posted('notifications/cancelled'))
      .toMatchObject([{ message: { params: { requestId } } }]);
    await expect.poll(() => stream.closed).toBe(true);
  });

  test('that finds the server gone loses the connection', async () => {
    const server = await startScripted();
    const { call, connection } = await connect(remote(server.url));
    await server.stop();
    // The first call may still be given a socket that has not noticed.
    await expect.poll(async () => (await failureOf(call('any'))).cause).toBe('refused');
    expect((await connection.lost).summary.message).toBe(`Nothing accepts connections at ${server.host}.`);
  });
});

describe('the standing stream', () => {
  async function listening() {
    const clock = new FakeClock();
    const streams = [];
    const server = await startScripted(
      ({ verb, headers }, response) =>
        verb === 'GET' &&
        server.sessions.has(headers['mcp-session-id']) &&
        streams.push(openStream(response)),
    );
    const client = await connect(remote(server.url), { clock });
    const reopened = () => expect.poll(() => clock.advance(1000).then(() => streams.length)).toBe(2);
    return { ...client, server, streams, reopened };
  }

  test('is reopened from its last event', async () => {
    const { server, streams, heard, reopened } = await listening();
    streams[0].end(event({ method: 'first' }, 'e1'));
    await reopened();
    streams[1].write(event({ method: 'second' }));
    await expect.poll(heard).toEqual(['first', 'second']);
    expect(gets(server)[1].headers['last-event-id']).toBe('e1');
  });

  test('that cannot be resumed has the lists read again', async () => {
    const { streams, heard, reopened } = await listening();
    streams[0].destroy();
    await reopened();
    await expect.poll(heard).toContain('notifications/tools/list_changed');
  });

  test('renews a session that expired while idle', async () => {
    const { server, streams, reopened } = await listening();
    server.sessions.clear();
    streams[0].end();
    await reopened();
    expect(server.posted('initialize')).toHaveLength(2);
  });

  test.each([404, 405])('is not asked for again after HTTP %i', async (status) => {
    const clock = new FakeClock();
    const server = await startScripted(
      ({ verb }, response) => verb === 'GET' && response.writeHead(status).end(),
    );
    const { call } = await connect(remote(server.url), { clock });
    await call('any');
    await clock.advance(600_000);
    await call('any');
    expect([gets(server).length, server.posted('initialize').length]).toEqual([1, 1]);
  });
});

describe('the older SSE transport', () => {
  test('is lost with its stream', async () => {
    const server = await startScriptedSse({ answer: () => undefined });
    const { call, connection } = await connect(remote(server.url));
    const pending = failureOf(call('any'));
    server.endStream();
    expect([(await pending).cause, (await connection.lost).cause]).toEqual([
      'connection-lost',
      'connection-lost',
    ]);
  });

  test('posts nothing to an endpoint on another origin', async () => {
    const other = await startScripted();
    const server = await startScriptedSse({ endpoint: other.url });
    const { cause, summary } = await failureOf(attempt(remote(server.url)).opening);
    expect([cause, other.requests]).toEqual(['foreign-endpoint', []]);
    expect(summary.message).toContain(other.host);
  });
});

describe('credentials', () => {
  const guarded = () =>
    startScripted(
      ({ headers }, response) => headers.authorization !== 'Bearer good' && response.writeHead(401).end(),
    );

  test('a request is sent again with the token that a recovery brings', async () => {
    let token = 'stale';
    const rejected = [];
    const recover = async (response, old) => (rejected.push([response.status, old]), (token = 'good'), true);
    await connect(remote((await guarded()).url), { credentials: { token: async () => token, recover } });
    expect(rejected).toEqual([[401, 'stale']]);
  });

  test('recoveries that do not help are bounded', async () => {
    const server = await guarded();
    const { opening } = attempt(remote(server.url), {
      credentials: { token: async () => 'bad', recover: async () => true },
    });
    expect([(await failureOf(opening)).cause, server.requests.length]).toEqual(['unauthorized', 3]);
  });

  test('the failure of a recovery is the attempt’s', async () => {
    const recover = () => Promise.reject(new FailureError(failure('forbidden')));
    const { opening } = attempt(remote((await guarded()).url), {
      credentials: { token: async () => undefined, recover },
    });
    expect((await failureOf(opening)).cause).toBe('forbidden');
  });

  test('a password in the URL is sent as basic authentication', async () => {
    const server = await startScripted();
    await connect(remote(`http://me:p%40ss@${server.host}/mcp`));
    expect(server.requests[0].headers.authorization).toBe(`Basic ${btoa('me:p@ss')}`);
  });

  test('a header that HTTP cannot carry is named without its value', async () => {
    const server = await startScripted();
    const { summary } = await failureOf(
      attempt(remote(server.url, { headers: { 'X-Key': 'hunter2\nmore' } })).opening,
    );
    expect(summary.message).toContain('X-Key');
    expect(summary.message).not.toContain('hunter2');
  });

  test('a redirect is followed within the origin, and never to another', async () => {
    const other = await startScripted();
    const targets = { '/near': '/mcp', '/far': other.url };
    const server = await startScripted(
      ({ path }, response) => targets[path] && response.writeHead(307, { location: targets[path] }).end(),
    );
    const entry = (path) => remote(`http://${server.host}${path}`, { headers: { 'X-Key': 'k' } });
    expect((await (await connect(entry('/near'))).call('any')).result).toBeDefined();
    expect(await failureOf(attempt(entry('/far')).opening)).toMatchObject({
      cause: 'redirected',
      summary: { message: expect.stringContaining(other.host) },
    });
    expect(other.requests).toEqual([]);
  });
});

describe('a first connection that fails', () => {
  const page = (response, status) =>
    response.writeHead(status, { 'content-type': 'text/html; charset=utf-8' }).end('<html>');

  test.each([
    ['unauthorized', (response) => response.writeHead(401).end()],
    ['forbidden', (response) => response.writeHead(403).end()],
    ['endpoint-not-found', (response) => page(response, 404)],
    [
      'endpoint-not-found',
      (response) => answerJson(response, null, { error: { code: 404, message: 'Not found' } }, 404),
    ],
    ['web-page', (response) => page(response, 200)],
    ['web-page', (response, verb) => page(response, verb === 'GET' ? 200 : 405)],
    ['http-error', (response) => page(response, 502)],
    [
      'protocol',
      (response) => response.writeHead(200, { 'content-type': 'application/json' }).end('{"status":"ok"}'),
    ],
    ['connection-lost', (response) => response.destroy()],
  ])('says %s and closes its sockets (case %#)', async (cause, react) => {
    const server = await serve(({ verb }, response) => react(response, verb));
    expect((await failureOf(attempt(remote(server.url)).opening)).cause).toBe(cause);
    await expect.poll(() => server.sockets.size).toBe(0);
  });

  test('says when the host name does not resolve', async () => {
    const cause = Object.assign(new Error('getaddrinfo ENOTFOUND mcp.invalid'), {
      code: 'ENOTFOUND',
      hostname: 'mcp.invalid',
    });
    const network = { withTls: async () => () => Promise.reject(new TypeError('fetch failed', { cause })) };
    const { summary } = await failureOf(attempt(remote('https://mcp.invalid/mcp'), { network }).opening);
    expect(summary.message).toBe('The host name mcp.invalid could not be resolved.');
  });
});
