import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  allowDetachedHost,
  bridgeCommand,
  rawBridge,
  runningHost,
  signalHost,
  stdioAgent,
} from '../../support/bridge';
import { CLI, createMachine, eventually } from '../../support/cli';
import { descendantsOf } from '../../support/process-table';
import { fixture } from '../../support/servers';

function machineWithoutHost(servers: object = { notes: fixture({ resources: true }) }, variables = {}) {
  const machine = createMachine(servers, variables);
  allowDetachedHost(machine.home);
  return machine;
}

async function openBridge(machine, args: string[] = [], variables = {}) {
  const bridge = rawBridge(bridgeCommand(machine.env, args, variables), machine.folder);
  await bridge.initialize({ elicitation: { form: {} } });
  return bridge;
}

const stats = async (bridge) => (await bridge.call('mcp_notes_stats')).structuredContent;

/** The built code that runs when the command goes on to the chunks whose names match `lazy`. */
function codeLoadedWith(lazy: string) {
  const loaded = new Map<string, string>();
  const required = new RegExp(
    String.raw`^(?:const \S+ = )?require\("\./(.+?)"\)|require\("\./((?:${lazy})-.+?)"\)`,
    'gm',
  );
  function load(file: string) {
    if (loaded.has(file)) return;
    loaded.set(file, readFileSync(join(dirname(CLI), file), 'utf8'));
    for (const [, atOnce, later] of loaded.get(file).matchAll(required)) load(atOnce ?? later);
  }
  load('cli.js');
  return [...loaded.values()].join('');
}

test('the bridge loads none of the libraries that the host does', () => {
  const marks = ['ZodError', 'i18next', 'CommanderError', 'YAMLParseError'];
  const [bridge, host] = [codeLoadedWith('run'), codeLoadedWith('program|serve')];
  expect(bridge).toContain('talaria-bridge-replay');
  expect(marks.filter((mark) => host.includes(mark))).toEqual(marks);
  expect(marks.filter((mark) => bridge.includes(mark))).toEqual([]);
});

describe('with no host', () => {
  test('bridges that start together share one, which is not their child and outlives them', async () => {
    const machine = machineWithoutHost();
    const startLog = join(machine.folder, 'starts');
    machine.writeConfig({ notes: fixture({ startLog }) });
    const bridges = await Promise.all([1, 2, 3, 4].map(() => openBridge(machine)));
    await Promise.all(bridges.map((bridge) => bridge.call('mcp_notes_pid')));
    expect(readFileSync(startLog, 'utf8').trim().split('\n')).toHaveLength(1);
    expect(bridges.flatMap(({ child }) => descendantsOf(child.pid))).toEqual([]);

    for (const { child } of bridges) child.stdin.end();
    expect(await Promise.all(bridges.map(({ exited }) => exited))).toEqual([0, 0, 0, 0]);
    expect((await machine.status('notes')).state).toBe('connected');
  });

  test('the host gets the environment that the user ran Talaria in, and nothing of the agent’s', async () => {
    const env = { FROM_AGENT: '${AGENT_KEY}', FROM_SHELL: '${SHELL_KEY}', PROXY: '${HTTP_PROXY}' };
    const user = {
      LANG: 'zh_CN.UTF-8',
      SHELL_KEY: 'shell-secret',
      HTTP_PROXY: 'http://me:hunter2@127.0.0.1:9',
    };
    const machine = machineWithoutHost({ notes: fixture({}, { env }) }, user);
    await (await machine.serve()).stop();
    expect(readFileSync(join(machine.home, 'desktop-session.json'), 'utf8')).not.toMatch(
      /shell-secret|hunter2/,
    );

    const bridge = await openBridge(machine, [], { AGENT_KEY: 'agent-secret', LANG: 'C' });
    expect((await bridge.call('mcp_notes_env')).structuredContent).toMatchObject({ ...env, LANG: user.LANG });
  });

  test('--config holds, relative to the bridge’s folder', async () => {
    const machine = machineWithoutHost();
    writeFileSync(join(machine.folder, 'other.yaml'), JSON.stringify({ mcp_servers: { other: fixture() } }));
    const bridge = await openBridge(machine, ['--config', 'other.yaml']);
    expect((await bridge.call('mcp_other_echo', { text: 'hi' })).content[0].text).toBe('hi');
  });

  test('a host that cannot start is reported with its own reason', async () => {
    const machine = machineWithoutHost();
    writeFileSync(join(machine.home, 'agents.json'), '{"version": 99}');
    const { code, stderr } = await machine.run(['stdio']);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/could not be started.*newer Talaria/)]);
  });
});

