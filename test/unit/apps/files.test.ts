import { join } from 'node:path';
import { expect, test } from 'vitest';
import { APPS, pathsOf } from '#core/apps/apps';
import { findApps, readImportFile } from '#core/apps/import/files';
import { intoProject } from '#core/apps/import/into-project';
import { APP_IDS } from '#shared/import';
import { folderWith } from '../../support/config-folder';

const read = (path, userHome = '/u') => readImportFile(path, { env: {}, userHome, platform: 'linux' });
const url = 'https://x.test/events';
const json = (key, entry) => `// mine\n${JSON.stringify({ theme: 'dark', [key]: { x: entry } })}`;
const CLINE = '.config/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json';

const CONFIGS = {
  hermes: [
    '.hermes/config.yaml',
    'mcp_servers: {x: {command: run, timeout: 5}}',
    { command: 'run', timeout: 5 },
  ],
  'claude-desktop': [
    '.config/Claude/claude_desktop_config.json',
    json('mcpServers', { command: 'run', args: [], env: { N: 3 } }),
    { command: 'run', env: { N: '3' } },
  ],
  'claude-code': ['.claude.json', json('mcpServers', { type: 'http', url }), { url, transport: 'http' }],
  cursor: [
    '.cursor/mcp.json',
    json('mcpServers', { url, headers: { A: '${env:A}' } }),
    { url, headers: { A: '${A}' } },
  ],
  vscode: ['.config/Code/User/mcp.json', json('servers', { type: 'sse', url }), { url, transport: 'sse' }],
  codex: [
    '.codex/config.toml',
    '[mcp_servers.x]\ncommand = "run"\nenv_vars = ["A"]\nstartup_timeout_ms = 1500\ntool_timeout_sec = 2000\ndisabled_tools = ["a"]',
    { command: 'run', env: { A: '${A}' }, connect_timeout: 1.5, timeout: 2000, tools: { exclude: ['a'] } },
  ],
  gemini: [
    '.gemini/settings.json',
    json('mcpServers', { url, headers: { A: '$A' }, timeout: 500, trust: false }),
    { url, transport: 'sse', headers: { A: '${A}' }, timeout: 0.5 },
  ],
  windsurf: [
    '.codeium/windsurf/mcp_config.json',
    json('mcpServers', { serverUrl: url, disabledTools: ['a'] }),
    { url, tools: { exclude: ['a'] } },
  ],
  zed: [
    '.config/zed/settings.json',
    json('context_servers', { command: { path: 'run', args: ['a'] }, settings: {} }),
    { command: 'run', args: ['a'] },
  ],
  cline: [
    CLINE,
    json('mcpServers', { type: 'streamableHttp', url, disabled: true, timeout: 1800, autoApprove: [] }),
    { url, transport: 'http', enabled: false, timeout: 1800 },
  ],
  opencode: [
    '.config/opencode/opencode.jsonc',
    json('mcp', { type: 'local', command: ['run', 'a'], environment: { A: '{env:B}' }, enabled: true }),
    { command: 'run', args: ['a'], env: { A: '${B}' } },
  ],
  goose: [
    '.config/goose/config.yaml',
    'extensions:\n  own: {type: builtin}\n  x: {name: X, type: stdio, cmd: run, env_keys: [A], available_tools: [], timeout: 3000}',
    { command: 'run', env: { A: '${A}' }, timeout: 3000 },
  ],
};

test.each(APP_IDS)("%s's config is found, and read the same when named", async (app) => {
  const [file, text, entry] = CONFIGS[app];
  const userHome = folderWith({ [file]: text });
  const found = await findApps({ env: {}, userHome, platform: 'linux' });
  expect(found).toMatchObject([{ app, path: join(userHome, file), problems: [], servers: [{ name: 'x' }] }]);
  expect(found[0].servers[0].entry).toEqual({
    ...entry,
    ...(app !== 'hermes' && { supports_parallel_tool_calls: true }),
  });
  expect(await readImportFile(join(userHome, file), { env: {}, userHome, platform: 'linux' })).toEqual(
    found[0],
  );
});

