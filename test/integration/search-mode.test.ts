import { expect, test } from 'vitest';
import { startGateway, textOf } from '../support/gateway';
import { fixture } from '../support/servers';

const weather = {
  name: 'forecast',
  description: 'Tells the weather',
  inputSchema: { type: 'object', required: ['city'] },
};

async function searchingAgent() {
  const servers = {
    mine: fixture({ tools: [weather] }, { tools: { exclude: 'crash' } }),
    other: fixture({ tools: [weather] }),
  };
  const gateway = await startGateway(servers);
  return gateway.initialize({ rights: { mode: 'search', toolsets: ['mine'] } });
}

test('an agent sees the built-in tools, and finds only its own, with their full schemas', async () => {
  const agent = await searchingAgent();
  const find = async (args) =>
    (await agent.call('mcp_talaria_search_tools', args)).result.structuredContent.tools;
  expect(await agent.toolNames()).toEqual([
    'mcp_talaria_search_tools',
    'mcp_talaria_call_tool',
    'mcp_talaria_call_read_tool',
  ]);
  expect(await find({ query: 'weather in Lyon' })).toMatchObject([{ ...weather, name: 'mcp_mine_forecast' }]);
  expect(await find({ query: 'crash' })).toEqual([]);
  expect([
    (await find({ query: 'answers' })).length,
    (await find({ query: 'answers', limit: 2 })).length,
  ]).toEqual([5, 2]);
});

test('a found tool is called through the same guards', async () => {
  const agent = await searchingAgent();
  const call = (name, args) => agent.call('mcp_talaria_call_tool', { name, arguments: args });
  expect(textOf(await call('mcp_mine_echo', { text: 'hello' }))).toBe('hello');
  for (const name of [
    'mcp_other_echo',
    'mcp_mine_crash',
    'mcp_talaria_call_tool',
    'mcp_talaria_call_read_tool',
  ]) {
    expect((await call(name, {})).result).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining(name) }],
    });
  }
  expect(textOf(await call('mcp_mine_echo', '{}'))).toContain('must be a JSON object');
});
