import { describe, expect, test } from 'vitest';
import { Payload } from '#core/base/payload';
import { LIMITS } from '#shared/limits';
import { connect, failureOf, program, remote } from '../../support/connect';
import { openStream, startScripted, startScriptedSse } from '../../support/http-servers';

const mirror = ({ body }) =>
  `{"structuredContent":${Payload.parse(body).member('params').source('arguments').replaceAll(/\r?\n/g, '')}}`;
const answerTo = (seen, result) => `{"jsonrpc":"2.0","id":${seen.message.id},"result":${result(seen)}}`;
const onCall = (write) =>
  startScripted((seen, response) => seen.message?.method === 'tools/call' && write(seen, response));

const remotes = {
  'HTTP with JSON': (result) =>
    onCall((seen, response) =>
      response.writeHead(200, { 'content-type': 'application/json' }).end(answerTo(seen, result)),
    ),
  'HTTP with events': (result) =>
    onCall((seen, response) => openStream(response).end(`data: ${answerTo(seen, result)}\n\n`)),
  SSE: (result) => startScriptedSse({ answer: result }),
};

describe.each(['stdio', ...Object.keys(remotes)])('over %s', (transport) => {
  async function echo(args) {
    const entry =
      transport === 'stdio' ? program('fixture-server.mjs') : remote((await remotes[transport](mirror)).url);
    const { request } = await connect(entry);
    const { result } = await request('tools/call', `{"name":"raw_echo",\r\n"arguments":${args}}`, {
      onProgress() {},
    });
    return result.source('structuredContent');
  }

  test('numbers keep their digits both ways', async () => {
    const args = '{"id":1234567890123456789,"price":1.10,"__proto__":"文\\n"}';
    expect(await echo(args)).toBe(args);
  });

  test('pretty-printed arguments arrive as one message', async () => {
    expect(JSON.parse(await echo('{\n  "a": [\r\n 1\n ]\n}'))).toEqual({ a: [1] });
  });

  test('32 MB pass both ways', async () => {
    const args = `{"text":"${'xé'.repeat(11_000_000)}"}`;
    expect((await echo(args)) === args).toBe(true);
  });

  test('a request past the limit is refused', async () => {
    const failure = await failureOf(echo(`{"text":"${'文'.repeat(LIMITS.messageBytes / 3)}xxx"}`));
    expect(failure.summary.message).toBe('A message is larger than the limit of 64 MiB.');
  });
});

test.each(Object.keys(remotes))('over %s, an answer past the limit fails its call', async (transport) => {
  const server = await remotes[transport](() => `{"text":"${'x'.repeat(LIMITS.messageBytes + 100_000)}"}`);
  const { call } = await connect(remote(server.url));
  expect((await failureOf(call('blob'))).cause).toBe('message-too-large');
});