test.each([
  ['vscode', 'darwin', {}, '/u/Library/Application Support/Code/User/mcp.json'],
  ['vscode', 'win32', { APPDATA: 'D:\\Roaming' }, 'D:\\Roaming\\Code\\User\\mcp.json'],
  ['zed', 'darwin', {}, '/u/.config/zed/settings.json'],
  ['goose', 'linux', { XDG_CONFIG_HOME: '/x' }, '/x/goose/config.yaml'],
  ['goose', 'linux', { GOOSE_PATH_ROOT: '/g' }, '/g/config/config.yaml'],
  ['cline', 'linux', { CLINE_MCP_SETTINGS_PATH: '/c.json' }, '/c.json'],
  ['cline', 'linux', { CLINE_DATA_DIR: '/c', CLINE_DIR: '/d' }, '/c/settings/cline_mcp_settings.json'],
  ['windsurf', 'darwin', {}, '/u/.config/devin/mcp_config.json'],
  ['codex', 'linux', { CODEX_HOME: '/c' }, '/c/config.toml'],
])('%s on %s with %j is at %s', (id, platform, env, path) => {
  expect(
    pathsOf(
      APPS.find((app) => app.id === id),
      { env, platform, userHome: '/u' },
    ).at(-1),
  ).toBe(path);
});

test("a project's servers keep its folder, and are marked as bound to it", async () => {
  const mcpServers = { x: { command: './run', args: ['${workspaceFolder}/db'] } };
  const folder = folderWith({
    '.claude.json': JSON.stringify({ projects: { '/srv/shop': { mcpServers } } }),
    'site/.mcp.json': JSON.stringify({ mcpServers }),
  });
  for (const [file, cwd] of [
    ['.claude.json', '/srv/shop'],
    ['site/.mcp.json', join(folder, 'site')],
  ]) {
    const { servers } = await read(join(folder, file));
    expect(servers).toMatchObject([{ projectBound: true, entry: { cwd, args: ['${workspaceFolder}/db'] } }]);
  }
});

test("a project's server that names the open folder follows it to other projects", async () => {
  const servers = { x: { command: 'run', args: ['${workspaceFolder}'] } };
  const folder = folderWith({ '.vscode/mcp.json': JSON.stringify({ servers }) });
  const [{ config }] = (await read(join(folder, '.vscode/mcp.json'))).servers;
  expect(config).toMatchObject({ scope: 'project', cwd: null, args: ['${workspaceFolder}'] });
});

test("one app's broken or empty file does not hide another's servers", async () => {
  const userHome = folderWith({
    '.claude.json': '',
    '.cursor/mcp.json': '{\n"mcpServers": {',
    '.codex/config.toml': '\n[mcp_servers."a.b"]\ncommand = "run"\nrequired = true',
  });
  expect(await findApps({ env: {}, userHome, platform: 'linux' })).toMatchObject([
    { app: 'claude-code', servers: [], problems: [] },
    { app: 'cursor', servers: [], problems: [{ severity: 'error', line: 2 }] },
    {
      app: 'codex',
      servers: [{ name: 'a.b' }],
      problems: [{ severity: 'warning', line: 4, key: 'required' }],
    },
  ]);
});

test('a file that is not there is an error', async () => {
  const { problems } = await read(join(folderWith(), 'none.json'));
  expect(problems).toMatchObject([{ severity: 'error', phrase: { id: 'config:file.missing' } }]);
});

test.each([
  ['CR line ends', (text) => text.replaceAll('\n', '\r')],
  ['a Markdown fence', (text) => `\`\`\`toml\n${text}\n\`\`\`\n`],
  ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
])('a file saved with %s reads like a clean one', async (_how, save) => {
  const [, text, entry] = CONFIGS.codex;
  const found = await read(join(folderWith({ 'x.toml': save(text) }), 'x.toml'));
  expect(found).toMatchObject({ servers: [{ entry }], problems: [] });
});

const RUN = { command: 'run' };
async function readIn(files, isHome = false) {
  const texts = Object.entries(files).map(([name, data]) => [
    name,
    typeof data === 'string' ? data : JSON.stringify(data),
  ]);
  const folder = folderWith(Object.fromEntries(texts));
  const { servers, problems } = await read(join(folder, texts[0][0]), isHome ? folder : undefined);
  const warnings = problems.filter(({ severity }) => severity !== 'info').map(({ phrase }) => phrase.id);
  return { folder, entry: servers[0].entry, warnings };
}

