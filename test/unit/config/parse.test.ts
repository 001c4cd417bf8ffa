import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseConfig } from '#core/config/parse';

const lines = (...all) => `${all.join('\n')}\n`;
const entry = (...keys) => lines('mcp_servers:', '  a:', ...keys.map((key) => `    ${key}`));
const written = (text) => parseConfig(text).entries.get('a').written;
const usable = ({ entries }) => [...entries].filter(([, found]) => found.written).map(([name]) => name);
const brief = ({ problems }) =>
  problems.map(({ severity, line, phrase }) => [severity, line, phrase.id.slice(7)]);

describe('reads as Hermes does', () => {
  test.each(['', '# nothing\n', '---\n', 'mcp_servers:\n', 'mcp_servers: {}', 'mcp_servers:\n  a:\n'])(
    'the empty file %j is valid',
    (text) => expect(parseConfig(text)).toMatchObject({ parses: true, entries: new Map(), problems: [] }),
  );

  test('names and scalars are the text that was typed', () => {
    const { entries } = parseConfig(
      lines(
        'mcp_servers:',
        '  3.10:',
        '    command: run',
        '    args: [3.10, 0123, no, 1e3, null, ~, "", 1:30]',
        '    env: {ID: 9007199254740993123, 007: on, UNSET: , BLANK: ""}',
        '    tools: {include: 1.0}',
      ),
    );
    const { args, env, tools } = entries.get('3.10').written;
    expect(args).toEqual(['3.10', '0123', 'no', '1e3', 'null', '~', '', '1:30']);
    expect(env).toEqual({ ID: '9007199254740993123', '007': 'on', BLANK: '' });
    expect(tools.include).toEqual(['1.0']);
  });

  test.each([
    ['enabled: "nO"', { enabled: false }],
    ['shared: 0', { shared: false }],
    ['supports_parallel_tool_calls: On', { supports_parallel_tool_calls: true }],
    ['timeout: "2.5"', { timeout: 2.5 }],
    ['timeout: 1_000', { timeout: 1000 }],
    ['timeout: 1:30', { timeout: 90 }],
    ['timeout: !!int 7', { timeout: 7 }],
    ['timeout: null', { timeout: 120 }],
    ['tools:', { tools: { include: null } }],
    ['tools: {include: []}', { tools: { include: [] } }],
    ['idle_timeout_seconds: 0', { idle_timeout_seconds: null }],
  ])('%s', (line, expected) => {
    expect(written(entry('command: run', line))).toMatchObject(expected);
    expect(parseConfig(entry('command: run', line)).problems).toEqual([]);
  });

  test('own keys win over merged ones, and an earlier merge over a later', () => {
    const text = lines(
      'one: &one {timeout: 1, connect_timeout: 1}',
      'two: &two {timeout: 2, connect_timeout: 2, command: run}',
      'mcp_servers:',
      '  a: {timeout: 3, <<: [*one, *two]}',
    );
    expect(written(text)).toMatchObject({ timeout: 3, connect_timeout: 1, command: 'run' });
    expect(parseConfig(text).problems).toEqual([]);
  });

  test.each([
    ['a BOM and CRLF', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['CR alone', (text) => text.replaceAll('\n', '\r')],
    ['document markers', (text) => `%YAML 1.1\n---\n${text}...\n---\n`],
    ["unknown tags in Hermes's part", (text) => `${text}x: !!python/tuple [1]\ny: !include z\nx: 2\n`],
    ['JSON', () => '{\n\t"mcp_servers": {"a": {"command": "run", "args": [3.10]}}\n}'],
  ])('the reading is the same with %s', (_kind, change) => {
    const text = entry('command: run', 'args: [3.10]');
    expect(written(change(text))).toEqual(written(text));
    expect(parseConfig(change(text)).problems).toEqual([]);
  });

  test('__proto__ is a name like any other', () => {
    const { entries } = parseConfig('mcp_servers: {__proto__: {command: run, env: {__proto__: x}}}');
    expect(Object.entries(entries.get('__proto__').written.env)).toEqual([['__proto__', 'x']]);
  });

  test.each([
    [String.raw`--dir "C:\My Files\" --glob *.md`, ['--dir', 'C:\\My Files\\', '--glob', '*.md']],
    [String.raw`D:\a b\ c https://x.test/?a=1&b=2#c`, ['D:\\a', 'b c', 'https://x.test/?a=1&b=2#c']],
    [`'["--id", 9007199254740993123]'`, ['--id', '9007199254740993123']],
  ])('args given as the string %s are split, with a warning', (text, args) => {
    expect(written(entry('command: run', `args: ${text}`)).args).toEqual(args);
    expect(brief(parseConfig(entry('command: run', `args: ${text}`)))).toEqual([
      ['warning', 4, 'value.argsAsText'],
    ]);
  });

  test.each([
    ['', { transport: 'http', sse_fallback: true }],
    ['transport: streamable-http', { transport: 'http', sse_fallback: false }],
    ['transport: SSE', { transport: 'sse' }],
    ['command: run', { transport: 'http' }],
    ['ssl_verify: "no"', { ssl_verify: false }],
    ['ssl_verify: /etc/ca.pem', { ssl_verify: '/etc/ca.pem' }],
  ])('a url with %j', (line, expected) => {
    expect(written(entry('url: https://x.test/mcp', line))).toMatchObject(expected);
  });

  test('toolsets and the model are read, and never judged', () => {
    expect(parseConfig('tools: {enabled: [web, mcp-a], disabled: b, other: 1}\nmodel: m')).toMatchObject({
      toolsets: { enabled: ['web', 'mcp-a'], disabled: ['b'] },
      model: { default: 'm', provider: null },
      problems: [],
    });
    expect(parseConfig('tools: 3\nmodel: [1]')).toMatchObject({ model: null, problems: [] });
  });
});

describe('a bad entry is reported and leaves the others running', () => {
  test.each([
    [['command: npx -y server'], 3, 'entry.commandLine'],
    [['command: https://x.test/mcp'], 3, 'entry.commandIsUrl'],
    [['command: [npx, server]'], 3, 'value.single'],
    [['command: “npx”'], 3, 'value.curlyQuotes'],
    [['args: [x]'], 2, 'entry.noEndpoint'],
    [['url: x.test/mcp'], 3, 'value.url'],
    [['command: run', 'transport: sse'], 4, 'entry.transportNeeds'],
    [['command: run', 'timeout: 30s'], 4, 'value.seconds'],
    [['command: run', 'timeout: -1'], 4, 'value.seconds'],
    [['command: run', 'sampling: {max_rpm: 1.5}'], 4, 'value.count'],
    [['command: run', 'env: [A=b]'], 4, 'value.pairs'],
    [['command: run', 'tools: [x]'], 4, 'key.group'],
    [['command: run', 'args: say "hello'], 4, 'value.argsUnreadable'],
    [['command: run', 'args:', '- Accept: json'], 5, 'value.item'],
    [['command: run', 'args:', '- one', '  - two'], 5, 'indent.folded'],
    [['url: https://x.test', 'headers: {A: "x\\r\\nB: y"}'], 4, 'value.pairValue'],
  ])('%j', (keys, line, id) => {
    const parsed = parseConfig(`${entry(...keys)}  b: {command: run}\n`);
    expect(brief(parsed)).toEqual([['error', line, id]]);
    expect(parsed.entries.get('a').problem).toBe(parsed.problems[0]);
    expect(usable(parsed)).toEqual(['b']);
  });
});

describe('a problem says what to write instead', () => {
  test.each([
    [entry('command: run', 'conect_timeout: 1'), 4, "Did you mean 'connect_timeout'"],
    [entry('command: run', 'tools: {exlude: x}'), 4, "Did you mean 'exclude'"],
    [entry('command: run', 'type: stdio'), 4, "Did you mean 'transport'"],
    [entry('command: run', 'tools:', 'include: [x]'), 5, "Write 'tools:' and indent 'include'"],
    [entry('command: run', 'tools:', '  timeout: 3'), 5, "Indent it like 'tools'"],
    [entry('command: run', 'env:', '  timeout: 3'), 5, "indent it like 'env'"],
    [entry('command: run', 'b:', '  command: run'), 4, 'inside another entry'],
    [`${entry('command: run')}  timeout: 3\n`, 4, 'Indent it under its server'],
    [`${entry('command: run')}b:\n  command: run\n`, 4, "outside 'mcp_servers'"],
    ['agent:\n  mcp_servers:\n    a: {command: run}', 2, 'Remove its indent'],
    ['mcpServers:\n  a: {command: run}', 1, "Write 'mcp_servers'"],
    [entry('command: one', 'command: two'), 4, 'line 3 is ignored'],
    [`${entry('command: one')}  a: {command: two}\n`, 4, 'line 2 is ignored'],
    [`${entry('command: one')}mcp_servers:\n`, 4, 'with its servers: a.'],
    [entry('command: /usr/bin/python -m server'), 3, "under 'args'"],
    [entry('command: run', 'auth: oauth'), 4, 'is for remote servers'],
    [entry('command: run', 'tools:', '  exclude: x, y'), 5, 'write [a, b]'],
  ])('%j', (text, line, advice) => {
    expect(parseConfig(text).problems).toMatchObject([{ line, message: expect.stringContaining(advice) }]);
  });

  test.each(['C:\\Program Files\\node\\npx.cmd', '/Applications/My App.app/run', '${TOOLS}/my server'])(
    'the path %s is not taken for a command line',
    (path) => expect(parseConfig(entry(`command: ${path}`)).problems).toEqual([]),
  );

  test('of duplicates the later wins', () => {
    expect(written(`${entry('command: one', 'timeout: 1')}  a: {command: two}\n`)).toMatchObject({
      command: 'two',
      timeout: 120,
    });
  });

  test.each([
    ['mcp_servers:\n\ta:\n', 2, 'syntax.tab'],
    ['mcp_servers:\n\u00a0\u00a0a:\n\u00a0\u00a0\u00a0\u00a0command: run\n', 2, 'syntax.wideSpace'],
    [entry('command:\u00a0run', 'args: [x]'), 3, 'syntax.wideSpace'],
    [entry('command: run', '  args: [x]'), 3, 'syntax.indentOrColon'],
    [entry('command：run', 'args: [x]'), 3, 'syntax.colon'],
    [entry('command: "C:\\Users\\run.exe"'), 3, 'syntax.backslash'],
    [entry('args: [-y, @scope/name]'), 3, 'syntax.needsQuotes'],
    [entry('args: [--token, ${TOKEN}]'), 3, 'syntax.variableInBrackets'],
    [entry('tools: {include: [*_issue]}'), 3, 'syntax.unknownAlias'],
    ['a: &loop\n  b: *loop\n', 2, 'syntax.unknownAlias'],
    ['a: 1\n---\nb: 2\n', 3, 'syntax.documents'],
    ['mcp_servers:\n  - name: a\n', 1, 'layout.serversNotABlock'],
    ['just words', 1, 'layout.notABlock'],
  ])('%j does not parse', (text, line, id) => {
    expect(parseConfig(text).parses).toBe(false);
    expect(brief(parseConfig(text))).toEqual([['error', line, id]]);
  });

  test('no damage to a file makes the reader throw or quote a value', () => {
    const secret = 'Zq9'.repeat(8);
    const text = entry(
      'url: https://x.test',
      'headers:',
      `  Authorization: Bearer ${secret}`,
      'oauth:',
      `  client_secret: "${secret}"`,
    );
    const damage = fc.tuple(fc.nat(text.length), fc.nat(2), fc.constantFrom('', ...' \t"\'[]{},:*&!|#-'));
    fc.assert(
      fc.property(damage, ([at, cut, insert]) => {
        const { problems } = parseConfig(text.slice(0, at) + insert + text.slice(at + cut));
        expect(JSON.stringify(problems)).not.toContain(secret);
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});

describe('limits', () => {
  const servers = (count) =>
    lines('mcp_servers:', ...Array.from({ length: count }, (_, n) => `  s${n}: {command: run}`));
  const bomb = lines(
    'n0: &n0 [x, x]',
    ...Array.from({ length: 40 }, (_, n) => `n${n + 1}: &n${n + 1} [*n${n}, *n${n}]`),
  );

  test('1,000 servers are read and 1,001 refused', () => {
    expect(usable(parseConfig(servers(1000)))).toHaveLength(1000);
    expect(brief(parseConfig(servers(1001)))).toEqual([['error', 1002, 'file.tooManyServers']]);
  });

  test('a file over 5 MB is refused', () => {
    expect(brief(parseConfig('#'.repeat(5 * 2 ** 20 + 1)))).toEqual([['error', 1, 'file.tooLarge']]);
  });

  test('an alias bomb costs only the entry that uses it', () => {
    const parsed = parseConfig(`${bomb}${entry('command: run', 'args: *n40')}  b: {command: run}\n`);
    expect(brief(parsed)).toEqual([['error', 43, 'file.aliases']]);
    expect(usable(parsed)).toEqual(['b']);
  });

  test('endless nesting is refused', () => {
    expect(brief(parseConfig(`a: ${'['.repeat(20_000)}${']'.repeat(20_000)}`))).toEqual([
      ['error', 1, 'syntax.tooDeep'],
    ]);
  });
});

test('a variable in a form that is not expanded gets a warning, unless a shell may read it', () => {
  const text = entry('command: sh', `args: [-c, 'run \${A:-1}']`, 'env:', '  B: ${B:-2}', '  C: ${input:c}');
  expect(brief(parseConfig(text))).toEqual([
    ['warning', 6, 'variable.foreign'],
    ['warning', 7, 'variable.foreign'],
  ]);
});
