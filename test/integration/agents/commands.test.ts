import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bridgeCommand, rawBridge } from '../../support/bridge';
import { createMachine, eventually } from '../../support/cli';
import { fixture } from '../../support/servers';

async function statusWith(url: string, token: string) {
  const params = {
    protocolVersion: '2025-11-25',
    capabilities: {},
    clientInfo: { name: 'test', version: '1' },
  };
  const response = await fetch(url, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${token}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params }),
  });
  await response.text();
  return response.status;
}

test('a token works at once, is stored only as a hash, and ends with a new token or removal', async () => {
  const machine = createMachine();
  const { url } = await machine.serve();
  const first = await machine.json('agents', 'add', 'cursor');
  expect(first).toEqual({ name: 'cursor', url, token: expect.any(String) });
  expect(await statusWith(url, first.token)).toBe(200);
  expect(readFileSync(join(machine.home, 'agents.json'), 'utf8')).not.toContain(first.token);

  const second = await machine.json('agents', 'token', 'cursor');
  expect([await statusWith(url, first.token), await statusWith(url, second.token)]).toEqual([401, 200]);
  await machine.json('agents', 'remove', 'cursor', '--config', 'another.yaml');
  expect(await statusWith(url, second.token)).toBe(401);
});

test('agents added at once with no host all land', async () => {
  const machine = createMachine();
  const names = ['a', 'b', 'c', '__proto__', '文件'];
  await Promise.all(names.map((name) => machine.json('agents', 'add', name)));
  expect((await machine.json('agents', 'list')).map(({ name }) => name).sort()).toEqual(names.sort());
});

test('rights can be changed, and a toolset that names no server is warned of', async () => {
  const machine = createMachine({ notes: fixture() });
  const added = await machine.run([
    'agents',
    'add',
    'zed',
    '--toolsets',
    'mcp-notes, ntoes',
    '--mode',
    'search',
  ]);
  expect([added.code, added.stderr.match(/“\w+” names no server/g)]).toEqual([
    0,
    ['“ntoes” names no server'],
  ]);
  await machine.json('agents', 'set', 'zed', '--all-toolsets', '--max-name-length', '48');
  expect(await machine.json('agents', 'list')).toEqual([
    {
      name: 'zed',
      toolsets: null,
      mode: 'search',
      max_name_length: 48,
      allow: null,
      deny: [],
      projects: [],
      read_only: false,
      last_call: null,
    },
  ]);
});

test('the last call survives a restart, and does not pass to a later agent of the same name', async () => {
  const machine = createMachine({ notes: fixture() });
  const host = await machine.serve();
  await machine.json('agents', 'add', 'zed');
  const bridge = rawBridge(bridgeCommand(machine.env, ['--agent', 'zed']));
  await bridge.initialize();
  const before = Date.now();
  await bridge.call('mcp_notes_echo');
  await host.stop();
  expect(Date.parse((await machine.json('agents', 'list'))[0].last_call)).toBeGreaterThanOrEqual(before);

  await machine.json('agents', 'remove', 'zed');
  await machine.json('agents', 'add', 'zed');
  expect((await machine.json('agents', 'list'))[0].last_call).toBeNull();
});

test.each([
  [['add', 'zed'], 1, /already an agent named “zed”/],
  [['add', ' padded'], 1, /1 to 64 visible characters/],
  [['remove', 'nobody'], 1, /no agent named “nobody”/],
  [['add', 'new', '--mode', 'some'], 2, /Allowed choices are all, search/],
  [['add', 'new', '--toolsets', ''], 2, /names of servers/],
])('agents %j exits with %i and changes nothing', async (args, code, reason) => {
  const machine = createMachine();
  await machine.json('agents', 'add', 'zed');
  const stored = () => readFileSync(join(machine.home, 'agents.json'), 'utf8');
  const before = stored();
  expect(await machine.run(['agents', ...args])).toEqual({
    code,
    stdout: '',
    stderr: expect.stringMatching(reason),
  });
  expect(stored()).toBe(before);
});

test('the host and commands tell of a damaged agents.json, and a mended one gives access back', async () => {
  const { home, run, json, serve } = createMachine();
  const { token } = await json('agents', 'add', 'cursor');
  const host = await serve();
  const path = join(home, 'agents.json');
  const sound = readFileSync(path, 'utf8');
  const notice = /agents\.json was damaged.*lost its access.*agents\.json\.damaged/;

  writeFileSync(path, `${sound},`);
  await eventually(() => expect(host.stderr).toMatch(notice));
  expect((await run(['status'])).stderr).toMatch(notice);
  expect(await statusWith(host.url, token)).toBe(401);

  writeFileSync(`${path}.damaged`, sound);
  renameSync(`${path}.damaged`, path);
  expect(await run(['agents', 'list'])).toMatchObject({
    stdout: expect.stringContaining('cursor'),
    stderr: '',
  });
  expect(await statusWith(host.url, token)).toBe(200);
});