test.each([
  ['.zed/settings.json', { context_servers: { x: RUN } }],
  ['.gemini/settings.json', { mcpServers: { x: RUN } }],
  ['.cursor/mcp.json', { mcpServers: { x: RUN } }],
  ['.kiro/settings/mcp.json', { mcpServers: { x: RUN } }],
  ['.codex/config.toml', '[mcp_servers.x]\ncommand = "run"'],
  ['opencode.json', { mcp: { x: { command: ['run'] } } }],
])("%s is a project's, unless it is in the home folder", async (file, data) => {
  const { folder, entry } = await readIn({ [file]: data });
  expect(entry.cwd).toBe(folder);
  expect((await readIn({ [file]: data }, true)).entry.cwd).toBeUndefined();
});

test("a plugin's server gets the plugin's folder, and an extension's the variables that it asks for", async () => {
  const plugin = await readIn({
    '.claude-plugin/plugin.json': { mcpServers: { x: { command: '${CLAUDE_PLUGIN_ROOT}/run' } } },
  });
  expect(plugin.entry.command).toBe(`${plugin.folder}/run`);
  const mcpServers = { x: { command: '${extensionPath}${/}run', env: { B: '$B' } } };
  const { folder, entry } = await readIn({
    'gemini-extension.json': { mcpServers, settings: [{ envVar: 'A' }] },
  });
  expect(entry).toMatchObject({ command: `${folder}/run`, env: { A: '${A}', B: '${B}' } });
});

test.each([
  ['.mcp.json', '.claude/settings.local.json', { disabledMcpjsonServers: ['x'] }, { enabled: false }],
  [
    '.mcp.json',
    '.claude/settings.json',
    { permissions: { deny: ['mcp__x__drop'] } },
    { tools: { exclude: ['drop'] } },
  ],
  [
    '.gemini/settings.json',
    '.gemini/mcp-server-enablement.json',
    { x: { enabled: false } },
    { enabled: false },
  ],
])('a server of %s follows the switches in %s', async (file, beside, settings, policy) => {
  const config = { [file]: { mcpServers: { x: RUN } } };
  expect((await readIn({ ...config, [beside]: settings })).entry).toMatchObject(policy);
  expect((await readIn({ ...config, [beside]: '{' })).warnings).toEqual(['apps:settingsUnread']);
});

test('Claude Code’s switches are found in CLAUDE_CONFIG_DIR', async () => {
  const folder = folderWith({
    '.claude.json': JSON.stringify({ mcpServers: { x: RUN } }),
    'settings.json': JSON.stringify({ permissions: { deny: ['mcp__x'] } }),
  });
  const context = { env: { CLAUDE_CONFIG_DIR: folder }, userHome: '/nobody', platform: 'linux' };
  const { servers } = await readImportFile(join(folder, '.claude.json'), context);
  expect(servers[0].entry.enabled).toBe(false);
});

test.each([
  ['${workspaceFolder}/.env', { A: 'file', B: 'own' }, 'envFileCopied'],
  ['.env', { A: 'file', B: 'own' }, 'envFileCopied'],
  ['.env.missing', { B: 'own' }, 'envFileUnread'],
  ['../.env', { B: 'own' }, 'envFileUnread'],
])('the envFile %s gives %j', async (envFile, env, warning) => {
  const { entry, warnings } = await readIn({
    'shop/.cursor/mcp.json': { mcpServers: { x: { ...RUN, envFile, env: { B: 'own' } } } },
    'shop/.env': 'A=file\r\nB=file\r\n',
    '.env': 'A=outside',
  });
  expect([entry.env, warnings]).toEqual([env, [`apps:entry.${warning}`]]);
});

test("a project's servers go into its own file with no path of this machine", async () => {
  const folder = folderWith({
    '.mcp.json': JSON.stringify({ mcpServers: { a: RUN, b: { ...RUN, cwd: 'tools' } } }),
  });
  const found = await read(join(folder, '.mcp.json'));
  const { servers, problems } = intoProject(found, folder);
  expect([servers.map(({ entry }) => entry.cwd), problems]).toEqual([[undefined, 'tools'], []]);
  expect(intoProject(found, '/other').servers).toEqual(found.servers);
});
