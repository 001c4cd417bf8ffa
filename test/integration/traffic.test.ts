import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { TRAFFIC_LIMITS } from '#shared/traffic';
import { createMachine, eventually } from '../support/cli';
import { runHost } from '../support/host';
import { fixture } from '../support/servers';

const SECRET = 'correct/horse&battery-stäple';
const LONG = '1187654321098765432';

/** A host whose server `one` is connected and being recorded. */
async function recording(entry = fixture()) {
  const host = await runHost({ one: entry });
  const { client } = host;
  await host.reaches('one', 'connected');
  await client.call('traffic.keep', { name: 'one', on: true });
  async function readAll() {
    const all = { entries: [], dropped: 0, batches: 0 };
    for (let after = 0; ; all.batches++) {
      const { entries, dropped, reached } = await client.call('traffic.read', { name: 'one', after });
      if (entries.length === 0) return all;
      all.entries.push(...entries);
      all.dropped += dropped;
      after = reached;
    }
  }
  return { ...host, readAll, entries: async () => (await readAll()).entries };
}

describe('the recorder', () => {
  test('records only while someone watches, and then forgets', async () => {
    const { client, call, reaches } = await runHost({ one: fixture() });
    await reaches('one', 'connected');
    const texts = async () =>
      (await client.call('traffic.read', { name: 'one', after: 0 })).entries.map(({ text }) => text);
    await call('mcp_one_echo', { text: 'before' });
    const watching = new AbortController();
    await new Promise((onProgress) => {
      client.call('traffic.watch', { name: 'one' }, { signal: watching.signal, onProgress }).catch(() => {});
    });
    await call('mcp_one_echo', { text: 'during' });
    expect(await texts()).toEqual([expect.stringContaining('during'), expect.stringContaining('during')]);
    watching.abort();
    await call('mcp_one_echo', { text: 'after' });
    expect(await texts()).toEqual([]);
    await expect(client.call('traffic.watch', { name: 'other' })).rejects.toMatchObject({
      code: 'not-found',
    });
  });

  test('pairs answers with requests both ways, and says why a request got none', async () => {
    const { call, entries } = await recording();
    await call('mcp_one_ask', { method: 'ping' });
    await call('mcp_one_progress', { steps: 1 });
    await call('mcp_one_fail');
    await call('mcp_one_flood', { stream: 'stdout', lines: 1 });
    await call('mcp_one_crash');
    const all = await entries();
    expect(all.slice(0, 14)).toMatchObject([
      { kind: 'request', direction: 'to-server', method: 'tools/call', subject: 'ask', agent: 'cli' },
      { kind: 'request', direction: 'from-server', method: 'ping' },
      { kind: 'result', direction: 'to-server', about: 2 },
      { kind: 'result', direction: 'from-server', about: 1, agent: 'cli', ms: expect.any(Number) },
      { subject: 'progress' },
      { kind: 'notification', method: 'notifications/progress', agent: 'cli' },
      { about: 5, isFailure: false },
      { subject: 'fail' },
      { kind: 'result', about: 8, isFailure: true },
      { subject: 'flood' },
      { kind: 'junk', text: 'flood line 0', bytes: 12 },
      { about: 10 },
      { subject: 'crash' },
      { kind: 'receipt', about: 13, failure: expect.stringContaining('exit') },
    ]);
  });

  test('gives the HTTP status of an answer, a notification and a refusal', async () => {
    const results = {
      initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'web' } },
      'tools/list': { tools: [{ name: 'down', inputSchema: { type: 'object' } }] },
    };
    const server = createServer(async (request, response) => {
      if (request.method !== 'POST') return response.writeHead(405).end();
      const { id, method } = await json(request);
      if (id === undefined) return response.writeHead(202).end();
      if (method === 'tools/call') return response.writeHead(500).end('broken');
      const answer = results[method]
        ? { result: results[method] }
        : { error: { code: -32601, message: 'No' } };
      response.setHeader('content-type', 'application/json');
      response.end(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close().closeAllConnections());
    const { client, call, entries } = await recording({
      url: `http://127.0.0.1:${server.address().port}/mcp`,
    });
    await client.call('servers.restart', { name: 'one' });
    await call('mcp_one_down');
    const statuses = (await entries()).map(({ kind, method, status }) => `${kind} ${method} ${status}`);
    expect(statuses).toEqual(
      expect.arrayContaining([
        'result initialize 200',
        'receipt notifications/initialized 202',
        'receipt tools/call 500',
      ]),
    );
  });

  test('hides a secret however it is escaped, and after the host has forgotten it, and stores nothing', async () => {
    const { client, machine, entries } = await recording(fixture({}, { env: { API_TOKEN: SECRET } }));
    const escaped = String.raw`correct\/horse\u0026battery-st\u00e4ple`;
    const argumentsJson = `{"plain":"${SECRET}","escaped":"${escaped}","id":${LONG},"key":"a plain marker"}`;
    await client.call('tools.call', { name: 'mcp_one_raw_echo', argumentsJson });
    machine.writeConfig({ one: fixture() });
    await client.call('config.reload', {});
    const [request, answer] = await entries();
    const expected = `{"plain":"[REDACTED]","escaped":"[REDACTED]","id":${LONG},"key":"a plain marker"}`;
    expect(request.text).toContain(expected);
    expect(answer.text).toContain(`"structuredContent":${expected}`);
    const files = readdirSync(machine.home, { recursive: true, withFileTypes: true }).filter((f) =>
      f.isFile(),
    );
    for (const { parentPath, name } of files)
      expect(readFileSync(join(parentPath, name), 'latin1')).not.toContain('a plain marker');
  });

  test('keeps the start of a huge message, and the newest of a flood, and counts the rest', async () => {
    const { client, call, readAll } = await recording();
    await call('mcp_one_blob', { bytes: 30e6 });
    const [, huge] = (await readAll()).entries;
    expect(huge).toMatchObject({ isCut: true, about: 1 });
    expect(huge.bytes).toBeGreaterThan(30e6);
    expect(huge.text.length).toBeLessThan(TRAFFIC_LIMITS.messageLength + 100);
    expect(JSON.parse(huge.text).result.content[0].text).toMatch(/^x+…$/);

    await client.call('traffic.clear', { name: 'one' });
    await call('mcp_one_flood', { stream: 'notifications', lines: 20_000 });
    const { entries, dropped, batches } = await readAll();
    expect([entries.length, dropped]).toEqual([TRAFFIC_LIMITS.entries, 20_002 - TRAFFIC_LIMITS.entries]);
    expect(batches).toBeGreaterThan(10);
    expect(entries.at(-1)).toMatchObject({ kind: 'result', method: 'tools/call', agent: 'cli' });
  });
});

