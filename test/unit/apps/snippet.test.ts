import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readSnippet } from '#core/apps/import/snippet';

const entries = (text) =>
  Object.fromEntries(readSnippet(text).servers.map(({ name, entry }) => [name, entry]));
const ids = (text) => readSnippet(text).problems.map(({ phrase }) => phrase.id);
const PARALLEL = { supports_parallel_tool_calls: true };
const FENCE = '```';

describe('a command line', () => {
  test.each([
    ['npx -y @modelcontextprotocol/server-filesystem@1.2.3 /srv', 'filesystem'],
    ['npx @playwright/mcp@latest', 'playwright'],
    ['uvx --python 3.12 mcp-server-git==0.6', 'git'],
    ['docker run -i --rm -v /a:/b ghcr.io/acme/tracker-mcp-server:v1', 'tracker'],
    ['node /srv/notes/dist/index.js', 'notes'],
    ['uv tool run mcp-time', 'time'],
    ['cmd /c npx weather-mcp', 'weather'],
    ['https://mcp.acme.co.uk/v1/mcp', 'acme'],
    ['http://127.0.0.1:3000/mcp', 'local'],
  ])('%s is named %s', (text, name) => expect(Object.keys(entries(text))).toEqual([name]));

  test.each([
    [
      '$ DEBUG=1 A="x y" npx tool --id 0123 # note',
      { command: 'npx', args: ['tool', '--id', '0123'], env: { DEBUG: '1', A: 'x y' } },
    ],
    [
      '# Install\nnpm install -g tool\nexport A=$B\ntool \\\r\n  --all',
      { command: 'tool', args: ['--all'], env: { A: '${B}' } },
    ],
    ['"C:\\My Apps\\tool.exe" D:\\data', { command: 'C:\\My Apps\\tool.exe', args: ['D:\\data'] }],
    [
      'docker run -i -e A -e B=1 tool',
      { command: 'docker', args: ['run', '-i', '-e', 'A', '-e', 'B=1', 'tool'], env: { A: '${A}' } },
    ],
    ['`tool`', { command: 'tool' }],
    [' https://tool.test/mcp?a=1&b=2\n', { url: 'https://tool.test/mcp?a=1&b=2' }],
  ])('%j becomes a minimal entry', (text, entry) => {
    expect(entries(text)).toEqual({ tool: entry });
    expect(ids(text)).toEqual([]);
  });

  test.each([
    [
      'claude mcp add x -s user -e A=1 B=2 -- npx -y tool -e z',
      { command: 'npx', args: ['-y', 'tool', '-e', 'z'], env: { A: '1', B: '2' } },
    ],
    ['claude mcp add x npx -y tool', { command: 'npx', args: ['-y', 'tool'] }],
    [
      'claude mcp add --transport sse x https://x.test/sse --header "X-A: b:c"',
      { url: 'https://x.test/sse', transport: 'sse', headers: { 'X-A': 'b:c' } },
    ],
    [`claude mcp add-json x '{\n"command": "run", "args": [1.0]\n}'`, { command: 'run', args: ['1.0'] }],
    [`code --add-mcp '{"name":"x","command":"run"}'`, { command: 'run' }],
    [
      'codex mcp add x --url https://x.test --bearer-token-env-var T',
      { url: 'https://x.test', headers: { Authorization: 'Bearer ${T}' } },
    ],
    ['gemini mcp add --exclude-tools=a,b x run', { command: 'run', tools: { exclude: ['a', 'b'] } }],
  ])('%j is understood', (text, entry) => {
    expect(entries(text)).toEqual({ x: { ...entry, ...PARALLEL } });
    expect(ids(text)).toEqual([]);
  });
});

