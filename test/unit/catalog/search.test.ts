import { expect, test } from 'vitest';
import { ToolSearch } from '#core/catalog/search/search';

const tool = (server, name, description, properties = {}) => ({
  name: `mcp_${server}_${name}`,
  server,
  definition: { name, description, inputSchema: { type: 'object', properties } },
});

const search = new ToolSearch([
  tool('files', 'createDirectory', 'Creates a directory'),
  tool('files', 'delete', 'Deletes a file. To delete many, delete each.'),
  tool('tracker', 'delete_issue', 'Deletes an issue'),
  tool('tracker', 'list_issues', 'Lists issues', { assignee: { description: 'Only those of this person' } }),
  tool('web', 'tabs', 'Manages tabs', { action: { enum: ['pin', 'mute'] } }),
  tool('web', 'visit', 'Opens a URL'),
  tool('weather', 'forecast', '查询城市未来几天的天气预报'),
]);
const first = (query) => search.find(query, 1)[0]?.name;

test.each([
  ['another form of a word', 'deleting issues', 'mcp_tracker_delete_issue'],
  ['a synonym', 'make a folder', 'mcp_files_createDirectory'],
  ['a shell command', 'mkdir out/logs', 'mcp_files_createDirectory'],
  ['a parameter', 'assignee', 'mcp_tracker_list_issues'],
  ['one of its choices', 'mute', 'mcp_web_tabs'],
  ['the kind of an address', 'https://a.example/issues', 'mcp_web_visit'],
  ['the kind of a file’s name', 'notes.txt', 'mcp_files_delete'],
  ['Chinese without spaces', '北京明天天气怎么样', 'mcp_weather_forecast'],
  ['its exact name', 'mcp_files_delete', 'mcp_files_delete'],
])('a tool is found by %s', (_, query, name) => {
  expect(first(query)).toBe(name);
});

test.each(['', 'the of', '__proto__ constructor', '*('])('%j finds nothing', (query) => {
  expect(search.find(query, 5)).toEqual([]);
});

test('what a server says of itself leads to its tools', () => {
  const tools = [tool('one', 'query', 'Runs a query'), tool('two', 'query', 'Runs a query')];
  const about = (server) => [server === 'two' ? 'Holds the invoices.' : undefined];
  expect(new ToolSearch(tools, about).find('query the invoices', 1)[0].server).toBe('two');
});

test('a question prefers a tool that reads', () => {
  const notes = new ToolSearch([tool('s', 'drop_note', 'A note'), tool('s', 'get_note', 'A note')]);
  expect(notes.find('note', 1)[0].name).toBe('mcp_s_drop_note');
  expect(notes.find('which note', 1)[0].name).toBe('mcp_s_get_note');
});
