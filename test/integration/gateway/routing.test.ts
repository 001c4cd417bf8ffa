import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { FakeClock } from '../../support/fake-clock';
import { rpc, startGateway, textOf } from '../../support/gateway';
import { fixture } from '../../support/servers';

const PARALLEL = { supports_parallel_tool_calls: true };
const FORM = { message: 'Sure?', requestedSchema: { type: 'object', properties: {} } };
const log = (level, data) => ({ method: 'notifications/message', params: { level, data } });

test(
  '20 agents making 10,000 calls with clashing ids and tokens get only their own, from one process',
  { timeout: 240_000 },
  async () => {
    const gateway = await startGateway({ one: fixture({}, PARALLEL) });
    const agents = [];
    while (agents.length < 20) agents.push(await gateway.initialize({ server: 'one' }));
    const pids = await Promise.all(
      agents.map(async (agent, index) => {
        const steps = index + 1;
        const slow = { name: 'progress', arguments: { steps }, _meta: { progressToken: 1 } };
        const progressing = agent.exchange(rpc(0, 'tools/call', slow));
        for (let call = 0; call < 500; call++)
          expect(textOf(await agent.call('echo', { text: `${index}/${call}` }))).toBe(`${index}/${call}`);
        await progressing;
        expect(agent.heardOf('notifications/progress').map(({ params }) => params)).toEqual(
          Array.from({ length: steps }, (_, step) => ({
            progressToken: 1,
            progress: step + 1,
            total: steps,
          })),
        );
        return (await agent.call('pid')).result.structuredContent.pid;
      }),
    );
    expect(new Set(pids).size).toBe(1);
  },
);

test('32 MB pass both ways, and long integers arrive unchanged, in plain JSON', async () => {
  const agent = await (await startGateway({ one: fixture() })).initialize();
  const big = 'é"x'.repeat(6_710_886);
  expect(textOf(await agent.call('mcp_one_echo', { text: big })) === big).toBe(true);

  const args = '{"id":1234567890123456789,"ratio":1.10}';
  const response = await agent.post(
    `{"jsonrpc":"2.0","id":9007199254740993,"method":"tools/call","params":{"name":"mcp_one_raw_echo","arguments":${args}}}`,
  );
  const answer = await text(response);
  expect(response.headers['content-type']).toBe('application/json');
  expect(answer).toContain('"id":9007199254740993,');
  expect(answer).toContain(`"structuredContent":${args}`);
});

test('each legacy version is agreed to, and a batch is answered as one', async () => {
  const gateway = await startGateway({ one: fixture({ protocolVersion: '2024-11-05' }) });
  for (const protocolVersion of ['2024-11-05', '2025-06-18'])
    expect((await gateway.initialize({ protocolVersion })).greeting.protocolVersion).toBe(protocolVersion);
  expect((await gateway.initialize({ protocolVersion: '2031-01-01' })).greeting.protocolVersion).toBe(
    '2025-11-25',
  );
  const agent = await gateway.initialize({ protocolVersion: '2025-03-26' });
  const initialized = { jsonrpc: '2.0', method: 'notifications/initialized' };
  const echo = rpc('b', 'tools/call', { name: 'mcp_one_echo', arguments: { text: 'hi' } });
  expect(await agent.exchange([initialized, 7, rpc('a', 'ping'), echo])).toMatchObject([
    { id: null, error: { code: -32600 } },
    { id: 'a', result: {} },
    { id: 'b', result: { content: [{ text: 'hi' }] } },
  ]);
  expect((await agent.post([initialized])).resume().statusCode).toBe(202);
});

