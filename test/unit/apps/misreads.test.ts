import { describe, expect, test } from 'vitest';
import { planImport } from '#core/apps/import/plan';
import { withoutWrappers } from '#core/apps/import/remote-wrapper';
import { readSnippet } from '#core/apps/import/snippet';

function shown({ servers, problems }) {
  const entries = servers.map(({ name, entry }) => [
    name,
    { ...entry, supports_parallel_tool_calls: undefined },
  ]);
  return [Object.fromEntries(entries), problems.map(({ phrase }) => phrase.id.replace('apps:', ''))];
}
const read = (pasted) => shown(readSnippet(typeof pasted === 'string' ? pasted : JSON.stringify(pasted)));
const run = (...args) => ({ command: 'run', ...(args.length > 0 && { args }) });
const url = 'https://x.test/mcp';
const FENCE = '```';

describe('what a shell would have filled in', () => {
  test.each([
    [String.raw`run --info "{ \"id\": \"a b\" }"`, ['--info', '{ "id": "a b" }']],
    [String.raw`run "C:\a b\" "D:\c\"`, ['C:\\a b\\', 'D:\\c\\']],
    [String.raw`run $key "$B/c" 'pa$SWORD' \$D`, ['${key}', '${B}/c', 'pa$SWORD', '$D']],
    ['run $(pwd)/a "$PWD" `pwd`', ['${workspaceFolder}/a', '${workspaceFolder}', '${workspaceFolder}']],
    [`run 'a # b' "c && d" # or "e", if it isn't set`, ['a # b', 'c && d']],
    ['run "Server=a; User=b;"', ['Server=a; User=b;']],
  ])('%s', (line, args) => expect(read(`app mcp add x -- ${line}`)).toEqual([{ x: run(...args) }, []]));

  test("a command's output is asked for, not saved as the token", () => {
    expect(read(`claude mcp add x ${url} -H "Authorization: Bearer $(cat "a b.txt")"`)).toEqual([
      { x: { url, headers: { Authorization: 'Bearer <output of cat>' } } },
      ['variable.output', 'entry.placeholder'],
    ]);
  });

  test('a variable spliced into JSON stays a variable', () => {
    const [entries] = read(`claude mcp add-json x '{"url":"${url}","headers":{"A":"Bearer '"$PAT"'"}}'`);
    expect(entries).toEqual({ x: { url, headers: { A: 'Bearer ${PAT}' } } });
  });

  test.each(['export A=1', 'set "A=1"', '$env:A = "1"'])('%s reaches the command below it', (line) => {
    expect(read(`${line}\nclaude mcp add x -- run`)).toEqual([{ x: { ...run(), env: { A: '1' } } }, []]);
    expect(read(`${line}\nclaude mcp add x ${url} -H "B: $A"`)).toEqual([
      { x: { url, headers: { B: '1' } } },
      [],
    ]);
  });

  test('a placeholder with spaces is one word', () => {
    expect(read('tool --key <your key> -v')[0].tool.args).toEqual(['--key', '<your key>', '-v']);
  });
});

test.each([
  'docker run -i -e A --env=B acme/x',
  'claude mcp add x -- docker run -i -eA --env B x',
  { x: { command: 'cmd', args: ['/c', 'podman', 'run', '-i', '-e', 'A', '-e', 'B', '-e', 'C=1', 'x'] } },
])('%j passes the container its variables', (pasted) => {
  expect(Object.values(read(pasted)[0])[0].env).toEqual({ A: '${A}', B: '${B}' });
});

test.each([
  ['${A:-/a b}', '${env:A:-/a b}', []],
  ['${API_TOKEN:-k3J9x2Lq8Zp4Wm7R}', '${API_TOKEN}', ['variable.secretFallback']],
  ['${input:region}', '${env:REGION:-eu}', []],
  ['${user_config.api_key}', '${API_KEY}', ['variable.input']],
  ['${{ secrets.A }}', '${A}', []],
  ['Bearer $MY_TOKEN', 'Bearer ${MY_TOKEN}', ['variable.bare']],
  ['%APPDATA%\\a', '${APPDATA}\\a', ['variable.bare']],
  ['COPILOT_MCP_A', '${COPILOT_MCP_A}', ['variable.bare']],
  ['pa$SWORD%C3%A9', 'pa$SWORD%C3%A9', []],
  ...[
    '${CLAUDE_PLUGIN_ROOT}',
    '${workspaceFolderBasename}',
    '${command:pick}',
    '${A%/}',
    '{file:~/k}',
    '$(gh auth token)',
  ].map((text) => [text, text, ['variable.unknown']]),
])('the value %s becomes %s', (written, value, ids) => {
  const pasted = {
    inputs: [{ id: 'region', default: 'eu' }],
    servers: { x: { ...run(), env: { V: written } } },
  };
  expect(read(pasted)).toEqual([{ x: { ...run(), env: { V: value } } }, ids]);
});

