import { readdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bridgeCommand, rawBridge } from '../../support/bridge';
import { createMachine } from '../../support/cli';
import { startGateway, textOf } from '../../support/gateway';
import { fixture } from '../../support/servers';

const look = { name: 'look', description: 'Looks at a note', annotations: { readOnlyHint: true } };
const wipe = { name: 'wipe', description: 'Wipes a note' };
const notes = (policy) =>
  fixture({ builtIns: false, tools: [look, wipe], resources: true, prompts: true }, policy);
const refusalsOf = ({ core }) => {
  const refusals = [];
  core.activity.recorded.on((event) => event.outcome === 'refused' && refusals.push(event));
  return refusals;
};

test.each([
  [{ allow: ['mcp_notes_l*k', 'mcp_notes_get_prompt'] }, ['look'], 0, 1],
  [{ allow: ['mcp_notes_*'], deny: ['*_wipe', '*_read_resource'] }, ['look'], 0, 1],
  [{ deny: ['mcp_notes_*'] }, [], 0, 0],
  [{ allow: [] }, [], 0, 0],
  [{ read_only: true }, ['look'], 1, 1],
  [{}, ['look', 'wipe'], 1, 1],
])('the rights %j bind lists and calls on every route', async (rights, tools, resources, prompts) => {
  const gateway = await startGateway({ notes: notes() });
  const token = await gateway.addAgent(rights);
  const searching = await gateway.initialize({ rights: { ...rights, mode: 'search' } });
  const [merged, alone] = [
    await gateway.initialize({ token }),
    await gateway.initialize({ token, server: 'notes' }),
  ];
  const routes = [
    (name) => merged.call(`mcp_notes_${name}`),
    (name) => alone.call(name),
    (name) => merged.stateless('tools/call', { name: `mcp_notes_${name}` }),
    (name) => searching.call('mcp_talaria_call_tool', { name: `mcp_notes_${name}` }),
    (name) => searching.call(`mcp_notes_${name}`),
  ];
  for (const route of routes) {
    const answers = [await route('look'), await route('wipe')].filter(
      ({ result }) => result && !result.isError,
    );
    expect(answers.map(textOf)).toEqual(tools.map((name) => `${name} {}`));
  }
  expect(await alone.toolNames()).toEqual(tools);
  const found = await searching.call('mcp_talaria_search_tools', { query: 'looks wipes' });
  expect(found.result.structuredContent.tools.map(({ name }) => name).sort()).toEqual(
    tools.map((name) => `mcp_notes_${name}`),
  );
  for (const agent of [merged, alone]) {
    expect(Math.sign((await agent.request('resources/list')).result.resources.length)).toBe(resources);
    expect(Math.sign((await agent.request('prompts/list')).result.prompts.length)).toBe(prompts);
  }
});

test('a rule holds for a tool whose name is cut', async () => {
  const name = `${'very_'.repeat(12)}long_wipe`;
  const gateway = await startGateway({ notes: fixture({ builtIns: false, tools: [{ name }] }) });
  const [cut] = await (await gateway.initialize()).toolNames();
  const agent = await gateway.initialize({ rights: { deny: ['*_wipe'] } });
  expect([cut.endsWith('_wipe'), await agent.toolNames()]).toEqual([false, []]);
  expect((await agent.call(cut)).error.message).toContain('rights');
});

test('search mode keeps reading apart from writing', async () => {
  const gateway = await startGateway({ notes: notes(), hidden: notes() });
  const agent = await gateway.initialize({ rights: { mode: 'search', toolsets: ['notes'] } });
  expect((await agent.request('tools/list')).result.tools).toMatchObject([
    { description: expect.stringMatching(/Servers: notes\.$/), annotations: { readOnlyHint: true } },
    { name: 'mcp_talaria_call_tool', annotations: { destructiveHint: true } },
    { name: 'mcp_talaria_call_read_tool', annotations: { readOnlyHint: true } },
  ]);
  const { tools } = (await agent.call('mcp_talaria_search_tools', { query: 'looks wipes' })).result
    .structuredContent;
  expect(Object.fromEntries(tools.map(({ name, call_with }) => [name, call_with]))).toEqual({
    mcp_notes_look: 'mcp_talaria_call_read_tool',
    mcp_notes_wipe: 'mcp_talaria_call_tool',
  });
  const read = async (name) => textOf(await agent.call('mcp_talaria_call_read_tool', { name }));
  expect(await read('mcp_notes_look')).toBe('look {}');
  expect(await read('mcp_notes_wipe')).toContain('not marked read-only');
});

test('a call to a filtered, forbidden or unknown tool is recorded, at a bounded rate', async () => {
  const gateway = await startGateway({ notes: notes({ tools: { exclude: ['wipe'] } }), other: notes() });
  const agent = await gateway.initialize({ rights: { toolsets: ['notes'] } });
  const refusals = refusalsOf(gateway);
  const names = ['mcp_notes_wipe', 'mcp_other_look', 'mcp_notes_nothing', 'nonsense'];
  for (const name of names) expect((await agent.call(name)).error.code).toBe(-32602);
  expect(refusals.map(({ server, tool, agent: by }) => [server, tool, by])).toEqual([
    ['notes', 'wipe', 'agent1'],
    ['other', 'look', 'agent1'],
    ['notes', 'mcp_notes_nothing', 'agent1'],
    ['talaria', 'nonsense', 'agent1'],
  ]);
  const flood = Array.from({ length: 1000 }, (_, id) => ({
    jsonrpc: '2.0',
    id,
    method: 'tools/call',
    params: { name: 'x' },
  }));
  (await agent.post(flood)).resume();
  expect(refusals.length).toBeLessThan(100);
});

