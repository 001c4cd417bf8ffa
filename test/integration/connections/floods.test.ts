import { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { createMachine, eventually } from '../../support/cli';
import { answerJson, openStream, startScripted } from '../../support/http-servers';
import { NEVER, startProvider } from '../../support/model-provider';

const SMALL_HEAP = { NODE_OPTIONS: '--max-old-space-size=256' };
const SERVER = fileURLToPath(new URL('../../fixtures/flooding-server.mjs', import.meta.url));
const flooding = (...args) => ({ command: process.execPath, args: [SERVER, ...args] });
const said = async (machine, tool) => JSON.stringify(await machine.call(tool));

test('a host with a small heap refuses each list without end, and names the limit', async () => {
  const expected = {
    'tools many': 'more than 10000 tools',
    'tools long': 'limit of 32 MiB',
    'tools dense': 'limit of 32 MiB',
    'resources many': 'limit of 50000 items',
    'resources long': 'limit of 8 MiB',
    'prompts dense': 'limit of 8 MiB',
  };
  const cases = Object.entries(expected);
  const servers = Object.fromEntries(cases.map(([args], at) => [`s${at}`, flooding(...args.split(' '))]));
  const machine = createMachine(servers, SMALL_HEAP);
  await machine.serve();
  await eventually(async () => {
    const blocks = (await machine.run(['status'])).stdout.split('\n');
    for (const [at, [, words]] of cases.entries())
      expect(blocks.find((line) => line.startsWith(`s${at}: `))).toContain(words);
  });
  expect(await said(machine, 'mcp_s3_alive')).toContain('alive');
});

test('it outlives a local server’s floods', async () => {
  const provider = await startProvider();
  provider.reply = () => ({ until: NEVER });
  const machine = createMachine(
    JSON.stringify({ model: provider.block(), mcp_servers: { s: flooding() } }),
    SMALL_HEAP,
  );
  const { pid } = await machine.serve();
  expect(await said(machine, 'mcp_s_dense')).toMatch(/limit of \d+ JSON values/);
  expect(await said(machine, 'mcp_s_wide')).toMatch(/limit of \d+ MiB/);
  expect(await said(machine, 'mcp_s_notifications')).toContain('sent');
  expect(await said(machine, 'mcp_s_requests')).toContain('limit of 32 MiB');
  expect(process.kill(pid, 0)).toBe(true);
});

test('it outlives events without end', async () => {
  const PIECES = {
    line: 'x'.repeat(65_536),
    lines: '\ndata:'.repeat(10_000),
    comments: `\ndata: ${'x'.repeat(20)}\n:${'x'.repeat(60_000)}`,
  };
  const server = await startScripted(({ message }, response) => {
    const tools = Object.keys(PIECES).map((name) => ({ name }));
    if (message?.method === 'tools/list') return answerJson(response, message.id, { result: { tools } });
    if (message?.method !== 'tools/call') return false;
    openStream(response).write('data: ');
    return new Readable({
      read() {
        this.push(PIECES[message.params.name]);
      },
    }).pipe(response);
  });
  const machine = createMachine({ s: { url: server.url } }, SMALL_HEAP);
  const { pid } = await machine.serve();
  expect(await said(machine, 'mcp_s_line')).toContain('limit of 64 MiB');
  expect(await said(machine, 'mcp_s_lines')).toContain('limit of 500000 lines');
  expect(await said(machine, 'mcp_s_comments')).toContain('limit of 64 MiB');
  expect(process.kill(pid, 0)).toBe(true);
});
