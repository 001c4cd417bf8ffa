import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readPlainEntry } from '#core/config/entry';
import { loadConfig } from '#core/config/load';
import { ConfigStore } from '#core/config/store';
import { whyUnconfinedInHermes } from '#core/hermes/sandbox';
import { proposeRules } from '#core/sandbox/propose';
import { needsRestart } from '#core/servers/needs-restart';
import { configSources, folderWith } from '../../support/config-folder';
import { FakeClock } from '../../support/fake-clock';

const NONE = { network: [], read: [], write: [] };
/** What is given stands from line 4, in the first of two servers. */
const configWith = (lines: string) =>
  `mcp_servers:\n  a:\n    command: run\n${lines.replace(/^/gm, '    ')}\n  b:\n    command: run\n`;

async function open(text: string) {
  const userHome = folderWith({ 'config.yaml': text, '.config/talaria/settings.json': '{}' });
  const [path, home] = [join(userHome, 'config.yaml'), join(userHome, '.config/talaria')];
  symlinkSync(home, join(userHome, 'link'));
  const sources = configSources({ userHome, home, env: { API: 'api.test', PAGE: 'https://a.test/x' } });
  const store = await ConfigStore.open({ path, origin: 'flag' }, sources, new FakeClock());
  const rewrite = async (next: string) => {
    writeFileSync(path, next);
    return (await store.reload()).entries;
  };
  return { userHome, entries: store.current.entries, rewrite };
}

test.each([
  ['sandbox: true', NONE],
  ['sandbox: "Yes"', NONE],
  ['sandbox: {}', NONE],
  ['sandbox:\n  network:\n  read: []', NONE],
  ['sandbox:\n  network: a.test', { ...NONE, network: ['a.test'] }],
  ['sandbox:\n  network: ["${API}:8443"]', { ...NONE, network: ['api.test:8443'] }],
  ['sandbox: false', null],
  ['sandbox: null', null],
  ['sandboxed: false', null],
  ['env: {SANDBOX: "1", sandbox: "1"}', null],
])('%j is read', async (lines, rules) => {
  expect((await open(configWith(lines))).entries.get('a').config.sandbox).toEqual(rules);
});

test('~ is the user’s home, and ${workspaceFolder} gives each project its own instance', async () => {
  const { userHome, entries } = await open(
    configWith('sandbox: {read: [~/notes], write: ["${workspaceFolder}"]}'),
  );
  expect(entries.get('a').config).toMatchObject({
    scope: 'project',
    sandbox: { read: [join(userHome, 'notes')], write: ['${workspaceFolder}'] },
  });
});

