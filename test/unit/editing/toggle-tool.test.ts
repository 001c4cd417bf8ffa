import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toolFilter } from '#core/catalog/filters';
import { applyOperations } from '#core/editing/yaml/apply-operations';
import { toggleTools } from '#core/editing/toggle-tool';
import { parseConfig } from '#core/config/parse';

const TOOLS = ['get_a', 'get_b', 'get_c', 'put', 'no'];
const file = (tools) => `mcp_servers:\n  s:\n    command: x\n${tools && `    tools: ${tools}\n`}`;
const policyOf = (text) => parseConfig(text).entries.get('s').written.tools;
const toggle = (text, name, on, tools = TOOLS) =>
  applyOperations(text, toggleTools('s', policyOf(text), tools, [name].flat(), on));

test.each([
  ['{exclude: [put]}', 'no', false, '{exclude: [put, "no"]}'],
  ['{exclude: [get_*]}', 'get_a', false, '{exclude: [get_*]}'],
  ['{exclude: [get_*, "*_c"]}', 'get_a', true, '{exclude: ["*_c", "get_b"]}'],
  ['{include: [get_*], exclude: [put]}', 'put', true, '{include: [get_*, put], exclude: [put]}'],
  ['{include: get_*}', 'get_b', false, '{include: [get_a, get_c]}'],
  ['{include: [put]}', 'put', false, '{include: []}'],
])('in %s, switching %s to %s gives %s', (before, name, on, after) => {
  expect(toggle(file(before), name, on)).toBe(file(after));
});

test('many switches at once keep the comments of a list', () => {
  const before = file('\n      exclude:\n        - put # it deletes');
  expect(toggle(before, ['get_a', 'get_b'], false)).toBe(`${before}        - get_a\n        - get_b\n`);
});

test('off and on again leaves the file as it was', () => {
  const off = toggle(file(''), 'put', false);
  expect(off).toBe(`${file('')}    tools:\n      exclude: [put]\n`);
  expect(toggle(off, 'put', true)).toBe(file(''));
});

test('switches change their own tools and no other', () => {
  const tools = [...TOOLS, 'get_*', 'p[u]t'];
  const list = fc.option(fc.subarray([...tools, '*', '*_[ab]', '?o']));
  fc.assert(
    fc.property(list, list, fc.subarray(tools), fc.boolean(), (include, exclude, names, on) => {
      const text = file(JSON.stringify({ include, exclude }));
      const [before, after] = [text, toggle(text, names, on, tools)].map((source) =>
        toolFilter(policyOf(source)),
      );
      expect(tools.map(after)).toEqual(tools.map((tool) => (names.includes(tool) ? on : before(tool))));
    }),
    { seed: 4, numRuns: 200 },
  );
});
