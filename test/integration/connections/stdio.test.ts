import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { Payload } from '#core/base/payload';
import { LIMITS } from '#shared/limits';
import { attempt, connect, failureOf, NEVER, program, textOf } from '../../support/connect';
import { FakeClock } from '../../support/fake-clock';

const fixture = (options) => program('fixture-server.mjs', options);
const quirky = () => connect({ ...program('quirky-server.mjs'), protocol: 'legacy' });
const structured = ({ result }) => result.value.structuredContent;
const ANSWER = '{"jsonrpc":"2.0","id":ID,"result":{"ok":true}}';

describe('calls', () => {
  test('progress comes under the connection’s own token, whatever the caller left in _meta', async () => {
    const { request } = await connect(fixture());
    const run = async (steps) => {
      const seen = [];
      const params = { name: 'progress', arguments: { steps, everyMs: 1 }, _meta: { progressToken: 'same' } };
      await request('tools/call', params, { onProgress: ({ value }) => seen.push(value.progress) });
      return seen.length;
    };
    expect(await Promise.all([run(2), run(5)])).toEqual([2, 5]);
  });

  test('aborting rejects with the reason and tells the server', async () => {
    const { call } = await connect(fixture());
    const cancel = new AbortController();
    const hanging = call('hang', {}, { signal: cancel.signal });
    cancel.abort('enough');
    await expect(hanging).rejects.toBe('enough');
    expect(structured(await call('stats')).cancellations).toMatchObject([{ name: 'hang' }]);
  });

  test('a JSON-RPC error is an answer, to a ping too', async () => {
    const { call, connection } = await connect(fixture({ ping: 'reject' }));
    expect((await call('rpc_error', { message: 'no', code: -1 })).error.value).toEqual({
      code: -1,
      message: 'no',
    });
    await expect(connection.ping(NEVER)).resolves.toBeUndefined();
  });

  test('calls wait for a server that is not reading, and one that is given up meanwhile is never sent', async () => {
    const { request, processes } = await quirky();
    await request('pause');
    const large = request('write', { text: `${ANSWER}\n`, padding: 'x'.repeat(4_000_000) });
    const cancel = new AbortController();
    const recalled = request('recalled', {}, { signal: cancel.signal });
    const received = request('received');
    cancel.abort('enough');
    await expect(recalled).rejects.toBe('enough');
    process.kill(processes[0].pid, 'SIGUSR2');
    await large;
    expect((await received).result.value.lines.join()).not.toMatch(/recalled|cancelled/);
  });

  test.each([true, false])('an oversized answer (id first: %s) fails its own call alone', async (idFirst) => {
    const { request } = await quirky();
    const cancel = new AbortController();
    const bystander = request('unanswered', {}, { signal: cancel.signal });
    expect((await failureOf(request('oversized', { idFirst }))).cause).toBe('message-too-large');
    expect((await request('received')).result).toBeDefined();
    cancel.abort('still waiting');
    await expect(bystander).rejects.toBe('still waiting');
  });

  test('a line without end loses the connection', async () => {
    const { request } = await quirky();
    expect((await failureOf(request('endless'))).cause).toBe('message-too-large');
  });
});

describe('what the server sends unasked', () => {
  test('its ping is answered here, and its other requests by the listener', async () => {
    const asked = [];
    const onRequest = async (method) => (asked.push(method), { result: Payload.of({ roots: [] }) });
    const { call } = await connect(fixture(), { onRequest });
    expect(structured(await call('ask', { method: 'ping' }))).toEqual({ result: {} });
    expect(structured(await call('ask', { method: 'roots/list' }))).toEqual({ result: { roots: [] } });
    expect(asked).toEqual(['roots/list']);
  });

  test('a listener that throws becomes an error answer', async () => {
    const { call } = await connect(fixture(), { onRequest: () => Promise.reject(new Error('no model')) });
    expect(structured(await call('ask', { method: 'roots/list' })).error.message).toBe('no model');
  });

  test('a request that it withdraws aborts the listener’s signal', async () => {
    const signals = [];
    const onRequest = (_method, _params, signal) => (signals.push(signal), once(signal, 'abort'));
    const { call } = await connect(fixture(), { onRequest });
    call('ask', { method: 'elicitation/create' }).catch(() => undefined);
    await expect.poll(() => signals).toHaveLength(1);
    await call('notify', { method: 'notifications/cancelled', params: { requestId: 'ask-0' } });
    expect(signals[0].aborted).toBe(true);
  });

  test('a 19-digit request id goes back as it came', async () => {
    const { request } = await quirky();
    await request('write', {
      text: `{"jsonrpc":"2.0","id":1234567890123456789,"method":"ping"}\n${ANSWER}\n`,
    });
    expect((await request('received')).result.value.lines).toContain(
      '{"jsonrpc":"2.0","id":1234567890123456789,"result":{}}',
    );
  });

  test('a log message reaches both the listener and the log', async () => {
    const { call, heard, logs } = await connect(fixture());
    await call('notify', {
      method: 'notifications/message',
      params: { level: 'error', logger: 'db', data: 'down' },
    });
    expect(heard()).toEqual(['notifications/message']);
    expect(logs).toContainEqual({ kind: 'protocol', text: '[error db] down' });
  });
});