test.each([
  ['sandbox:', 4, 'shape'],
  ['sandbox:\nnetwork: [a.test]', 4, 'shape'],
  ['sandbox: strict', 4, 'shape'],
  ['sandbox: "${UNSET}"', 4, 'shape'],
  ['sandbox: [a.test]', 4, 'shape'],
  ['sandbox: true\nsandbox: false', 5, 'twice'],
  ['sandbox:\n  read: [/a]\n  read: [/b]', 6, 'twice'],
  ['sandbox:\n  netwrok: [a.test]', 5, 'key'],
  ['sandbox:\n  allowWrite: [/a]', 5, 'key'],
  ['sandbox:\n  enabled:', 5, 'unknownKey'],
  ['sandbox:\n  hosts: [a.test]', 5, 'unknownKey'],
  ['sandbox:\n  network: [5432]', 5, 'portAlone'],
  ['sandbox:\n  network: true', 5, 'notASwitch'],
  ['sandbox:\n  network: [all]', 5, 'notASwitch'],
  ['sandbox:\n  network: [0.0.0.0]', 5, 'localPort'],
  ['sandbox:\n  network: ["::"]', 5, 'localPort'],
  ['sandbox:\n  network: ["::ffff:127.0.0.1"]', 5, 'localPort'],
  ['sandbox:\n  network:\n    - a.test\n    - https://b.test', 7, 'host'],
  ['sandbox:\n  network: ["${PAGE}"]', 5, 'host'],
  ['sandbox:\n  network: [localhost]', 5, 'localPort'],
  ['sandbox:\n  network: {a.test: 443}', 5, 'list'],
  ['sandbox:\n  read: [notes]', 5, 'path'],
  ['sandbox:\n  read: ["${API}"]', 5, 'path'],
  ['sandbox:\n  read: ["~/*.md"]', 5, 'pattern'],
  ['sandbox:\n  write: ["${UNSET}/x"]', 5, 'unset'],
  ['sandbox:\n  read: [/]', 5, 'exposesHome'],
  ['sandbox:\n  read: ~', 5, 'exposesHome'],
  ['sandbox:\n  read:\n    - ~/notes\n    - ~/.config', 7, 'exposesHome'],
  ['sandbox:\n  write: [~/notes/../.config/talaria/new]', 5, 'exposesHome'],
  ['sandbox:\n  read: [~/link/not/there]', 5, 'exposesHome'],
  ['sandbx: true', 4, 'nearMiss'],
  ['Sandbox: {network: [a.test]}', 4, 'nearMiss'],
  ['sandboxEnabled: true', 4, 'nearMiss'],
  ['sandbox.network: [a.test]', 4, 'nearMiss'],
  ['tools:\n  sandbox: true', 5, 'nearMiss'],
  ['url: https://a.test/mcp\nsandbox: true', 5, 'remote'],
])('%j stops that server alone, at line %d', async (lines, line, reason) => {
  const { entries } = await open(configWith(lines));
  expect(entries.get('a')).toMatchObject({ problem: { line, phrase: { id: `sandbox:rule.${reason}` } } });
  expect(entries.get('b').config.sandbox).toBeNull();
});

test('a sandbox that has slipped to the servers’ own indent stops the server above it', async () => {
  const { entries } = await open('mcp_servers:\n  a:\n    command: run\n  sandbox: true\n');
  expect(entries.get('a').problem.line).toBe(4);
});

test('a list that has slipped out of the sandbox is told where it belongs', () => {
  const { problems } = readPlainEntry('a', { command: 'run', sandbox: true, network: ['a.test'] });
  expect(problems).toMatchObject([{ message: expect.stringContaining("Write 'sandbox:' and indent") }]);
});

describe('while the file does not parse', () => {
  const stopped = (entries) => [...entries].flatMap(([name, entry]) => (entry.problem ? name : []));
  const RULES = 'sandbox:\n  network: [a.test]';

  test.each([
    ['gains rules that are the fault', configWith(''), configWith('sandbox:\n  network: [*.a.test]'), ['a']],
    ['gains a sandbox beside a fault', configWith(''), `${configWith('sandbox: true')}c: "`, ['a']],
    ['gains one after a tab', configWith(''), configWith('#').replace('    #', '\tsandbox: true'), ['a']],
    ['gains one on its own line', configWith(''), 'mcp_servers:\n  b: {command: run, sandbox: true\n', ['b']],
    ['has its rules broken', configWith(RULES), configWith('sandbox:\n  network: [a.test'), ['a']],
    ['keeps its rules beside a fault', configWith(RULES), `${configWith(RULES)}c: "`, []],
    ['only mentions one', configWith(''), `${configWith('# sandbox: true\nsandbox: false')}c: "`, []],
    ['is followed by a new one', configWith(''), `${configWith('')}  c:\n    sandbox: [\n`, []],
  ])('a server that %s', async (_, before, after, expected) => {
    const { rewrite } = await open(before);
    expect(stopped(await rewrite(after))).toEqual(expected);
    expect(stopped(await rewrite(before))).toEqual([]);
  });
});

test('only a change of network spares the process', () => {
  const configOf = (sandbox) => readPlainEntry('a', { command: 'run', sandbox }).config;
  const changes = [{ network: ['a.test'] }, { read: ['/a'] }, { write: ['/a'] }, false];
  expect(changes.map((to) => needsRestart(configOf(true), configOf(to)))).toEqual([false, true, true, true]);
});

