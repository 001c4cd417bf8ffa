import { join } from 'node:path';
import { expect, test } from 'vitest';
import { APPS, pathsOf } from '#core/apps/apps';
import { findApps, readImportFile } from '#core/apps/import/files';
import { APP_IDS } from '#shared/import';
import { folderWith } from '../../support/config-folder';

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
  expect(await readImportFile(join(userHome, file))).toEqual(found[0]);
});

test.each([
  ['vscode', 'darwin', {}, '/u/Library/Application Support/Code/User/mcp.json'],
  ['vscode', 'win32', { APPDATA: 'D:\\Roaming' }, 'D:\\Roaming\\Code\\User\\mcp.json'],
  ['zed', 'darwin', {}, '/u/.config/zed/settings.json'],
  ['goose', 'linux', { XDG_CONFIG_HOME: '/x' }, '/x/goose/config.yaml'],
  ['codex', 'linux', { CODEX_HOME: '/c' }, '/c/config.toml'],
])('%s on %s with %j is at %s', (id, platform, env, path) => {
  expect(
    pathsOf(
      APPS.find((app) => app.id === id),
      { env, platform, userHome: '/u' },
    ),
  ).toEqual([path]);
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
    const { servers } = await readImportFile(join(folder, file));
    expect(servers).toMatchObject([{ projectBound: true, entry: { cwd, args: ['${workspaceFolder}/db'] } }]);
  }
});

test("a project's server that names the open folder follows it to other projects", async () => {
  const servers = { x: { command: 'run', args: ['${workspaceFolder}'] } };
  const folder = folderWith({ '.vscode/mcp.json': JSON.stringify({ servers }) });
  const [{ config }] = (await readImportFile(join(folder, '.vscode/mcp.json'))).servers;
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
      problems: [{ severity: 'warning', line: 2, key: 'required' }],
    },
  ]);
});

test('a file that is not there is an error', async () => {
  const { problems } = await readImportFile(join(folderWith(), 'none.json'));
  expect(problems).toMatchObject([{ severity: 'error', phrase: { id: 'config:file.missing' } }]);
});

test.each([
  ['CR line ends', (text) => text.replaceAll('\n', '\r')],
  ['a Markdown fence', (text) => `\`\`\`toml\n${text}\n\`\`\`\n`],
  ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
])('a file saved with %s reads like a clean one', async (_how, save) => {
  const [, text, entry] = CONFIGS.codex;
  const found = await readImportFile(join(folderWith({ 'x.toml': save(text) }), 'x.toml'));
  expect(found).toMatchObject({ servers: [{ entry }], problems: [] });
});