test.each([
  '"name":"raw","Name":"wipe"',
  '"name":"wipe","name":"raw"',
  '"n\\u0061me":"wipe","name":"raw"',
  '"name":"raw","name\\u0000":"wipe"',
  '"name":"raw","argumentſ":{"wipe":true}',
])('of {%s}, the server is sent only what was checked', async (members) => {
  const script = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, method } = JSON.parse(line);
    const result = { initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } },
      'tools/list': { tools: [{ name: 'raw', inputSchema: { type: 'object' } }] }, 'tools/call': { content: [{ type: 'text', text: line }] } }[method];
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'No' } }) }));
  })`;
  const gateway = await startGateway({ s: { command: process.execPath, args: ['-e', script] } });
  const agent = await gateway.initialize({ server: 's' });
  const received = textOf(
    await agent.exchange(`{"jsonrpc":"2.0","id":9,"method":"tools/call","params":{${members},"other":1}}`),
  );
  expect(received).toContain('"other":1');
  expect(received).not.toContain('wipe');
});

test('neither a slip in an entry nor its removal opens what the toolsets keep shut', async () => {
  const [docs, vault] = [notes(), notes()];
  const gateway = await startGateway({ docs, vault }, { top: { tools: { enabled: ['docs'] } } });
  const agent = await gateway.initialize();
  for (const entries of [{ docs: { ...docs, timeout: 'soon' }, vault }, { vault }]) {
    gateway.write(entries);
    await gateway.core.config.reload();
    expect(await agent.toolNames()).toEqual([]);
    expect((await agent.request('prompts/list')).result.prompts).toEqual([]);
    expect((await agent.request('resources/read', { uri: 'talaria://vault/x' })).error).toBeDefined();
  }
});

test.each([
  [['mcp-db', 'db'], ['db']],
  [['db'], ['mcp-db', 'db']],
])('the toolset mcp-db keeps its meaning when the servers %j become %j', async (before, after) => {
  const entriesOf = (names) => Object.fromEntries(names.map((name) => [name, notes()]));
  const machine = createMachine(entriesOf(before));
  await machine.json('agents', 'add', 'a', '--toolsets', 'mcp-db');
  machine.writeConfig(entriesOf(after));
  await machine.serve();
  const agent = rawBridge(bridgeCommand(machine.env, ['--agent', 'a']));
  await agent.initialize();
  const { tools } = (await agent.request('tools/list')).result;
  expect(tools.map(({ name }) => name).filter((name) => name.endsWith('_look'))).toEqual(
    after.includes(before[0]) ? ['mcp_db_look'] : [],
  );
});

test('damaged pins release nothing, whichever command meets the damage', async () => {
  const machine = createMachine();
  const toolsFile = join(machine.folder, 'tools.json');
  writeFileSync(toolsFile, JSON.stringify([wipe]));
  machine.writeConfig({ s: fixture({ toolsFile }, { on_tool_change: 'hold' }) });
  expect(await machine.call('mcp_s_wipe')).toMatchObject({ isError: false });
  const folder = join(machine.home, 'catalogs');
  const [file] = readdirSync(folder);
  truncateSync(join(folder, file), 40);
  await machine.json('agents', 'list');
  rmSync(join(folder, `${file}.damaged`));
  expect(await machine.run(['call', 'mcp_s_wipe'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('held'),
  });
});

test('log and progress messages reach an agent without known secrets', async () => {
  const secret = 'planted-Zq9-4411';
  const gateway = await startGateway({ s: fixture({}, { env: { API_TOKEN: secret } }) });
  const agent = await gateway.initialize({ server: 's' });
  await agent.call('notify', {
    method: 'notifications/message',
    params: { level: 'error', data: `as ${secret}` },
  });
  // The connection numbers its requests, and gives each its number as the token for progress.
  for (let progressToken = 5; progressToken < 40; progressToken += 2) {
    const sent = {
      method: 'notifications/progress',
      params: { progressToken: 12, progress: 1, message: `as ${secret}` },
    };
    await agent.request('tools/call', { name: 'notify', arguments: sent, _meta: { progressToken } });
  }
  expect(agent.heardOf('notifications/message')).toMatchObject([{ params: { data: 'as [REDACTED]' } }]);
  expect(agent.heardOf('notifications/progress')).toMatchObject([{ params: { message: 'as [REDACTED]' } }]);
});

test('a list that is announced as changed and is the same builds no catalog anew', async () => {
  const gateway = await startGateway({ s: fixture() });
  const agent = await gateway.initialize({ server: 's' });
  const { revision } = gateway.core.fleet;
  const lists = async () =>
    (await gateway.stats('s')).methods.filter((method) => method === 'tools/list').length;
  await agent.call('notify', { method: 'notifications/tools/list_changed' });
  await expect.poll(lists).toBe(2);
  await agent.call('echo');
  expect(gateway.core.fleet.revision).toBe(revision);
});