test('Hermes is said to ignore the sandbox only while it starts the entry itself', async () => {
  const folder = folderWith({
    'own.yaml': 'mcp_servers: {kept: {command: run}, moved: {command: run}, off: {command: run}}',
    'hermes.yaml': `mcp_servers:
      {kept: {command: run}, moved: {command: run, args: [stdio]}, off: {command: run, enabled: false}}`,
  });
  const [own, hermes] = [join(folder, 'own.yaml'), join(folder, 'hermes.yaml')];
  async function started(location) {
    const config = await loadConfig(location, configSources());
    const isShared = ({ path }) => path === hermes;
    return [...config.entries].flatMap(([name, { written }]) =>
      whyUnconfinedInHermes(config, isShared, name, written) ? name : [],
    );
  }
  expect(await started({ path: hermes })).toEqual(['kept', 'moved']);
  expect(await started({ path: own })).toEqual([]);
  expect(await started({ path: own, takenFrom: hermes })).toEqual(['kept']);
});

describe('proposed rules', () => {
  function propose(entry: object) {
    const userHome = folderWith({
      'notes/a.md': '',
      'data/shop.db': '',
      'key.json': '',
      '.gitconfig': '',
      'top.db': '',
      'tool/main.js': '',
    });
    const home = join(userHome, '.config/talaria');
    mkdirSync(home, { recursive: true });
    return proposeRules(
      { command: 'run', managed: true, args: [], env: {}, cwd: null, ...entry },
      { userHome, home },
    );
  }

  test('come from addresses, without their passwords or paths', () => {
    const args = ['--base=https://API.example.com/v1?key=k', 'postgresql://me:hunter2@localhost/shop'];
    const env = { PGHOST: 'db.test', PGPORT: '6432', HOST: '0.0.0.0', SAME: 'https://api.example.com' };
    expect(propose({ args, env })).toEqual({
      ...NONE,
      network: ['api.example.com', 'localhost:5432', 'db.test:6432'],
    });
  });

  test('write folders and databases, and only read other files', () => {
    const args = [
      '-y',
      '~/tool/main.js',
      '~/notes',
      '--db',
      '~/data/shop.db',
      '~/top.db',
      '${workspaceFolder}',
    ];
    expect(propose({ args, env: { CREDENTIALS: '~/key.json', NEW: '~/data/memory.json' } })).toEqual({
      network: [],
      read: ['~/key.json'],
      write: ['~/notes', '~/data', '~/top.db', '${workspaceFolder}'],
    });
    expect(propose({ args: ['--read-only', '~/notes'] })).toEqual({ ...NONE, read: ['~/notes'] });
  });

  test.each([
    ['uvx mcp-server-time', true, ['pypi.org', 'files.pythonhosted.org']],
    ['/opt/bin/uv tool run mcp-server-time', true, ['pypi.org', 'files.pythonhosted.org']],
    ['npx -y some-server', false, ['registry.npmjs.org']],
    ['bunx some-server', true, ['registry.npmjs.org']],
    ['npx -y some-server', true, []],
  ])('name the registry where a runner fetches from inside: %s, managed: %s', (line, managed, network) => {
    const [command, ...args] = line.split(' ');
    expect(propose({ command, args, managed })).toEqual({ ...NONE, network });
  });

  test('let a Git server commit in its project, as the user', () => {
    const git = { command: 'npx', args: ['-y', 'mcp-git'], scope: 'project' };
    expect(propose(git)).toEqual({ ...NONE, read: ['~/.gitconfig'], write: ['${workspaceFolder}'] });
    expect(propose({ ...git, args: ['-y', 'mcp-github'] })).toEqual(NONE);
  });

  test('never open the whole home or Talaria’s', () => {
    const args = ['/', '~/', '~/.config', '~/.config/talaria/new', '~/new.json', '/api/v1'];
    expect(propose({ args, env: { PATH: '/usr/bin', REDIS_HOST: 'localhost' } })).toEqual(NONE);
  });
});
