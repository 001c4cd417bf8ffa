import { describe, expect, test } from 'vitest';
import { attempt, connect, failureOf, program, remote } from '../../support/connect';
import { answerJson, event, openStream, startScripted } from '../../support/http-servers';

const quirky = (options) => ({ ...program('quirky-server.mjs', options), protocol: 'legacy' });
const versionsAsked = (server) =>
  server.posted('initialize').map(({ message }) => message.params.protocolVersion);

describe('a server that refuses the newest version', () => {
  const refusing = (words, accepted) =>
    startScripted(
      ({ message }, response) =>
        message?.method === 'initialize' &&
        message.params.protocolVersion !== accepted &&
        response.writeHead(400).end(words),
    );

  test('is asked for the one that it names, and keeps sampling with tools', async () => {
    const capabilities = { sampling: { tools: {} } };
    const { learned } = await connect(quirky({ only: '2025-03-26' }), { capabilities });
    expect(learned).toEqual({ era: 'legacy' });
    const server = await refusing('2025-11-25 is not among 2024-11-05, 2025-03-26', '2025-03-26');
    await connect(remote(server.url));
    expect(versionsAsked(server)).toEqual(['2025-11-25', '2025-03-26']);
  });

  test('and names none is asked for each older one', async () => {
    const server = await refusing('Bad version, at 2027-01-01T10:00:00Z', '2024-11-05');
    await connect(remote(server.url));
    expect(versionsAsked(server)).toEqual(['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05']);
  });

  test('and names only unknown ones is quoted', async () => {
    const { evidence } = await failureOf(attempt(quirky({ only: '2099-01-01' })).opening);
    expect(evidence.join()).toContain('2099-01-01');
  });
});

describe('an error with the id null', () => {
  const ERROR = '{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"the reason"}}\n';
  const ANSWER = '{"jsonrpc":"2.0","id":ID,"result":{"own":true}}\n';
  const ownAnswer = async ({ request }) => (await request('write', { text: ERROR + ANSWER })).result?.value;

  async function settled() {
    const client = await connect(quirky());
    await client.request('received');
    return client;
  }

  test('answers the only call', async () => {
    const { request } = await settled();
    expect((await request('write', { text: ERROR })).error.value.message).toBe('the reason');
  });

  test('answers neither of two calls', async () => {
    const client = await settled();
    client.request('unanswered').catch(() => undefined);
    expect(await ownAnswer(client)).toEqual({ own: true });
  });

  test('that may be about a notification answers no call', async () => {
    expect(await ownAnswer(await connect(quirky()))).toEqual({ own: true });
  });

  test('that may be about a call that was given up answers no other', async () => {
    const [client, cancel] = [await settled(), new AbortController()];
    client.request('unanswered', {}, { signal: cancel.signal }).catch(() => undefined);
    cancel.abort();
    await client.request('received');
    expect(await ownAnswer(client)).toEqual({ own: true });
  });
});

describe('Content-Length on a pipe', () => {
  test('frames answers that come back to back', async () => {
    const { request } = await connect(quirky({ framed: true }));
    const answers = await Promise.all([request('received', { a: '文' }), request('received')]);
    for (const { result } of answers) expect(result.value.lines.join()).toContain('文');
  });

  test('is only a log from a server that answers in lines', async () => {
    const { request } = await connect(quirky());
    const text = 'Content-Length: 5\r\n\r\n{"jsonrpc":"2.0","id":ID,"result":{"whole":true}}\n';
    expect((await request('write', { text })).result.value).toEqual({ whole: true });
  });
});

describe('a stream that ends without its blank line', () => {
  test.each([1, 2])('still answers, %i line breaks short', async (missing) => {
    const server = await startScripted(
      ({ message }, response) =>
        message?.method === 'tools/call' &&
        openStream(response).end(event({ id: message.id, result: { read: true } }).slice(0, -missing)),
    );
    expect((await (await connect(remote(server.url))).call('any')).result.value).toEqual({ read: true });
  });

  test('is resumed from before an event that was cut short', async () => {
    const server = await startScripted(({ message, headers }, response) => {
      if (message?.method === 'tools/call')
        return openStream(response).end('id: 1\ndata:\n\nid: 2\ndata: {"js');
      if (headers['last-event-id'] !== '1') return false;
      return openStream(response).end(event({ id: server.posted('tools/call')[0].message.id, result: {} }));
    });
    expect((await (await connect(remote(server.url))).call('any')).result).toBeDefined();
  });
});

describe('cookies', () => {
  const cookiesOfCalls = (server) => server.posted('tools/call').map(({ headers }) => headers.cookie);

  test('go back beside a configured one, on their own connection alone', async () => {
    let replica = 0;
    const server = await startScripted(({ message }, response) => {
      const cookies = [`replica=${replica}; Path=/`, 'a=1; Path=/other', 'b=1; Domain=example.com'];
      if (message?.method === 'initialize') response.setHeader('set-cookie', cookies);
    });
    const first = await connect(remote(server.url, { headers: { Cookie: 'mine=1' } }));
    replica++;
    const second = await connect(remote(server.url));
    for (const { call } of [first, second]) await call('any');
    expect(cookiesOfCalls(server)).toEqual(['mine=1; replica=0', 'replica=1']);
    expect(server.posted('initialize')[1].headers.cookie).toBeUndefined();
  });

  test('are bounded in number', async () => {
    const server = await startScripted(({ message }, response) => {
      if (message?.method !== 'tools/call') return false;
      const cookies = Array.from({ length: 100 }, (_, at) => `c${message.id}_${at}=1`);
      return answerJson(response.setHeader('set-cookie', cookies), message.id, { result: {} });
    });
    const { call } = await connect(remote(server.url));
    for (let calls = 0; calls < 4; calls++) await call('any');
    expect(cookiesOfCalls(server).at(-1).split('; ')).toHaveLength(180);
  });
});
