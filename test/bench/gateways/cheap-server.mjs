// A stdio server that does next to nothing, so that what is measured is the gateway in front of it.
// Usage: node cheap-server.mjs TOOLS [GATE]. It answers nothing while the file GATE exists.
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const [toolCount, gate] = process.argv.slice(2);

const tool = (name, description, parameter, type) => ({
  name,
  description,
  inputSchema: { type: 'object', properties: { [parameter]: { type } } },
});
const filler = (_, index) =>
  tool(
    `find_entry_${index}`,
    `Searches register ${index} for the entry with the given key. It answers the entry's title, its owner, the dates ` +
      'on which it was made and last changed, and the keys of all the entries that refer to it.',
    'key',
    'string',
  );
const tools = [
  tool('repeat', 'Answers the text that it is given.', 'text', 'string'),
  tool('fill', 'Answers a text of the given length.', 'length', 'integer'),
  ...Array.from({ length: toolCount - 2 }, filler),
];

function outcomeOf({ method, params }) {
  if (method === 'tools/call') {
    const text = params.arguments.text ?? '.'.repeat(params.arguments.length);
    return { result: { content: [{ type: 'text', text }] } };
  }
  if (method === 'tools/list') return { result: { tools } };
  if (method === 'ping') return { result: {} };
  if (method !== 'initialize') return { error: { code: -32601, message: `No ${method} here` } };
  const serverInfo = { name: 'cheap', version: '1' };
  return { result: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo } };
}

while (gate && existsSync(gate)) await sleep(100);
createInterface({ input: process.stdin }).on('line', (line) => {
  const request = JSON.parse(line);
  if ('id' in request)
    process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id: request.id, ...outcomeOf(request) })}\n`);
});