test('/mcp prefixes prompts, qualifies URIs that two servers offer, and fits names to the agent', async () => {
  const all = { resources: true, prompts: true };
  const gateway = await startGateway({ a: fixture(all), 'a rather long 名字 for one': fixture(all) });
  const agent = await gateway.initialize({ rights: { max_name_length: 24 } });
  const result = async (method, params) => (await agent.request(method, params)).result;

  const { tools } = await result('tools/list');
  expect(Math.max(...tools.map(({ name }) => name.length))).toBe(24);
  const echo = tools.findLast(({ description }) => description === 'Answers with the text');
  expect(textOf(await agent.call(echo.name, { text: 'short' }))).toBe('short');

  const { prompts } = await result('prompts/list');
  expect(prompts[0].name).toBe('mcp_a_greet');
  const prompt = await result('prompts/get', { name: prompts[2].name, arguments: { name: 'you' } });
  expect(prompt.messages[0].content.text).toBe('Say hello to you');

  const { resources } = await result('resources/list');
  expect(resources[0].uri).toBe('talaria://a/fixture://greeting');
  expect((await result('resources/read', resources[2])).contents[0].uri).toBe(resources[2].uri);
  const [{ uriTemplate }] = (await result('resources/templates/list')).resourceTemplates;
  expect((await result('resources/read', { uri: uriTemplate.replace('{id}', '7') })).contents[0].text).toBe(
    'Note 7',
  );
  const completion = {
    ref: { type: 'ref/resource', uri: uriTemplate },
    argument: { name: 'id', value: 'b' },
  };
  expect((await result('completion/complete', completion)).completion.values).toEqual(['beta']);
  expect((await agent.request('resources/read', { uri: 'fixture://greeting' })).error.message).toContain(
    resources[2].uri,
  );

  const alone = await gateway.initialize({ rights: { toolsets: ['a'] } });
  expect((await alone.request('resources/list')).result.resources[0].uri).toBe('fixture://greeting');
  expect((await alone.request('resources/read', { uri: 'fixture://notes/8' })).result.contents[0].text).toBe(
    'Note 8',
  );
});

test('logs and resource updates reach only the agents that they are for', async () => {
  const gateway = await startGateway({ one: fixture({ resources: true }) });
  const [caller, watcher] = [
    await gateway.initialize({ server: 'one' }),
    await gateway.initialize({ server: 'one' }),
  ];
  await Promise.all([caller.listen(), watcher.listen()]);
  await caller.request('logging/setLevel', { level: 'warning' });
  await watcher.request('logging/setLevel', { level: 'debug' });
  await watcher.request('resources/subscribe', { uri: 'fixture://greeting' });

  await caller.call('notify', log('info', 'too quiet'));
  await caller.call('notify', log('error', 'mine'));
  for (const uri of ['fixture://greetings', 'fixture://greeting'])
    await caller.call('notify', { method: 'notifications/resources/updated', params: { uri } });
  await watcher.firstOf('notifications/resources/updated');
  expect(watcher.heard.map(({ params }) => params)).toEqual([{ uri: 'fixture://greeting' }]);
  expect(caller.heard.filter(({ method }) => method).map(({ params }) => params.data)).toEqual(['mine']);

  expect((await gateway.stats('one')).methods).toContain('logging/setLevel');
  await watcher.request('resources/unsubscribe', { uri: 'fixture://greeting' });
  await expect.poll(async () => (await gateway.stats('one')).subscriptions).toEqual([]);
});

test('a question or a log line that could belong to either of two agents reaches neither', async () => {
  const gateway = await startGateway({ one: fixture({}, PARALLEL) });
  const where = { server: 'one', capabilities: { elicitation: {} } };
  const [first, second] = [await gateway.initialize(where), await gateway.initialize(where)];
  await Promise.all([first.listen(), second.listen(), first.request('logging/setLevel', { level: 'debug' })]);
  const hanging = first.exchange(rpc('same', 'tools/call', { name: 'hang' }));
  await expect.poll(() => gateway.running('one')).toBe(1);

  await second.call('notify', log('error', 'whose?'));
  const asked = await second.call('ask', { method: 'elicitation/create', params: FORM });
  expect(asked.result.structuredContent.result.action).toBe('decline');

  const cancel = { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 'same' } };
  await second.exchange(cancel);
  expect(gateway.running('one')).toBe(1);
  await first.exchange(cancel);
  expect(await hanging).toBeNull();
  expect((await gateway.stats('one')).cancellations).toMatchObject([{ name: 'hang' }]);
  expect([...first.heard, ...second.heard]).toEqual([]);
});