describe('output', () => {
  test.each([
    ['a banner', `Starting…\n${ANSWER}\n`],
    ['a JSON log line', `{"level":30,"id":ID,"msg":"hello"}\n${ANSWER}\n`],
    ['a logged request', `{"level":30,"id":ID,"method":"tools/call"}\n${ANSWER}\n`],
    ['a logged error', `{"level":50,"id":ID,"error":{"message":"retrying"}}\n${ANSWER}\n`],
    ['broken JSON', `{"jsonrpc":\n${ANSWER}\n`],
    ['text without a line break', `Working... ${ANSWER}\n`],
  ])('%s on stdout is logged, and the answer still arrives', async (_, text) => {
    const { request, logs } = await quirky();
    expect((await request('write', { text })).result.value).toEqual({ ok: true });
    expect(logs).toEqual([{ kind: 'protocol', text: expect.stringContaining('Not JSON-RPC') }]);
  });

  test.each([
    ['a BOM and CRLF', `\ufeff${ANSWER}\r\n`],
    ['a batch', `[{"jsonrpc":"2.0","method":"x"}, ${ANSWER}]\n`],
    ['its id as a string', `${ANSWER.replace('ID', '"ID"')}\n`],
    ['a null error', '{"jsonrpc":"2.0","id":ID,"error":null,"result":{"ok":true}}\n'],
  ])('an answer with %s is read', async (_, text) => {
    const { request, logs } = await quirky();
    expect((await request('write', { text })).result.value).toEqual({ ok: true });
    expect(logs).toEqual([]);
  });

  test('an answer without a result fails its call', async () => {
    const { request } = await quirky();
    const text = '{"jsonrpc":"2.0","id":ID,"result":"fine"}\n';
    expect((await failureOf(request('write', { text }))).cause).toBe('protocol');
  });

  test('stderr comes in lines without colours, cut at the limit', async () => {
    const { call, logs } = await connect(fixture());
    await call('stderr', { text: `\x1b[31mred\x1b[0m\r\n${'文'.repeat(100_000)}\nlast` });
    const longest = `${'文'.repeat(Math.floor(LIMITS.stderrLineBytes / 3) - 3)}…`;
    await expect.poll(() => logs.map(({ text }) => text)).toEqual(['red', longest, 'last']);
  });

  test.each(['stderr', 'stdout'])(
    'of a flood on %s, a bounded part is logged and the rest counted',
    async (stream) => {
      const clock = new FakeClock();
      const { call, logs } = await connect(fixture(), { clock });
      await call('flood', { stream, lines: 50_000 });
      expect(textOf(await call('echo', { text: 'alive' }))).toBe('alive');
      expect(logs.length).toBeLessThanOrEqual(4096);
      await clock.advance(1000);
      expect(logs).toContainEqual({ kind: 'protocol', text: expect.stringMatching(/^Skipped \d+ lines/) });
    },
  );
});

describe('the end of a process', () => {
  test('an exit fails pending calls with its code and last output, though a grandchild holds the pipes', async () => {
    const { call, connection } = await connect(fixture({ grandchild: true }));
    const hanging = failureOf(call('hang'));
    await call('stderr', { text: 'out of luck' });
    const failure = await failureOf(call('crash', { code: 7 }));
    expect(failure).toMatchObject({
      cause: 'exited',
      summary: { message: 'The server exited with code 7.' },
    });
    expect(failure.evidence).toContain('out of luck');
    expect([await hanging, await connection.lost, await failureOf(call('echo'))]).toEqual([
      failure,
      failure,
      failure,
    ]);
  });

  test('a kill names the signal', async () => {
    const { connection } = await connect(fixture());
    process.kill(connection.view.pid, 'SIGKILL');
    expect((await connection.lost).summary.message).toBe('The server was ended by SIGKILL.');
  });

  test('a server that closes its output is lost and stopped', async () => {
    const { request, processes } = await quirky();
    expect((await failureOf(request('close_stdout'))).cause).toBe('connection-lost');
    await processes[0].exited;
  });

  test('a missing package is named, and not looked for twice', async () => {
    const stderr = "npm error 404  '@acme/nothing@*' is not in this registry.";
    const { opening, processes } = attempt(fixture({ exitAtStart: { code: 1, stderr } }));
    expect(await failureOf(opening)).toMatchObject({ cause: 'package-not-found', evidence: [stderr] });
    expect(processes).toHaveLength(1);
  });

  test('closing is no failure, fails pending calls and releases the process', async () => {
    const { call, connection, close } = await connect(fixture());
    const hanging = failureOf(call('hang'));
    close();
    expect([await connection.lost, (await hanging).cause]).toEqual([null, 'connection-lost']);
    await connection.released;
    expect(() => process.kill(connection.view.pid, 0)).toThrow('ESRCH');
  });
});