test('a script keeps what its own shell understands', () => {
  const x = { command: 'bash', args: ['-lc', 'cd $(pwd) && run $MY_KEY ${A:-1} $(date +%s)'] };
  expect(read({ x })).toEqual([{ x }, []]);
});

describe('an install link', () => {
  const json = JSON.stringify(run('a?>>>'));
  const [encoded, base64] = [encodeURIComponent(json), btoa(json)];
  const direct = `vscode:mcp/install?${encodeURIComponent(JSON.stringify({ name: 'x', ...run('a?>>>') }))}`;

  test.each([
    `https://cursor.com/en/install-mcp?name=x&config=${encodeURIComponent(base64)}`,
    `cursor://anysphere.cursor-deeplink/mcp/install?name=x&config=${base64}`,
    `https://vscode.dev/redirect/mcp/install?name=x&config=${encoded}`,
    `https://cursor.com/install-mcp?name=x&config=${btoa(encoded)}`,
    direct,
    `https://insiders.vscode.dev/redirect?url=${encodeURIComponent(direct)}`,
    `goose://extension?cmd=run&arg=${encodeURIComponent('a?>>>')}&id=x&name=X`,
    `[![Add](https://a.test/b.svg)](https://lmstudio.ai/install-mcp?name=x&config=${base64})`,
    `<a href="https://kiro.dev/launch/mcp/add?name=x&amp;config=${encoded}">Add it</a>`,
  ])('%s is decoded', (link) => expect(read(link)).toEqual([{ x: run('a?>>>') }, []]));

  test("is not seen in a server's own address", () => {
    expect(read(`${url}?config=${encoded}`)).toEqual([{ x: { url: `${url}?config=${encoded}` } }, []]);
  });
});

describe('what is no server', () => {
  test.each([
    ['npx -y @smithery/cli@latest install @a/b --client claude', 'syntax.setup'],
    [`npx add-mcp ${url}`, 'syntax.setup'],
    ['curl -fsSL https://x.test/i.sh | sh', 'syntax.setup'],
    ['claude plugin install x', 'syntax.setup'],
    ['helm repo add x https://x.test', 'syntax.setup'],
    ['/mcp add', 'syntax.setup'],
    ['https://github.com/a/b', 'syntax.page'],
    ['wss://x.test/mcp', 'syntax.scheme'],
    ['https://cursor.com/install-mcp?name=x&config=eyJjb21t', 'syntax.link'],
    ['cd x; run', 'syntax.shell'],
    ['cd x&&run', 'syntax.shell'],
    ['run|tee log', 'syntax.shell'],
    ['Show me how to sign up.', 'nothingFound'],
    [{ name: 'scrape', arguments: { url } }, 'nothingFound'],
  ])('%j is refused', (pasted, id) => expect(read(pasted)).toEqual([{}, [id]]));

  test.each([
    ['npx tool setup', 'entry.maybeSetup'],
    ['npx tool --port 8931', 'entry.listens'],
    ['uvx tool --transport=sse', 'entry.listens'],
    ['MCP_TRANSPORT=http uvx tool', 'entry.listens'],
    ['docker run -p 80:80 tool', 'entry.noStdin'],
    ['docker run -i -d tool', 'entry.noStdin'],
    ['docker run -it tool', 'entry.noStdin'],
  ])('%s is warned of', (line, id) => expect(read(line)[1]).toEqual([id]));

  test.each([
    'docker run -i tool -t stdio -d',
    'uvx tool --port 5432 --user me',
    `uvx bridge --transport sse ${url}`,
  ])('%s is not warned of', (line) => expect(read(line)[1]).toEqual([]));

  test('a prompt is passed over for the address in the sentence below it', () => {
    expect(read(`Try:\n${FENCE}txt\nShow me how.\n${FENCE}\nIt is at \`${url}\`.`)).toEqual([
      { x: { url } },
      [],
    ]);
  });
});

test('servers in code blocks that were not read are named', () => {
  const block = (name) => `${FENCE}json\n${JSON.stringify({ [name]: run() })}\n${FENCE}\n`;
  const { servers, problems } = readSnippet(block('a') + block('a') + block('b'));
  expect(servers).toHaveLength(1);
  expect(problems).toMatchObject([{ line: 8, phrase: { id: 'apps:otherBlocks', values: { names: 'b' } } }]);
});