test('only a server that is not shared gets an agent’s roots', async () => {
  const gateway = await startGateway({ shared: fixture(), own: fixture({}, { shared: false }) });
  const agent = await gateway.initialize({ capabilities: { roots: { listChanged: true } } });
  const askRoots = async (server) =>
    (await agent.call(`mcp_${server}_ask`, { method: 'roots/list' })).result.structuredContent;
  expect((await askRoots('shared')).error.code).toBe(-32601);

  const asking = askRoots('own');
  const result = { roots: [{ uri: 'file:///project' }] };
  await agent.exchange({ jsonrpc: '2.0', id: (await agent.firstOf('roots/list')).id, result });
  expect(await asking).toEqual({ result });

  await agent.exchange({ jsonrpc: '2.0', method: 'notifications/roots/list_changed' });
  expect((await agent.call('mcp_own_stats')).result.structuredContent.methods).toContain(
    'notifications/roots/list_changed',
  );
  expect((await gateway.stats('shared')).methods).not.toContain('notifications/roots/list_changed');
});

test('a first handshake waits for starting servers, but only so long for one that hangs', async () => {
  const clock = new FakeClock();
  clock.time = Date.now();
  const gateway = await startGateway(
    { slow: fixture({ startDelayMs: 300 }), stuck: fixture({ silent: true }) },
    { clock, settled: false },
  );
  const greeted = gateway.initialize();
  const patient = await gateway.initialize({ rights: { toolsets: ['slow'] } });
  expect(await patient.toolNames()).toContain('mcp_slow_echo');
  await clock.advance(60_000);
  const agent = await greeted;
  expect(await agent.toolNames()).toContain('mcp_slow_echo');

  await agent.listen();
  gateway.write({ slow: fixture({ startDelayMs: 300 }), stuck: fixture() });
  await expect.poll(() => agent.toolNames()).toContain('mcp_stuck_echo');
  agent.heard.length = 0;
  await clock.advance(100);
  await agent.firstOf('notifications/tools/list_changed');
});

test('a call that comes before its server has listed waits for it, on both endpoints', async () => {
  const late = { startDelayMs: 1000 };
  const gateway = await startGateway(
    { one: fixture(late), own: fixture(late, { shared: false }) },
    { settled: false },
  );
  const token = await gateway.addAgent();
  const call = async (server, name) =>
    (await gateway.visit({ token, server })).stateless('tools/call', { name, arguments: { text: 'here' } });
  const [merged, alone, missing] = await Promise.all([
    call(undefined, 'mcp_one_echo'),
    call('own', 'echo'),
    call('own', 'absent'),
  ]);
  expect([textOf(merged), textOf(alone), missing.error.code]).toEqual(['here', 'here', -32602]);
});

test('search mode replaces the list on /mcp and leaves a server’s own endpoint alone', async () => {
  const gateway = await startGateway({ one: fixture() });
  const token = await gateway.addAgent({ mode: 'search' });
  const [merged, alone] = [
    await gateway.initialize({ token }),
    await gateway.initialize({ token, server: 'one' }),
  ];
  expect(await merged.toolNames()).toEqual([
    'mcp_talaria_search_tools',
    'mcp_talaria_call_tool',
    'mcp_talaria_call_read_tool',
  ]);
  const call = { name: 'mcp_one_echo', arguments: { text: 'found' } };
  expect(textOf(await merged.call('mcp_talaria_call_tool', call))).toBe('found');
  expect(await alone.toolNames()).toContain('echo');
});