describe('a piece of config', () => {
  const inner = '{"command": "run", "args": [9007199254740993123, 3.10]}';

  test.each([
    `{"mcpServers": {"x": ${inner}}}`,
    `"mcpServers": {"x": ${inner}},`,
    `// mine\n"x": ${inner},\n...`,
    `{\n...\n"mcp": {"servers": {"x": ${inner}}}}`,
    `{"x": ${inner}}`,
    `{"name": "x", ${inner.slice(1)}`,
    `{mcpServers: {x: ${inner.replaceAll('"', "'")}}}`,
    `Install it:\n${FENCE}sh\nnpx other\n${FENCE}\nThen add:\n${FENCE}json\n{"servers": {"x": ${inner}}}\n${FENCE}`,
    '[mcp_servers.x]\ncommand = "run"\nargs = [9007199254740993123, "3.10"]',
    'mcpServers:\n  - name: x\n    command: run\n    args: [9007199254740993123, 3.10]',
  ])('%j is read, with its numbers as typed', (text) => {
    expect(entries(text)).toEqual({
      x: { command: 'run', args: ['9007199254740993123', '3.10'], ...PARALLEL },
    });
    expect(ids(text)).toEqual([]);
  });

  test.each(['mcp_servers:\n', ''])("Hermes's own YAML under %j keeps its keys and its meaning", (head) => {
    const text = `${head}  x:\n    command: run\n    timeout: 3000\n    shared: no\n    tools: {include: [a], exclude: [a]}`;
    expect(entries(text)).toEqual({
      x: { command: 'run', timeout: 3000, shared: false, tools: { include: ['a'], exclude: ['a'] } },
    });
  });

  test.each([
    [{ command: 'npx -y tool', args: ['a'] }, { command: 'npx', args: ['-y', 'tool', 'a'] }, []],
    [{ command: 'run', enabled_tools: ['a'], disabled_tools: ['a'] }, { tools: { include: [] } }, []],
    [{ command: 'run', timeout: 30000 }, { timeout: 30 }, ['entry.milliseconds']],
    [{ command: 'run', autoApprove: ['a'], timeout: 1800 }, { timeout: 1800 }, ['entry.leftBehind']],
    [{ command: 'run', env: { A: '${input:my-key}' } }, { env: { A: '${MY_KEY}' } }, ['variable.input']],
    [{ command: 'run', args: ['${A:-x}'] }, { args: ['${env:A:-x}'] }, []],
    ...[
      '${workspaceFolder}',
      '${workspaceRoot}',
      '${CLAUDE_PROJECT_DIR:-.}',
      '${env:PWD}',
      '$(pwd)',
      '%CD%',
    ].map((folder) => [{ command: 'run', args: [`${folder}/db`] }, { args: ['${workspaceFolder}/db'] }, []]),
    [{ command: 'node', args: ['${workspaceFolder}/mcp.js'] }, { command: 'node' }, ['entry.projectCode']],
    [{ command: 'run', env: { KEY: '<YOUR_KEY>' } }, { env: { KEY: '<YOUR_KEY>' } }, ['entry.placeholder']],
    [{ command: 'node', args: ['dist/index.js'] }, { command: 'node' }, ['entry.relative']],
    [
      { url: 'https://x.test', oauth: { clientId: 'c', scopes: ['a', 'b'] } },
      { auth: 'oauth', oauth: { client_id: 'c', scope: 'a b' } },
      [],
    ],
    [
      { url: 'https://x.test', oauth: { clientId: 'c', callbackPort: 3118 } },
      { oauth: { redirect_host: 'localhost', redirect_port: 3118 } },
      [],
    ],
  ])('%j keeps its meaning, or says what is lost', (foreign, entry, warnings) => {
    const text = JSON.stringify({ x: foreign });
    expect(entries(text).x).toMatchObject(entry);
    expect(ids(text)).toEqual(warnings.map((id) => `apps:${id}`));
  });

  test('a bad entry is reported on its line and leaves the others', () => {
    const text = `${FENCE}json\n{"mcpServers": {\n"a": {"type": "ws", "url": "https://x.test"},\n"__proto__": {"command": "run"}}}`;
    expect(Object.keys(entries(text))).toEqual(['__proto__']);
    expect(readSnippet(text).problems).toMatchObject([
      { severity: 'error', line: 3, server: 'a', key: 'transport' },
    ]);
  });
});

describe('what cannot be read is refused with its cause', () => {
  test.each([
    ['', 'apps:nothingFound'],
    ['{"theme": "dark"}', 'apps:nothingFound'],
    ['{"x": {"command": "run"', 'config:syntax.json'],
    ['{“x”: {“command”: “run”}}', 'config:syntax.curlyQuotes'],
    ['[mcp_servers.x]\ncommand = run', 'apps:syntax.toml'],
    [String.raw`{"x": {"command": "C:\apps\env"}}`, 'config:syntax.json'],
    ['cd tool && npm start', 'apps:syntax.shell'],
    ['cd tool\nnpm start', 'apps:syntax.severalCommands'],
    ['tool "open', 'apps:syntax.quote'],
  ])('%j', (text, id) => {
    expect(readSnippet(text)).toMatchObject({
      servers: [],
      problems: [{ severity: 'error', phrase: { id } }],
    });
  });

  test('megabytes of words', () => {
    expect(ids('a '.repeat(2_400_000))).toEqual(['apps:syntax.tooLong']);
  });

  test('any text gives a server or an error', () => {
    const word = fc.constantFrom(
      ...'{}[]",:\n =\\#-'.split(''),
      'command',
      'url',
      'mcp',
      'add',
      'mcpServers',
      FENCE,
      '__proto__',
    );
    fc.assert(
      fc.property(fc.array(word, { maxLength: 14, size: 'max' }), (words) => {
        const { servers, problems } = readSnippet(words.join(''));
        expect(servers.length > 0 || problems.some(({ severity }) => severity === 'error')).toBe(true);
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});
