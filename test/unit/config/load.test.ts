import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { endpointsOf } from '#shared/remote-access';
import { isOwnGateway } from '#core/config/own-gateway';
import { parseEnv } from '#core/config/env-file';
import { expandEntry, loadConfig } from '#core/config/load';
import { locateConfig } from '#core/host/config-choice';
import { reportOf } from '#core/config/report';
import { placeEntry } from '#core/servers/placement';
import { configSources, folderWith } from '../../support/config-folder';

const at = (folder, origin = 'flag') => ({ path: join(folder, 'config.yaml'), origin });
const load = (files, sources) => loadConfig(at(folderWith(files)), configSources(sources));
const loadEntry = (entry, envFile = '', sources = {}) =>
  load({ 'config.yaml': JSON.stringify({ mcp_servers: { a: entry } }, null, 1), '.env': envFile }, sources);

describe('variables', () => {
  test('come from .env, the keychain, the environment and the login shell, in that order', async () => {
    const storedSecret = vi.fn(async (name) => ({ A: 'keychain', B: 'keychain' })[name]);
    const loaded = await loadEntry(
      { command: 'run', args: ['${A}', '${env:B}', '${C}', '${D}', '${B}'] },
      'A=file',
      {
        storedSecret,
        env: { A: 'env', B: 'env', C: 'env' },
        loginShellEnv: async () => ({ C: 'shell', D: 'shell' }),
      },
    );
    expect(loaded.entries.get('a').config.args).toEqual(['file', 'keychain', 'env', 'shell', 'keychain']);
    expect(storedSecret.mock.calls.flat()).toEqual(['B', 'C', 'D']);
  });

  test('fall back when unset or empty, and leave a shell its own spelling', async () => {
    const args = ['${env:A:-1}', '${env:B:-2}', '${env:C:-3}', '${env:C:-}', '${A:-4}', '${D}'];
    const { entries, problems } = await loadEntry({ command: 'run', args }, 'A=set\nB=\nD=${C:-5}');
    expect(entries.get('a').config.args).toEqual(['set', '2', '3', '', '${A:-4}', '5']);
    expect(problems).toEqual([]);
  });

  test('fall back only after a session instance has asked its session', async () => {
    const env = { A: '${env:A:-1}', B: '${env:B:-2}' };
    const { entries } = await loadEntry({ command: 'run', env, scope: 'session' });
    const place = { project: null, session: { folder: '/', env: { A: 'own' } } };
    const { entry } = placeEntry(entries.get('a'), place, {}, () => true);
    expect([entry.config.env, entry.unset]).toEqual([{ A: 'own', B: '2' }, []]);
  });

  test("are not missing from an argument if the entry's own env sets them", async () => {
    const { entries, problems } = await loadEntry({ command: 'run', args: ['H:${A}'], env: { A: '1' } });
    expect([entries.get('a').config.args, problems]).toEqual([['H:${A}'], []]);
  });

  test('start no login shell when all are found', async () => {
    const loginShellEnv = vi.fn();
    const loaded = await loadEntry({ command: '${A}' }, '', { env: { A: '/my apps/run' }, loginShellEnv });
    expect(loaded.entries.get('a').config.command).toBe('/my apps/run');
    expect(loginShellEnv).not.toHaveBeenCalled();
  });

  test('take nothing from the environment in place of a stored secret that cannot be read', async () => {
    const storedSecret = () => Promise.reject(new Error('locked'));
    const loaded = await loadEntry({ command: '${A}' }, '', { env: { A: 'other' }, storedSecret });
    expect(loaded.entries.get('a').config.command).toBe('${A}');
    expect(loaded.problems).toMatchObject([{ message: expect.stringContaining('locked') }]);
  });

  test('expand once, in every kind of value', async () => {
    const entry = {
      command: '~/run',
      args: ['${userHome}/x', 'a~/b', '${A}'],
      timeout: '${T}',
      enabled: '${E}',
    };
    const { config, written } = (await loadEntry(entry, 'T=9\nE=off', { env: { A: '$& ${T}' } })).entries.get(
      'a',
    );
    expect(config).toMatchObject({ command: '/home/user/run', args: ['/home/user/x', 'a~/b', '$& ${T}'] });
    expect(written).toMatchObject({ ...entry, timeout: 9, enabled: false });
  });

  test('stay literal when unset, with a warning that names them', async () => {
    const loaded = await loadEntry({ url: '${constructor}/mcp' });
    expect(loaded.entries.get('a')).toMatchObject({
      config: { url: '${constructor}/mcp' },
      unset: ['constructor'],
    });
    expect(loaded.problems).toMatchObject([
      { severity: 'warning', line: 4, key: 'url', message: expect.stringContaining('constructor') },
    ]);
  });

  test('are validated after expansion, without being shown', async () => {
    const loaded = await loadEntry({ url: '${U}' }, 'U=private-words');
    expect(loaded.entries.get('a').problem).toMatchObject({ severity: 'error', key: 'url' });
    expect(JSON.stringify(loaded.problems)).not.toContain('private-words');
  });

  test('expand in an unsaved entry just as in a saved one', async () => {
    const entry = { command: 'run', env: { A: '${A}', B: '${B}' } };
    const unsaved = await expandEntry(
      'a',
      entry,
      at(folderWith({ '.env': 'A=long-enough' })),
      configSources(),
    );
    expect(unsaved.entry).toEqual((await loadEntry(entry, 'A=long-enough')).entries.get('a'));
    expect(unsaved.secrets).toEqual(['long-enough']);
  });

  test("expand in the model, which takes its provider's key from .env", async () => {
    const files = {
      'config.yaml': 'model: {default: "${M}", provider: openai}',
      '.env': 'M=m\nOPENAI_API_KEY=k',
    };
    expect((await load(files)).model).toEqual({
      default: 'm',
      provider: 'openai',
      base_url: null,
      api_key: 'k',
      api_mode: null,
    });
  });

  test.each([
    ['export A = x y  # note\r\n', 'x y'],
    ['A=pass#word', 'pass#word'],
    ['A="say \\"hi\\"\\n" # note', 'say "hi"\n'],
    ["A='C:\\new # folder'", 'C:\\new # folder'],
    ['A="one\nA=two"', 'one\nA=two'],
    ['A=1\nA=2\n# A=3', '2'],
    ['B=b\nA=${B}/${C}', 'b/${C}'],
    ['A=\nB=b', ''],
  ])('the .env %j is read as Hermes reads it', (text, value) => expect(parseEnv(text).get('A')).toBe(value));
});

