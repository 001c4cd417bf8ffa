import { describe, expect, test, vi } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { applyOperations } from '#core/editing/yaml/apply-operations';
import { redactor } from '#core/editing/secrets/redact';
import { requireNoNewErrors } from '#core/editing/yaml/validate';
import { parseConfig } from '#core/config/parse';

// A parse is nearly all the cost of an edit, so counting them stands in for a clock.
vi.mock('yaml', async (original) => {
  const yaml = await original();
  return { ...yaml, parseAllDocuments: vi.fn(yaml.parseAllDocuments) };
});

function parsesIn(work) {
  parseAllDocuments.mockClear();
  work();
  return parseAllDocuments.mock.calls.length;
}

const add = (server) => ({ op: 'add', server, entry: { command: 'run', env: { NAME: server } } });
const many = (count, make) => Array.from({ length: count }, (_, index) => make(`s${index}`));

test('an edit, its checks and the reload parse the old text once and the new text once', () => {
  const before = 'mcp_servers:\n  a: {command: once}\n';
  const parses = parsesIn(() => {
    const after = applyOperations(before, [{ op: 'set', server: 'a', path: ['timeout'], value: 9 }]);
    requireNoNewErrors(before, after);
    expect(parseConfig(after).entries.get('a').written.timeout).toBe(9);
  });
  expect(parses).toBe(2);
});

describe('adding many servers', () => {
  test('takes three parses, however many they are', () => {
    expect(parsesIn(() => applyOperations('mcp_servers:\n  a: {command: many}\n', many(300, add)))).toBe(3);
  });

  test.each([
    ['an empty file', ''],
    ['a placeholder', 'mcp_servers: {}\nmodel: m\n'],
    ['a name with no entry yet', 'mcp_servers:\r\n  s2: # soon\r\n  a:\r\n    command: a\r\n    # end\r\n'],
    ['an alias', 'x: &all\n  a: {command: a}\nmcp_servers: *all\n'],
    ['JSON', '{\n  "mcp_servers": {\n    "a": {"command": "a"}\n  }\n}'],
  ])('to %s writes what adding them one by one does', (_, text) => {
    const oneByOne = many(4, add).reduce((last, step) => applyOperations(last, [step]), text);
    expect(applyOperations(text, many(4, add))).toBe(oneByOne);
  });

  test('refuses a name that comes twice', () => {
    expect(() => applyOperations('', ['a', 'b', 'b'].map(add))).toThrow('already');
  });
});

test('many secrets leave a text in one parse, and one that holds another goes whole', () => {
  const clean = redactor(many(12, (name) => [`secret-${name}`, `\${${name}}`]));
  expect(parsesIn(() => expect(clean('a: secret-s1\nb: secret-s11\n')).toBe('a: ${s1}\nb: ${s11}\n'))).toBe(
    1,
  );
});
