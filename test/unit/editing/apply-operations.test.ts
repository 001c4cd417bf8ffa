import { describe, expect, test } from 'vitest';
import { applyOperations } from '#core/editing/yaml/apply-operations';
import { parseConfig } from '#core/config/parse';
import { operationSchema } from '#shared/edits';

const set = (key, value, server = 'a') => ({ op: 'set', server, path: key.split('.'), value });
const unset = (key, server = 'a') => ({ op: 'unset', server, path: key.split('.') });
const addItem = (key, item) => ({ op: 'add-item', server: 'a', path: key.split('.'), item });
const removeItem = (key, item) => ({ op: 'remove-item', server: 'a', path: key.split('.'), item });
const add = { op: 'add', server: 'new', entry: { command: 'run', args: ['-y', '3.10'] } };
const remove = { op: 'remove', server: 'a' };
const rename = { op: 'rename', server: 'a', to: 'z' };
const added = '  new:\n    command: run\n    args: [-y, "3.10"]\n';

/** `«old¦new»` marks the only text that the operation may change. */
function check(_name, operation, marked) {
  const side = (group) => marked.replace(/«([^¦]*)¦([^»]*)»/g, group);
  expect(applyOperations(side('$1'), [operation].flat())).toBe(side('$2'));
}
const inEntry = (name, operation, lines) =>
  check(name, operation, `mcp_servers:\n  a:\n    command: x\n${lines}  b: {command: y}\n`);

describe('an edit changes only the bytes of the value edited', () => {
  test.each([
    ['keeps the comment', set('timeout', 9), '    timeout:   «30¦9»  # slow\n'],
    ['keeps single quotes', set('cwd', "it's"), "    cwd: '«/x¦it''s»'\n"],
    ['keeps double quotes', set('cwd', '/y'), '    cwd: "«/x¦/y»"\n'],
    [
      'keeps a block scalar',
      set('env.K', 'c\nd\n'),
      '    env:\n      K: | # pem\n        «a¦c\n        d»\n',
    ],
    ['leaves a block scalar that cannot hold it', set('cwd', ' y'), '    cwd: «>-¦" y"» # c\n«      x\n¦»'],
    ['fills a key with no value', set('timeout', 9), '    timeout:«¦ 9» # later\n'],
    ['fills a section with no value', set('env.A', 'b'), '    env: # later\n«¦      A: b\n»'],
    ['stays in braces', set('env.A', 'b'), '    env: {«¦A: b»}\n'],
    ['leaves a value that says so already', set('enabled', false), '    enabled: No\n'],
    ['quotes what Hermes misread', set('env.C', 'no'), '    env: {C: «no¦"no"»}\n'],
    [
      'changes one item',
      set('args', ['-p', '3.10', 'c']),
      '    args:\n    - -p # why\n    - 3.10\n    - «b¦c» # this\n',
    ],
    ['changes one variable', set('env', { A: '1', B: 'c' }), '    env:\n      A: 1 # one\n      B: «b¦c»\n'],
    ['quotes an item like its neighbours', addItem('args', 'c'), "    args: ['a', 'b'«¦, 'c'»]\n"],
    [
      'keeps a comment by its item',
      addItem('args', 'c'),
      '    args: [\n      b«¦,» # b\n«¦      c\n»     ]\n',
    ],
    ['turns one name into a list', addItem('tools.include', 'c'), '    tools: {include: «b¦[b, c]»}\n'],
    [
      'leaves an empty include empty',
      removeItem('tools.include', 'b'),
      '    tools:\n      include:«¦ []» # c\n«        - b\n¦»',
    ],
    ['drops a section with its last key', unset('tools.exclude'), '«    tools:\n      exclude: [b]\n¦»'],
    ['keeps a section that has a comment', unset('env.A'), '    env:«¦ {}» # mine\n«      A: b\n¦»'],
    ['edits the later duplicate', set('timeout', 9), '    timeout: 1\n    timeout: «2¦9»\n'],
    ['removes both duplicates', unset('timeout'), '«    timeout: 1\n    timeout: 2\n¦»'],
    ['adds after a kept blank line', set('lazy', true), '    cwd: |+\n      x\n\n«¦    lazy: true\n»'],
  ])('%s', inEntry);

  test.each([
    ['an empty file', add, `«¦mcp_servers:\n${added}»`],
    ['only comments', add, `# mine\n«¦mcp_servers:\n${added}»`],
    ['a bare document marker', add, `---\n«¦mcp_servers:\n${added}»`],
    ['a closing document marker', add, `model: m\n«¦mcp_servers:\n${added}»---\n`],
    ['no final newline', add, `model: m«¦\nmcp_servers:\n${added.trimEnd()}»`],
    ['its last server removed', remove, 'mcp_servers:«\n  a: {command: x}¦»'],
    ['everything commented out', add, `mcp_servers:\n«¦${added}»#  old:\n`],
    ['empty braces', add, `mcp_servers:« {}¦» # none\n«¦${added}»`],
    ['empty brackets', add, `mcp_servers:« []¦»\n«¦${added}»`],
    [
      'a commented-out key',
      add,
      `mcp_servers:\n  a:\n    command: x\n    # timeout: 5\n«¦${added}»\n# Display\n`,
    ],
    [
      'BOM, CRLF, four spaces and unindented lists',
      add,
      '\ufeffmcp_servers:\r\n    文件:\r\n        args:\r\n        - x\r\n«¦    new:\r\n        command: run\r\n        args:\r\n        - -y\r\n        - "3.10"\r\n»',
    ],
    [
      'JSON',
      set('env.A', 'b'),
      '{\n\t"mcp_servers": {\n\t\t"a": {\n\t\t\t"command": "x"«¦,\n\t\t\t"env": {\n\t\t\t\t"A": "b"\n\t\t\t}»\n\t\t}\n\t}\n}\n',
    ],
    ['a hidden block', remove, 'mcp_servers:\n  a: {command: old}\nmcp_servers:«\n  a: {command: x}¦ {}»\n'],
    ['a hidden entry', rename, 'mcp_servers:\n  «a¦z»: {command: old}\n  "«a¦z»": {command: x}\n'],
    [
      'toolsets',
      rename,
      'tools: {enabled: [a«¦, mcp-z»], disabled: [mcp-«a¦z»]}\nmcp_servers:\n  «a¦z»: {command: x}\n',
    ],
  ])('in a file with %s', check);
});