describe('files', () => {
  const text = 'mcp_servers: {文件: {command: "${A}"}}';

  test.each([
    ['UTF-8 with a BOM', (content) => `\uFEFF${content}`],
    ['UTF-16LE', (content) => Buffer.from(`\uFEFF${content}`, 'utf16le')],
    ['UTF-16BE', (content) => Buffer.from(`\uFEFF${content}`, 'utf16le').swap16()],
  ])('in %s are read', async (_name, encode) => {
    const loaded = await load({ 'config.yaml': encode(text), '.env': encode('A=运行') });
    expect(loaded.entries.get('文件').config.command).toBe('运行');
  });

  test.each([
    [{ 'config.yaml': Buffer.from('a: café', 'latin1') }, 'UTF-8'],
    [{ 'config.yaml': Buffer.alloc(5 * 2 ** 20 + 1) }, '5 MB'],
    [{ 'config.yaml/inner': '' }, 'not a file'],
    [{}, 'no file'],
  ])('that cannot be read name the cause (%#)', async (files, cause) => {
    expect(await load(files)).toMatchObject({
      parses: false,
      problems: [{ message: expect.stringContaining(cause) }],
    });
  });

  test('need not exist in a default place, and a folder named .env is ignored', async () => {
    const loaded = await loadConfig(at(folderWith({ '.env/bin/python': '' }), 'talaria'), configSources());
    expect(loaded).toMatchObject({ exists: false, parses: true, problems: [] });
  });

  test('are chosen in the documented order', () => {
    const userHome = folderWith({ '.hermes/config.yaml': '' });
    const all = {
      flag: '/f.yaml',
      env: { HERMES_HOME: '/h' },
      chosen: '/c.yaml',
      userHome,
      talariaHome: '/t',
      hermes: '/h/config.yaml',
    };
    const noProfile = {
      ...all,
      flag: undefined,
      env: { HERMES_HOME: '' },
      hermes: join(userHome, '.hermes/config.yaml'),
    };
    const candidates = [all, { ...all, flag: undefined }, noProfile, { ...noProfile, chosen: null }];
    expect([...candidates, { ...noProfile, chosen: null, hermes: all.hermes }].map(locateConfig)).toEqual([
      { path: '/f.yaml', origin: 'flag' },
      { path: '/h/config.yaml', origin: 'hermes-home' },
      { path: '/c.yaml', origin: 'settings' },
      { path: join(userHome, '.hermes/config.yaml'), origin: 'hermes' },
      { path: '/t/config.yaml', origin: 'talaria' },
    ]);
  });
});

