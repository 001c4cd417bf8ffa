import { describe, expect, test } from 'vitest';
import { connect, NEVER, program, remote, textOf } from '../../support/connect';
import { FakeClock } from '../../support/fake-clock';
import { startStatelessOverHttp } from '../../support/http-servers';

const entries = {
  stdio: async () => program('stateless-server.mjs'),
  HTTP: async () => remote((await startStatelessOverHttp()).url),
};
const stats = async (call, options) => (await call('stats', {}, options)).result.value.structuredContent;

describe.each(Object.keys(entries))('a stateless server over %s', (transport) => {
  const open = async (options) => connect(await entries[transport](), options);

  test('answers calls, resources, prompts and the liveness check', async () => {
    const { call, request, connection } = await open();
    expect(textOf(await call('echo', { text: '你好' }))).toBe('你好');
    expect((await request('resources/read', { uri: 'note://one' })).result.value.contents[0].text).toBe(
      'One',
    );
    expect((await request('prompts/get', { name: 'greet' })).result.value.messages).toHaveLength(1);
    expect((await request('no/such')).error.value.code).toBe(-32601);
    await connection.ping(NEVER);
  });

  test('is told the connection’s capabilities or the request’s, never those left in _meta', async () => {
    const { call, request } = await open({ capabilities: { roots: {} } });
    const _meta = {
      'io.modelcontextprotocol/protocolVersion': '1999',
      'io.modelcontextprotocol/clientCapabilities': {},
    };
    const { result } = await request('tools/call', { name: 'stats', arguments: {}, _meta });
    expect(result.value.structuredContent.capabilities).toEqual({ roots: {} });
    expect((await stats(call, { capabilities: { sampling: {} } })).capabilities).toEqual({ sampling: {} });
  });

  test('has its input_required result handed back untouched', async () => {
    const { call, request } = await open({ capabilities: { elicitation: { form: {} } } });
    expect((await call('confirm')).result.value).toMatchObject({
      resultType: 'input_required',
      inputRequests: { sure: {} },
    });
    const inputResponses = { sure: { action: 'decline' } };
    expect(textOf(await request('tools/call', { name: 'confirm', arguments: {}, inputResponses }))).toBe(
      'decline',
    );
  });

  test('reports progress', async () => {
    const { call } = await open();
    const seen = [];
    await call('progress', { steps: 3 }, { onProgress: ({ value }) => seen.push(value.progress) });
    expect(seen).toEqual([1, 2, 3]);
  });

  test('learns of a cancellation', async () => {
    const { call } = await open();
    const cancel = new AbortController();
    call('hang', {}, { signal: cancel.signal }).catch(() => undefined);
    await expect.poll(() => stats(call)).toMatchObject({ hanging: 1 });
    cancel.abort();
    await expect.poll(() => stats(call)).toMatchObject({ cancelled: 1 });
  });

  test('has its list changes heard as ordinary notifications', async () => {
    const { call, notifications } = await open();
    await call('add_tool', { name: 'fresh' });
    await expect
      .poll(() => notifications)
      .toEqual([{ method: 'notifications/tools/list_changed', params: {} }]);
  });

  test('has updates heard for the watched resources only', async () => {
    const { call, connection, notifications } = await open();
    await connection.watchResources(['note://one'], NEVER);
    await connection.watchResources(['note://two'], NEVER);
    await call('touch', { uri: 'note://one' });
    await call('touch', { uri: 'note://two' });
    await expect
      .poll(() => notifications)
      .toEqual([{ method: 'notifications/resources/updated', params: { uri: 'note://two' } }]);
  });
});

test('an argument that the schema marks is copied into a header that the server accepts', async () => {
  const server = await startStatelessOverHttp();
  const { call, request } = await connect(remote(server.url));
  const { inputSchema } = (await request('tools/list')).result.value.tools.find(
    ({ name }) => name === 'route',
  );
  for (const region of ['eu-west', ' 华东\r\n'])
    expect(textOf(await call('route', { region }, { inputSchema }))).toBe(region);
  expect(server.posted('tools/call')[0].headers).toMatchObject({
    'mcp-name': 'route',
    'mcp-param-region': 'eu-west',
  });
  expect((await call('route', { region: 'eu-west' })).error.value.code).toBe(-32020);
});

test('a closed subscription is opened again, and the lists are taken to have changed', async () => {
  const clock = new FakeClock();
  const server = await startStatelessOverHttp();
  const { heard } = await connect(remote(server.url), { clock });
  server.dropSockets();
  await expect.poll(() => clock.advance(1000).then(heard)).toContain('notifications/tools/list_changed');
  expect(server.posted('subscriptions/listen').length).toBeGreaterThan(1);
});
