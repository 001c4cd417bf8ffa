import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createMachine } from '../support/cli';
import { processesUsing } from '../support/process-table';
import { everythingServer, fixture } from '../support/servers';

describe('with no host running', () => {
  test('check fills in defaults, hides literal secrets, and exits 1 on an error', async () => {
    const machine = createMachine({
      a: { command: 'a', env: { API_KEY: 'literal-secret' } },
      b: { command: 'b', timeout: 'soon' },
    });
    const { stdout, code } = await machine.run(['check', '--json']);
    const { servers, problems } = JSON.parse(stdout);
    expect(code).toBe(1);
    expect(Object.keys(servers)).toEqual(['a']);
    expect(servers.a).toMatchObject({ transport: 'stdio', timeout: 120, env: { API_KEY: '[REDACTED]' } });
    expect(problems).toMatchObject([{ severity: 'error', server: 'b', key: 'timeout', line: 8 }]);
  });

  test('check prints its object for a file that does not parse', async () => {
    expect(await createMachine('mcp_servers: [').json('check')).toMatchObject({
      servers: {},
      problems: [{ severity: 'error' }],
    });
  });

  test('call starts only the server it needs, keeps long integers, and leaves nothing running', async () => {
    const machine = createMachine();
    const startLog = join(machine.folder, 'other-started');
    machine.writeConfig({ 'my-api': fixture({ grandchild: true }), other: fixture({ startLog }) });
    const { stdout, code } = await machine.run(
      ['call', 'mcp_my_api_raw_echo', '-', '--json'],
      '{\n"id":1187654321098765432}\n',
    );
    expect(code).toBe(0);
    expect(stdout).toContain('"id":1187654321098765432');
    expect(existsSync(startLog)).toBe(false);
    expect(processesUsing(machine.folder)).toEqual([]);
  });

  test('tools lists what it can in each format, and names the server that is missing', async () => {
    const machine = createMachine({
      real: everythingServer({ tools: { include: 'echo', resources: false, prompts: false } }),
      gone: { command: 'no-such-command' },
    });
    const { stdout, stderr, code } = await machine.run(['tools', '--json']);
    expect(JSON.parse(stdout)).toMatchObject([{ name: 'mcp_real_echo', inputSchema: { type: 'object' } }]);
    expect([code, stderr]).toEqual([0, expect.stringMatching(/gone is not listed.*no-such-command/)]);
    expect(await machine.json('tools', '--format', 'openai')).toMatchObject([
      { function: { name: 'mcp_real_echo' } },
    ]);
    expect((await machine.run(['tools', '--server', 'gone'])).code).toBe(1);
  });

  test('test shows each step, and the step and cause of a failure', async () => {
    const machine = createMachine({
      good: fixture(),
      mute: fixture({ silent: true }, { connect_timeout: 5 }),
    });
    const good = await machine.json('test', 'good');
    expect(good.steps.map(({ step }) => step)).toEqual(['malware-check', 'launch', 'handshake', 'discovery']);
    expect(good.tools).toContainEqual({ name: 'echo', description: expect.any(String) });
    const { stdout, code } = await machine.run(['test', 'mute', '--json']);
    expect(code).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({
      ok: false,
      cause: 'timeout',
      error: expect.stringContaining('handshake'),
    });
  });

  test.each([['status'], ['reload'], ['restart', 'a'], ['reset', 'a']])(
    '%s says how to start one',
    async (...args) => {
      expect(await createMachine().run([...args, '--json'])).toEqual({
        code: 1,
        stdout: '',
        stderr: expect.stringContaining('talaria serve'),
      });
    },
  );

  test.each([
    ['nonsense'],
    ['test'],
    ['serve', '--port', 'x'],
    ['tools', '--format', 'x'],
    ['call', 'mcp_a_b', '[]'],
  ])('wrong usage of %s exits 2', async (...args) => {
    expect(await createMachine().run(args)).toMatchObject({ code: 2, stdout: '' });
  });

  test("a server's terminal escapes are not passed to the terminal", async () => {
    const { stdout } = await createMachine({ a: fixture() }).run([
      'call',
      'mcp_a_echo',
      JSON.stringify({ text: '\u001b[2Jred \u0008\rover' }),
    ]);
    expect(stdout).toBe('red \ufffd\ufffdover\n');
  });
});