describe('talaria traffic', () => {
  async function follow(machine, ...args: string[]) {
    const { child } = machine.start(['traffic', ...args]);
    const lines = [];
    createInterface({ input: child.stdout }).on('line', (line) => lines.push(line));
    expect(String(await once(child.stderr, 'data'))).toContain('Recording');
    return lines;
  }

  test('prints each message as a line, with its agent and project, and long integers exact', async () => {
    const machine = createMachine({ one: fixture({}, { scope: 'project' }) });
    const [shop, blog] = ['shop', 'blog'].map((name) => join(realpathSync(machine.folder), name));
    for (const folder of [shop, blog]) mkdirSync(join(folder, '.git'), { recursive: true });
    await machine.serve();
    const all = await follow(machine, 'one', '--json');
    const ofBlog = await follow(machine, 'one', '--project', blog);
    await machine.run(['call', 'mcp_one_raw_echo', `{"id":\n${LONG}}`], '', shop);
    await machine.run(['call', 'mcp_one_echo', '{"text":"in the blog \u009b2J"}'], '', blog);
    await eventually(() => {
      for (const lines of [all, ofBlog])
        expect(lines.filter((line) => /in the blog/.test(line))).toHaveLength(2);
    });

    const exact = all.filter((line) => line.includes(LONG)).map((line) => JSON.parse(line));
    const common = { agent: 'cli', project: shop, time: expect.stringMatching(/^\d{4}-.*Z$/) };
    expect(exact).toMatchObject([
      { ...common, direction: 'to-server', message: { method: 'tools/call', params: { name: 'raw_echo' } } },
      { ...common, direction: 'from-server', message: { id: exact[0].message.id, result: {} } },
    ]);
    expect(ofBlog.join('\n')).toMatch(/→ {2}initialize {2}in .*blog/);
    expect(ofBlog.join('\n')).not.toContain(shop);
    expect([...all, ...ofBlog].join()).not.toContain('\u009b');
  });

  test('needs a host and a known server, and shows the handshake with --restart', async () => {
    const machine = createMachine({ one: fixture() });
    expect(await machine.run(['traffic', 'one'])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/not running/),
    });
    await machine.serve();
    const unknown = await machine.run(['traffic', 'other', '--json']);
    expect(unknown).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('other') });
    const lines = await follow(machine, 'one', '--json', '--restart');
    await eventually(() =>
      expect(lines.map((line) => JSON.parse(line).message.method)).toEqual(
        expect.arrayContaining(['initialize', 'notifications/initialized', 'tools/list']),
      ),
    );
  });
});