describe('when the host is killed', () => {
  test('calls in flight fail once and are not sent again, and the session carries on as it was', async () => {
    const machine = machineWithoutHost();
    const bridge = await openBridge(machine);
    const [kept, dropped] = (await bridge.request('resources/list')).result.resources.map(({ uri }) => uri);
    for (const uri of [kept, dropped]) await bridge.request('resources/subscribe', { uri });
    await bridge.request('resources/unsubscribe', { uri: dropped });
    await bridge.request('logging/setLevel', { level: 'error' });
    const params = { message: 'Name?', requestedSchema: { type: 'object', properties: {} } };
    const inFlight = bridge.call('mcp_notes_ask', { method: 'elicitation/create', params });
    const question = await bridge.heard(({ method }) => method === 'elicitation/create');

    await signalHost(machine.home, 'SIGKILL');
    expect(await inFlight).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('not sent again') }],
    });
    await bridge.heard(
      ({ method, params }) => method === 'notifications/cancelled' && params.requestId === question.id,
    );
    bridge.messages.length = 0;

    await eventually(async () =>
      expect(await stats(bridge)).toMatchObject({ calls: [], subscriptions: [kept] }),
    );
    await bridge.heard(({ method }) => method === 'notifications/tools/list_changed');
    for (const level of ['info', 'error'])
      await bridge.call('mcp_notes_notify', {
        method: 'notifications/message',
        params: { level, data: level },
      });
    expect((await bridge.heard(({ method }) => method === 'notifications/message')).params.level).toBe(
      'error',
    );
    expect(bridge.messages.filter(({ id }) => typeof id === 'string')).toEqual([]);
  });

  test.each(['v1', 'v2', 'stateless'])('a client of SDK %s hears of the next host’s tools', async (sdk) => {
    const machine = machineWithoutHost();
    let names = [];
    const onChanged = (_, tools) => (names = tools?.map(({ name }) => name));
    const client = await stdioAgent(sdk, bridgeCommand(machine.env), {
      listChanged: { tools: { onChanged } },
    });
    const inFlight = client.callTool({ name: 'mcp_notes_hang', arguments: {} });
    await client.listTools();

    await signalHost(machine.home, 'SIGKILL');
    expect((await inFlight).isError).toBe(true);
    machine.writeConfig({ mail: fixture() });
    await machine.serve();
    await eventually(() => expect(names).toContain('mcp_mail_echo'));
    const tools = [{ name: 'later', inputSchema: { type: 'object' } }];
    await client.callTool({ name: 'mcp_mail_set_tools', arguments: { tools } });
    await eventually(() => expect(names).toContain('mcp_mail_later'));
  });

  test('the next one runs the same config file', async () => {
    const machine = machineWithoutHost();
    writeFileSync(join(machine.folder, 'other.yaml'), JSON.stringify({ mcp_servers: { other: fixture() } }));
    const host = await machine.serve({ args: ['--config', 'other.yaml'] });
    const bridge = await openBridge(machine);
    await host.stop('SIGKILL');
    await eventually(async () =>
      expect((await bridge.call('mcp_other_echo', { text: 'hi' })).content[0].text).toBe('hi'),
    );
  });
});

test('after Quit a running bridge says so and waits, and a new bridge brings Talaria back for both', async () => {
  const machine = machineWithoutHost();
  const running = await openBridge(machine);
  await signalHost(machine.home, 'SIGTERM');

  expect((await running.call('mcp_notes_echo')).content[0].text).toContain('Talaria was quit');
  expect((await running.request('tools/list')).error.message).toContain('Talaria was quit');
  expect((await running.request('ping')).result).toEqual({});
  expect(await runningHost(machine.home)).toBeUndefined();

  await openBridge(machine);
  expect((await running.call('mcp_notes_echo', { text: 'back' })).content[0].text).toBe('back');
});