describe('serve', () => {
  test('prints its events, and status has the documented fields', async () => {
    const machine = createMachine({
      a: fixture(),
      off: fixture({}, { enabled: false }),
      gone: { command: 'no-such-command' },
    });
    const host = await machine.serve();
    expect(host.events[0]).toMatchObject({
      event: 'listening',
      url: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/),
      pid: host.pid,
    });
    expect(host.events.at(-1)).toEqual({ event: 'settled', connected: 1, failed: 1 });
    const { pid } = (await machine.call('mcp_a_pid')).structuredContent;
    expect((await machine.json('status')).servers).toMatchObject([
      {
        name: 'a',
        state: 'connected',
        pid,
        error: null,
        breaker: { state: 'closed', failures: 0 },
        sampling: { used: 0, max_rpm: 10 },
      },
      { name: 'off', state: 'disabled', tools: 0, pid: null },
      {
        name: 'gone',
        state: 'failed',
        cause: 'command-not-found',
        error: expect.stringContaining('no-such-command'),
      },
    ]);
    expect(await host.stop()).toBe(0);
  });

  test('tells of a server that failed while the host was still starting', async () => {
    const host = await createMachine({ lost: fixture({}, { cwd: 'no-such-folder' }) }).serve();
    expect(host.events.filter(({ state }) => state === 'failed')).toMatchObject([
      { event: 'state', server: 'lost', cause: 'folder-not-found' },
    ]);
  });

  test('of several started at once over a killed host, one runs and the others name it', async () => {
    const machine = createMachine();
    await (await machine.serve()).stop('SIGKILL');
    const startLog = join(machine.folder, 'starts');
    machine.writeConfig({ a: fixture({ startLog }) });
    const hosts = await Promise.all([1, 2, 3, 4].map(() => machine.serve({ until: 'listening' })));
    expect(new Set(hosts.map(({ events }) => events[0].pid)).size).toBe(1);
    await machine.call('mcp_a_pid');
    expect(readFileSync(startLog, 'utf8').trim().split('\n')).toHaveLength(1);
  });

  test('a home whose path is too long for a socket still has one host', async () => {
    const machine = createMachine({ a: fixture() });
    machine.env.TALARIA_HOME = join(machine.folder, '很长的目录'.repeat(12));
    const host = await machine.serve();
    expect((await machine.json('status')).pid).toBe(host.pid);
  });

  test('another --config acts on that file and never on the running host', async () => {
    const machine = createMachine({ a: fixture() });
    await machine.serve();
    const other = join(machine.folder, 'other.yaml');
    writeFileSync(other, JSON.stringify({ mcp_servers: { a: fixture() } }));
    const running = await machine.status('a');
    expect((await machine.json('call', 'mcp_a_pid', '--config', other)).structuredContent.pid).not.toBe(
      running.pid,
    );
    expect(await machine.run(['restart', 'a', '--config', other])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('other.yaml'),
    });
    expect((await machine.json('status', '--config', machine.configPath)).servers[0].pid).toBe(running.pid);
  });

  test('a port that is taken is reported with its fix', async () => {
    const squatter = createServer().listen(0, '127.0.0.1');
    await once(squatter, 'listening');
    onTestFinished(() => squatter.close());
    const { code, stderr } = await createMachine().run(['serve', '--port', String(squatter.address().port)]);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/is in use.*--port/)]);
  });
});

test('call shows progress on a terminal, and nowhere else', async () => {
  const machine = createMachine({ one: fixture() });
  const args = ['call', 'mcp_one_progress', '{"steps": 2, "everyMs": 200}'];
  const piped = await machine.run(args);
  expect(piped).toMatchObject({ code: 0, stderr: '' });

  machine.env.NODE_OPTIONS = '--import=data:text/javascript,process.stderr.isTTY=true';
  const { stdout, stderr } = await machine.run(args);
  expect(stdout).toBe(piped.stdout);
  expect(stderr).toMatch(/^\[1\/2\]/);
});
