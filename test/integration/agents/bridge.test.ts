import { realpathSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { bridgeCommand, rawBridge, stdioAgent } from '../../support/bridge';
import { createMachine, eventually } from '../../support/cli';
import { everythingServer, fixture } from '../../support/servers';

async function served(servers: object = { notes: fixture() }) {
  const machine = createMachine(servers);
  await machine.serve();
  return machine;
}

async function openBridge(machine, args: string[] = [], capabilities = {}) {
  const bridge = rawBridge(bridgeCommand(machine.env, args), machine.folder);
  await bridge.initialize(capabilities);
  return bridge;
}

const toolCall = (id, name, args = {}) => ({ id, method: 'tools/call', params: { name, arguments: args } });

describe.each(['v1', 'v2', 'stateless'])('a client of SDK %s', (sdk) => {
  test('gets from a reference server what a direct connection gets', async () => {
    const machine = await served({ everything: everythingServer() });
    const direct = await stdioAgent(sdk === 'v1' ? 'v1' : 'v2', { ...everythingServer(), stderr: 'ignore' });
    const bridged = await stdioAgent(sdk, bridgeCommand(machine.env, ['--server', 'everything']));

    const [{ uri }] = (await direct.listResources()).resources;
    const completion = {
      ref: { type: 'ref/prompt', name: 'completable-prompt' },
      argument: { name: 'department', value: 'E' },
    };
    for (const ask of [
      (client) => client.callTool({ name: 'echo', arguments: { message: '你好' } }),
      (client) => client.callTool({ name: 'get-tiny-image', arguments: {} }),
      (client) => client.callTool({ name: 'get-structured-content', arguments: { location: 'Chicago' } }),
      (client) => client.readResource({ uri }),
      (client) => client.getPrompt({ name: 'simple-prompt' }),
      (client) => client.complete(completion),
    ])
      expect(await ask(bridged)).toMatchObject(await ask(direct));

    const steps = [];
    const long = { name: 'trigger-long-running-operation', arguments: { duration: 0.6, steps: 3 } };
    const options = { onprogress: ({ progress }) => steps.push(progress) };
    await (sdk === 'v1' ? bridged.callTool(long, undefined, options) : bridged.callTool(long, options));
    expect(steps[0]).toBe(1);
  });
});

test('a 19-digit id and integer pass unchanged, and so do 32 MB each way', async () => {
  const bridge = await openBridge(await served());
  const params = '{"name":"mcp_notes_raw_echo","arguments":{"n": 9007199254740993123}}';
  bridge.write(`{"jsonrpc":"2.0","id":9007199254740993001,"method":"tools/call","params":${params}}`);
  await eventually(() =>
    expect(bridge.lines.at(-1)).toMatch(/"id":9007199254740993001.*"n": 9007199254740993123/),
  );

  const text = '0123456789abcdef'.repeat(2 ** 21);
  expect((await bridge.call('mcp_notes_echo', { text })).content[0].text === text).toBe(true);
});

test('a message past the limit is refused by its id, and the next one is served', async () => {
  const bridge = await openBridge(await served());
  bridge.send({ ...toolCall(undefined, 'mcp_notes_echo', { text: 'x'.repeat(65 * 2 ** 20) }), id: 'big' });
  expect((await bridge.answerTo('big')).error.message).toContain('64 MiB');
  bridge.write('not JSON');
  expect((await bridge.answerTo(null)).error.code).toBe(-32700);
  expect((await bridge.call('mcp_notes_echo', { text: 'still here' })).content[0].text).toBe('still here');
});

test('an agent that stops reading loses nothing, and holds nobody else up', async () => {
  const machine = await served();
  const [slow, other] = await Promise.all([openBridge(machine), openBridge(machine)]);
  slow.reader.pause();
  for (const id of [1, 2, 3]) slow.send(toolCall(id, 'mcp_notes_blob', { bytes: 2_000_000 }));
  await eventually(async () =>
    expect((await other.call('mcp_notes_stats')).structuredContent.calls).toHaveLength(3),
  );
  slow.reader.resume();
  for (const id of [1, 2, 3])
    expect((await slow.answerTo(id)).result.content[0].text).toHaveLength(2_000_000);
});

test('a server that is not shared runs in the bridge’s folder', async () => {
  const machine = await served({ own: fixture({}, { shared: false }) });
  const { structuredContent } = await (await openBridge(machine)).call('mcp_own_pid');
  expect(structuredContent.cwd).toBe(realpathSync(machine.folder));
});

test('when stdin ends, what was already asked is answered, a last line without its break too', async () => {
  const bridge = await openBridge(await served());
  bridge.send(toolCall(1, 'mcp_notes_hang'));
  bridge.send({ method: 'notifications/cancelled', params: { requestId: 1 } });
  bridge.child.stdin.end(JSON.stringify({ jsonrpc: '2.0', ...toolCall(2, 'mcp_notes_sleep', { ms: 300 }) }));
  expect(await bridge.exited).toBe(0);
  expect(bridge.messages.at(-1)).toMatchObject({ id: 2, result: { content: [{ text: 'slept 300' }] } });
});

test('the calls of an agent that vanishes are cancelled', async () => {
  const machine = await served({ notes: fixture({}, { supports_parallel_tool_calls: true }) });
  const [leaving, staying] = [await openBridge(machine), await openBridge(machine)];
  const stats = async () => (await staying.call('mcp_notes_stats')).structuredContent;
  leaving.send(toolCall(1, 'mcp_notes_hang'));
  await expect.poll(async () => (await stats()).calls.map(({ name }) => name)).toContain('hang');
  leaving.child.stdout.destroy();
  leaving.child.stdin.end();
  await expect.poll(async () => (await stats()).cancellations).toMatchObject([{ name: 'hang' }]);
  await leaving.exited;
});

test('a request that starts with a BOM is waited for like any other', async () => {
  const bridge = await openBridge(await served());
  const request = { jsonrpc: '2.0', ...toolCall(1, 'mcp_notes_sleep', { ms: 300 }) };
  bridge.child.stdin.end(`\ufeff${JSON.stringify(request)}\r\n`);
  expect(await bridge.exited).toBe(0);
  expect(bridge.messages.at(-1).id).toBe(1);
});

test('a question that the departed agent cannot answer does not keep the bridge alive', async () => {
  const bridge = await openBridge(await served(), [], { elicitation: { form: {} } });
  const params = { message: 'Name?', requestedSchema: { type: 'object', properties: {} } };
  bridge.send(toolCall(1, 'mcp_notes_ask', { method: 'elicitation/create', params }));
  await bridge.heard(({ method }) => method === 'elicitation/create');
  bridge.child.stdin.end();
  expect(await bridge.exited).toBe(0);
  expect(bridge.messages.at(-1).id).toBe(1);
});

test('an agent gets its own toolsets, and its bridge ends when it is removed', async () => {
  const machine = await served({ notes: fixture(), mail: fixture() });
  await machine.json('agents', 'add', 'cursor', '--toolsets', 'mcp-mail');
  const bridge = await openBridge(machine, ['--agent', 'cursor']);
  const { tools } = (await bridge.request('tools/list')).result;
  expect([...new Set(tools.map(({ name }) => name.split('_')[1]))]).toEqual(['mail']);

  await machine.json('agents', 'remove', 'cursor');
  expect(await bridge.exited).toBe(1);
  expect(bridge.errors()).toContain('no agent named “cursor”');
});

test.each([
  [['--agent', 'nobody'], 1, /no agent named “nobody”/],
  [['--server', 'nothing'], 1, /no server named “nothing”/],
  [['--config', 'other.yaml'], 1, /The running Talaria uses/],
  [['--agent'], 2, /argument missing/],
  [['--colour'], 2, /unknown option/],
  [['extra'], 2, /too many arguments/],
])('stdio %j exits with %i and says why on stderr', async (args, code, reason) => {
  const outcome = await (await served({})).run(['stdio', ...args]);
  expect(outcome).toEqual({ code, stdout: '', stderr: expect.stringMatching(reason) });
});

test('stdio --help describes its options', async () => {
  const { code, stdout } = await createMachine().run(['stdio', '--help']);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/--agent <name>[^]*--config <file>/)]);
});