describe("Talaria's own gateway", () => {
  test.each([
    { url: 'http://localhost:7411/mcp' },
    { url: 'http://127.0.0.1:${PORT}/mcp/files' },
    { command: 'talaria', args: ['stdio', '--agent', 'x'] },
    { command: 'npx', args: ['-y', 'talaria@latest', 'stdio'] },
    { command: 'node', args: ['/opt/app/out/main/cli.js', '--config', 'c.yaml', 'stdio'] },
  ])('%j is skipped with a note', async (entry) => {
    const loaded = await loadEntry(entry, 'PORT=7411');
    expect(loaded.entries.size).toBe(0);
    expect(loaded.problems).toMatchObject([{ severity: 'info', server: 'a' }]);
  });

  test.each([
    { url: 'http://localhost:7412/mcp' },
    { url: 'http://x.test:7411/mcp' },
    { command: 'node', args: ['/src/talaria/server.js', 'stdio'] },
  ])('%j is another server', async (entry) => expect((await loadEntry(entry)).entries.size).toBe(1));

  test.each([
    ['http://192.0.2.7:7411/mcp', true],
    ['http://Box.test:7411/mcp/files', true],
    ['http://[::1]:8000/mcp', true],
    ['http://localhost:7411/mcp', true],
    ['http://192.0.2.8:7411/mcp', false],
    ['http://192.0.2.7:8000/mcp', false],
    ['http://127.0.0.1:8000/mcp', false],
  ])('with added addresses and names, %s is its own: %s', (url, isOwn) => {
    const choice = { listen: ['0.0.0.0', '[::1]:8000'], allowHosts: ['box.test'] };
    const endpoints = endpointsOf(choice, 7411, () => ['192.0.2.7']);
    expect(isOwnGateway({ transport: 'http', url }, endpoints)).toBe(isOwn);
  });
});

describe('the report', () => {
  test('redacts literal secrets in env and args, and keeps variables', async () => {
    const env = {
      API_KEY: 'literal-one',
      TOKEN: '${T}',
      MAX_TOKENS: '4096',
      PASSWORD: 'db',
      DSN: 'db://u:pw@db/x',
    };
    const args = [
      '--api-key',
      'literal-two',
      '--token=${T}',
      'X-Auth-Token: literal-three',
      `ghp_${'a'.repeat(36)}`,
      'task-runner',
    ];
    const loaded = await loadEntry({ command: 'run', env, args }, 'T=from-the-file');
    expect(reportOf(loaded).servers.a).toMatchObject({
      env: { ...env, API_KEY: '[REDACTED]', PASSWORD: '[REDACTED]', DSN: 'db://u:[REDACTED]@db/x' },
      args: [
        '--api-key',
        '[REDACTED]',
        '--token=${T}',
        'X-Auth-Token: [REDACTED]',
        '[REDACTED]',
        'task-runner',
      ],
    });
    expect(loaded.secrets.toSorted()).toEqual([
      'from-the-file',
      args[4],
      'literal-one',
      'literal-three',
      'literal-two',
    ]);
  });

  test('redacts literal secrets in the url, headers and oauth', async () => {
    const loaded = await loadEntry({
      url: 'https://x.test/mcp?apiKey=literal-one&page=2',
      headers: { Authorization: 'Basic literal-two', Accept: 'text/plain', 'X-Key': 'Bearer ${T}' },
      oauth: { client_id: 'public-id', client_secret: 'short' },
    });
    expect(reportOf(loaded).servers.a).toMatchObject({
      url: 'https://x.test/mcp?apiKey=[REDACTED]&page=2',
      headers: { Authorization: '[REDACTED]', Accept: 'text/plain', 'X-Key': 'Bearer ${T}' },
      oauth: { client_id: 'public-id', client_secret: '[REDACTED]' },
    });
  });

  test('leaves out an entry with an error', async () => {
    expect(reportOf(await loadEntry({ command: 'run', timeout: 'soon' })).servers).toEqual({});
  });
});