describe('editing an inherited value overrides it in that entry alone', () => {
  const shared = 'x: &base\n  timeout: 600\n  env: &env {A: a, B: b}\nmcp_servers:\n  a:\n';
  test.each([
    ['a merged value', set('timeout', 9), `${shared}    <<: *base\n«¦    timeout: 9\n»`],
    [
      'a key of a merged map',
      set('env.A', 'z'),
      `${shared}    <<: *base\n«¦    env:\n      A: z\n      B: b\n»`,
    ],
    [
      'a key of an alias',
      set('env.A', 'z'),
      `${shared}    env:« *env¦» # c\n«¦      <<: *env\n      A: z\n»`,
    ],
    [
      'unsetting a merged value, with no null for Hermes to trip on',
      unset('timeout'),
      `${shared}«    <<: *base\n¦    env:\n      A: a\n      B: b\n»`,
    ],
    ['unsetting a key of an alias', unset('env.A'), `${shared}    env:« *env¦\n      B: b»\n`],
    [
      'an anchor in use',
      set('env.A', 'z'),
      'mcp_servers:\n  a: {env:« &e¦» {A: «a¦z»}}\n  b: {env: «*e¦&e {A: a}»}\n  c: {env: *e}\n',
    ],
    [
      'an anchor that the edit does not reach',
      set('cwd', 'z'),
      'mcp_servers:\n  a: &a {cwd: «a¦z»}\n  b: {<<: *a, cwd: b}\n',
    ],
    [
      'removing an anchor in use',
      remove,
      'mcp_servers:\n«  a: &a {lazy: yes}\n¦»  b: {<<: «*a¦&a {lazy: yes}»}\n',
    ],
    [
      'removing a merged server',
      remove,
      'x: &s {a: {cwd: a}, b: {cwd: b}}\nmcp_servers:\n  «<<: *s¦b:\n    cwd: b»\n',
    ],
  ])('%s', check);

  test('unsetting an inherited value gives the default', () => {
    const text = applyOperations(`${shared}    <<: *base\n    command: x\n    timeout: 5\n`, [
      unset('timeout'),
    ]);
    expect(parseConfig(text).entries.get('a').written).toMatchObject({ timeout: 120, env: { A: 'a' } });
  });

  test('aliases of aliases are neither compared nor written out in full', () => {
    const levels = Array.from({ length: 40 }, (_, at) => `l${at + 1}: &l${at + 1} [*l${at}, *l${at}]\n`);
    const text = `l0: &l0 x\n${levels.join('')}mcp_servers:\n  a: &a {cwd: a, env: *l40}\n  b: {<<: *a, cwd: b}\n`;
    expect(applyOperations(text, [set('cwd', 'z')])).toBe(text.replace('cwd: a', 'cwd: z'));
    expect(() => applyOperations(text, [remove])).toThrow('edit it by hand');
  });
});

test.each([
  'on',
  'no',
  'y',
  '3.10',
  '0123',
  '0o17',
  '1:30',
  '1e3',
  '2026-01-05',
  '2026-1-5 1:00:00 +35',
  '~',
  '<<',
  '=',
])('the string "%s" is written quoted', (text) => inEntry('', set('cwd', text), `    cwd: «x¦"${text}"»\n`));

test('an empty text is written quoted as a variable’s value, and removes a key', () => {
  inEntry('', set('env.A', ''), '    env:\n      A: «x¦""»\n');
  inEntry('', set('cwd', ''), '«    cwd: x\n¦»');
});

test('names with dots and names such as __proto__ stay text', () => {
  const sent = JSON.parse('{"op":"add","server":"__proto__","entry":{"env":{"__proto__":"a"}}}');
  const operations = [
    operationSchema.parse(sent),
    { op: 'set', server: '__proto__', path: ['env', 'a.b'], value: 'c' },
  ];
  check('', operations, '«¦mcp_servers:\n  __proto__:\n    env:\n      __proto__: a\n      a.b: c\n»');
});

test.each([
  ['a taken name', { ...add, server: 'a' }, "already a server named 'a'"],
  ['a rename to a taken name', { ...rename, to: 'b' }, "already a server named 'b'"],
  ['an unknown server', set('timeout', 1, 'c'), "no server named 'c'"],
  ['a key under a scalar', set('command.x', 1), 'a.command holds a single value'],
  ['an item for a command line', addItem('args', 'x'), 'a.args is not written as a list'],
  ['a change that would reach another key', rename, 'a cannot be changed without altering something else'],
])('refuses %s', (_name, operation, message) => {
  const text = 'mcp_servers:\n  &name a: {command: x, args: -y z}\n  b: {command: *name}\n';
  expect(() => applyOperations(text, [operation])).toThrow(message);
});

test('refuses a file whose lines end in a lone CR rather than taking it for one comment', () => {
  expect(() => applyOperations('# mine\rmcp_servers:\r  a: {command: x}\r', [add])).toThrow(
    'edit it by hand',
  );
});