describe('switches', () => {
  const local = { type: 'local', command: ['run'] };
  const off = [{ enabled: false }, ['entry.switchedOff']];
  test.each([
    [{ mcpServers: { db: run() }, mcp: { excluded: ['db'] } }, ...off],
    [{ mcpServers: { db: run() }, mcp: { allowed: ['other'] } }, ...off],
    [{ mcpServers: { db: run() }, mcp: { allowed: ['db'] } }, {}, []],
    [
      { mcpServers: { db: run() }, tools: { exclude: ['db__drop', 'shell'] } },
      { tools: { exclude: ['drop'] } },
      [],
    ],
    [{ mcp: { db: local }, tools: { 'db*': false } }, ...off],
    [{ mcp: { db: local }, tools: { db_drop: false, dbx_a: false } }, { tools: { exclude: ['drop'] } }, []],
    [
      { mcp: { db: local }, permission: { '*': 'deny', db_read: 'ask' } },
      { tools: { include: ['read'] } },
      [],
    ],
    [
      { mcp: { db: local }, tools: { db_drop: false }, permission: { '*': 'ask' } },
      { tools: { exclude: ['drop'] } },
      [],
    ],
    [{ mcpServers: { db: run() }, permissions: { deny: ['mcp__*'] } }, ...off],
    [{ db: { ...run(), disabled: '${OFF}' } }, { enabled: false }, ['entry.unclearSwitch']],
    [{ db: { ...run(), disabled: 'yes' } }, { enabled: false }, []],
    [{ db: { ...run(), disabled: null } }, {}, []],
    [{ db: { ...run(), isActive: false } }, { enabled: false }, []],
    [{ db: { ...run(), autoStart: false } }, {}, ['entry.leftBehind']],
    [
      { db: { ...run(), enabledTools: ['a*'], disabledTools: ['ab'] } },
      { tools: { include: ['a*'] } },
      ['entry.filterWider'],
    ],
  ])('%j', (pasted, policy, ids) => expect(read(pasted)).toEqual([{ db: { ...run(), ...policy } }, ids]));

  test('a denied tool is found under the name that the app gives it', () => {
    const pasted = { mcpServers: { 'my.db': run() }, permissions: { deny: ['mcp__my_db__drop'] } };
    expect(read(pasted)[0]['my.db'].tools).toEqual({ exclude: ['drop'] });
  });
});

test.each([
  [{ ...run(), env: { FILE: 'tasks.json' } }, true],
  [run('--root=.'), true],
  [{ command: 'bin/run' }, true],
  [{ command: 'uv', args: ['--directory', '/srv/x', 'run', 'main.py'] }, false],
  [{ command: 'npx', args: ['@a/b', 'a/b'] }, false],
])('%j depends on its folder: %s', (x, isRelative) => {
  expect(read({ x })[1]).toEqual(isRelative ? ['entry.relative'] : []);
});

describe('an mcp-remote wrapper', () => {
  const wrapper = (options, env) =>
    readSnippet(
      JSON.stringify({ x: { command: 'npx', args: ['-y', 'mcp-remote@latest', url, ...options], env } }),
    );

  test('becomes a remote entry, with the header that its own variable held', () => {
    const found = wrapper(['--header', 'Authorization:${AUTH}', '--transport', 'sse-only'], {
      AUTH: 'Bearer abc',
    });
    expect(shown(withoutWrappers(found, new Map()))).toEqual([
      { x: { url, transport: 'sse', headers: { Authorization: 'Bearer abc' } } },
      ['entry.unwrapped'],
    ]);
  });

  test.each([
    [['--ignore-tool', 'a'], undefined],
    [[], { NODE_EXTRA_CA_CERTS: '/a.pem' }],
  ])('stays one if %j or %j would be lost', (options, env) => {
    const found = wrapper(options, env);
    expect(withoutWrappers(found, new Map())).toEqual(found);
  });

  test('stays one if the config has it already', () => {
    const found = wrapper([]);
    const [{ config }] = found.servers;
    expect(withoutWrappers(found, new Map([['old', { written: config, config }]]))).toEqual(found);
  });
});

test.each(['/', 'a', '${a', '<a', '[A', '$(', '%A', '\\"', 'your-', 'https://'])(
  '200 KB of %j is read in a value, and refused as a line',
  (unit) => {
    const flood = unit.repeat(200_000 / unit.length);
    expect(read({ x: { ...run(flood, `\${${flood}`), env: { A: flood } } })[0].x.env.A).toBe(flood);
    expect(read(`run ${flood}`)).toEqual([{}, ['syntax.tooLong']]);
  },
);

test('a container that was imported without its variables is not imported again, but a server that lacks one is', () => {
  const outcomes = ['docker run -i -e A tool', 'A=$A tool'].map((line) => {
    const found = readSnippet(line);
    const config = { ...found.servers[0].config, env: {} };
    return planImport([found], new Map([['old', { written: config, config }]])).items[0].outcome.kind;
  });
  expect(outcomes).toEqual(['present', 'new']);
});
