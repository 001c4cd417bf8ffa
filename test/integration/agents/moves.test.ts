import { mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { rightsSchema } from '#shared/agents';
import { appRow, serversIn, setRights, stateOf, toolNames, useEntry } from '../../support/app-entries';
import { machineWithApps } from '../../support/app-files';
import { fixture } from '../../support/servers';

const SESSION = { scope: 'session', inherit_env: true };
const ADDED = { ...SESSION, timeout: 86_400, supports_parallel_tool_calls: true };
const configOf = ({ configPath }) => parse(readFileSync(configPath, 'utf8')).mcp_servers;

function machineWith(id: string, servers: object | string, own = {}) {
  const machine = machineWithApps([], own);
  const key = id === 'vscode' ? 'servers' : 'mcpServers';
  machine.file(id).write(typeof servers === 'string' ? servers : JSON.stringify({ [key]: servers }));
  return machine;
}

test('a moved server runs in each agent’s folder and environment, relative path and all', async () => {
  const { command, args } = fixture();
  const machine = machineWith('claude-code', { here: { command, args: ['./server.mjs'] } });
  await machine.serve();
  await machine.json('connect', 'claude-code', '--move');
  for (const project of ['shop', 'blog']) {
    const cwd = join(realpathSync(machine.folder), project);
    mkdirSync(cwd);
    writeFileSync(join(cwd, 'server.mjs'), `import ${JSON.stringify(args[0])};`);
    const app = await useEntry(machine.file('claude-code').entries().here, machine, {
      cwd,
      env: { TEAM: project },
    });
    const report = async (name) => (await app.callTool({ name, arguments: {} })).structuredContent;
    expect([(await report('pid')).cwd, (await report('env')).TEAM]).toEqual([cwd, project]);
  }
});

describe('what an app works out stays on its entry', () => {
  test.each([
    [
      'codex',
      '[mcp_servers.a]\ncommand = "a"\ncwd = "/srv"\nenv_vars = ["TEAM"]\nenv = { MODE = "x", RAW = "${HOME}" }\ndisabled_tools = ["rm"]\n',
      { env_vars: ['TEAM'], env: { RAW: '${HOME}' }, disabled_tools: ['rm'], startup_timeout_sec: 60 },
      { cwd: '/srv', env: { MODE: 'x' } },
    ],
    [
      'gemini',
      {
        a: {
          command: 'a',
          args: ['--key=$UNSET_KEY'],
          env: { TOKEN: '$GH_TOKEN' },
          cwd: './sub',
          timeout: 5000,
        },
      },
      { cwd: './sub', env: { TOKEN: '$GH_TOKEN', UNSET_KEY: '${UNSET_KEY}' }, timeout: 5000 },
      { args: ['--key=${UNSET_KEY}'] },
    ],
    [
      'claude-code',
      { a: { command: 'a', env: { LEVEL: '${LEVEL:-info}' }, cwd: '/ignored' } },
      { cwd: '/ignored', env: { LEVEL: '${LEVEL:-info}' } },
      {},
    ],
    [
      'vscode',
      {
        a: { command: 'a', args: ['${workspaceFolder}'], env: { KEY: '${input:key}' }, envFile: '/srv/.env' },
      },
      { envFile: '/srv/.env', env: { KEY: '${input:key}' } },
      { args: ['${workspaceFolder}'] },
    ],
  ])('in %s', async (id, servers, kept, moved) => {
    const machine = machineWith(id, servers);
    const before = machine.file(id).read();
    await machine.json('connect', id, '--move');
    const { a } = machine.file(id).entries();
    expect([a, a.args.at(-1)]).toMatchObject([kept, '--server=a']);
    expect(configOf(machine)).toEqual({ a: { command: 'a', ...moved, ...ADDED, listed: false } });
    expect(await stateOf(id, machine)).toBe('connected');
    await machine.json('disconnect', id);
    expect([machine.file(id).read(), serversIn(machine.configPath)]).toEqual([before, []]);
  });

  test.each([
    ['codex', '[mcp_servers.a]\ncommand = "a"\nargs = ["${HOME}"]\n', 'passes ${HOME} on as it is'],
    ['claude-code', { a: { command: 'a', args: ['$SOME_NAME'] } }, 'passes $SOME_NAME on as it is'],
    ['vscode', { a: { command: 'a', args: ['${input:key}'] } }, 'no value for KEY'],
  ])('and an entry of %s whose command line would differ stays whole', async (id, servers, reason) => {
    const { stayed } = await machineWith(id, servers).json('connect', id, '--move', '--dry-run');
    expect(stayed).toEqual([{ name: 'a', reason: expect.stringContaining(reason) }]);
  });
});

test('a variable in a command line comes from the session, or from its fallback, unless the preview says otherwise', async () => {
  const machine = machineWith('claude-code', {
    a: { command: 'a', args: ['${LEVEL:-info}', '${TEAM}', '${HOME}'] },
  });
  writeFileSync(join(machine.env.HERMES_HOME, '.env'), 'TEAM=ours\n');
  const { notes } = await machine.json('connect', 'claude-code', '--move');
  expect(configOf(machine).a.args).toEqual(['${env:LEVEL:-info}', '${TEAM}', '${HOME}']);
  expect(notes.filter((note) => note.includes('Talaria’s value'))).toEqual([
    expect.stringContaining('of TEAM'),
  ]);
});

test('remote servers, and those of an app with no projects, are given no scope', async () => {
  const machine = machineWith('cursor', { wiki: { url: 'http://127.0.0.1:9/mcp' } });
  machine.file('claude-desktop').write(JSON.stringify({ mcpServers: { a: { command: 'a' } } }));
  for (const id of ['cursor', 'claude-desktop'])
    expect((await machine.json('connect', id, '--move')).sharing).toEqual([]);
  expect(JSON.stringify(configOf(machine))).not.toMatch(/scope|inherit_env/);
  expect(machine.file('cursor').entries().wiki.url).toMatch(/\/mcp\/wiki$/);
  expect(await stateOf('claude-desktop', machine)).toBe('connected');
});

test('the preview offers the wider scopes that would work, and --share takes them', async () => {
  const machine = machineWith('cursor', { a: { command: 'a' }, b: { command: './b' } });
  const connect = (...args) => machine.run(['connect', 'cursor', '--move', ...args]);
  const { stdout } = await connect('--dry-run');
  expect(stdout).toMatch(/^a +session +project, machine\nb +session +project$/m);
  expect(stdout).toMatch(/^machine: Saves .* wrong project/m);
  expect((await connect('--share', 'b=machine')).stderr).toContain('relative path');
  expect((await connect('--share', 'c=project')).stderr).toContain('“c” is not among');
  expect((await connect('--share', 'a=all')).stderr).toContain('NAME=project');

  await connect('--share', 'a=machine', '--share', 'b=project');
  expect(configOf(machine)).toMatchObject({ a: { scope: 'machine' }, b: { scope: 'project' } });
  const { a, b } = machine.file('cursor').entries();
  expect([a.url, b.args.at(-1)]).toEqual([expect.stringMatching(/\/mcp\/a$/), '--server=b']);
  expect(await stateOf('cursor', machine)).toBe('connected');
});

test('an entry is reused only if its scope matches, and no agent is offered a server twice', async () => {
  const [a, b] = [fixture(), fixture({ prompts: true })];
  const machine = machineWith('cursor', { a, b }, { a, other: { ...b, ...SESSION } });
  await machine.serve();
  await machine.json('connect', 'zed');
  const offered = async (id) =>
    (await toolNames(await useEntry(machine.file(id).entries().talaria, machine))).filter((name) =>
      name.endsWith('_raw_echo'),
    );
  await machine.json('connect', 'cursor', '--move');
  expect(serversIn(machine.configPath)).toEqual(['a', 'other', 'a-2']);
  expect([await offered('zed'), await offered('cursor')]).toEqual([
    ['mcp_a_raw_echo', 'mcp_other_raw_echo'],
    [],
  ]);
  expect(await toolNames(await useEntry(machine.file('cursor').entries().a, machine))).toContain('echo');
  expect(await stateOf('cursor', machine)).toBe('connected');
});

describe('a repair grants nothing that the user took away', () => {
  async function limited() {
    const machine = machineWith(
      'cursor',
      { a: { command: 'a' }, b: { command: 'b' } },
      { mail: { command: 'mail' } },
    );
    await machine.json('connect', 'cursor', '--move');
    await setRights(machine, 'cursor', {
      toolsets: ['a'],
      mode: 'search',
      deny: ['*_delete'],
      read_only: true,
    });
    const rights = () =>
      rightsSchema.parse(JSON.parse(readFileSync(join(machine.home, 'agents.json'), 'utf8')).agents[0]);
    return { machine, rights };
  }

  test('an entry outside the toolsets is stale, and goes', async () => {
    const { machine, rights } = await limited();
    expect(await appRow('cursor', machine)).toMatchObject({
      state: 'stale',
      reason: expect.stringContaining('leave out “b”'),
    });
    await machine.json('connect', 'cursor');
    expect([rights().toolsets, Object.keys(machine.file('cursor').entries())]).toEqual([
      ['a'],
      ['a', 'talaria'],
    ]);
    expect(await stateOf('cursor', machine)).toBe('connected');
    await machine.json('disconnect', 'cursor');
    expect([machine.file('cursor').entries().b, serversIn(machine.configPath)]).toEqual([
      { command: 'b' },
      ['mail'],
    ]);
  });

  test('a revoked agent comes back with the rights that it had, and the preview says so', async () => {
    const { machine, rights } = await limited();
    const before = rights();
    await machine.json('agents', 'remove', 'cursor');
    expect((await appRow('cursor', machine)).reason).toBe('Its agent was revoked.');
    expect((await machine.json('connect', 'cursor', '--dry-run')).notes[0]).toContain('gets access again');
    await machine.json('connect', 'cursor');
    expect(rights()).toEqual(before);
  });

  test('an agent whose rights are lost gets its moved servers alone', async () => {
    const { machine, rights } = await limited();
    rmSync(join(machine.home, 'agents.json'));
    await machine.json('connect', 'cursor');
    expect(rights().toolsets).toEqual(['a', 'b']);
  });
});

test.each(['codex', 'claude-code'])(
  '%s is not found while Connect’s file is all that there is of it',
  async (id) => {
    const machine = machineWithApps([]);
    await machine.json('connect', id);
    expect(await stateOf(id, machine)).toBe('not-found');
    const file = machine.file(id);
    file.write(
      id === 'codex' ? `model = "x"\n${file.read()}` : file.read().replace('{', '{"numStartups": 1,'),
    );
    expect(await stateOf(id, machine)).toBe('connected');
  },
);
