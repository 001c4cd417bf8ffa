import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toolFilter } from '#core/catalog/filters';
import { applyOperations } from '#core/editing/yaml/apply-operations';
import { toggleTool } from '#core/editing/toggle-tool';
import { parseConfig } from '#core/config/parse';

const TOOLS = ['get_a', 'get_b', 'get_c', 'put', 'no'];
const file = (tools) => `mcp_servers:\n  s:\n    command: x\n${tools && `    tools: ${tools}\n`}`;
const policyOf = (text) => parseConfig(text).entries.get('s').written.tools;
const toggle = (text, name, on, tools = TOOLS) =>
  applyOperations(text, toggleTool('s', policyOf(text), tools, name, on));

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

test('off and on again leaves the file as it was', () => {
  const off = toggle(file(''), 'put', false);
  expect(off).toBe(`${file('')}    tools:\n      exclude: [put]\n`);
  expect(toggle(off, 'put', true)).toBe(file(''));
});

test('a switch changes its own tool and no other', () => {
  const tools = [...TOOLS, 'get_*', 'p[u]t'];
  const list = fc.option(fc.subarray([...tools, '*', '*_[ab]', '?o']));
  fc.assert(
    fc.property(list, list, fc.constantFrom(...tools), fc.boolean(), (include, exclude, name, on) => {
      const text = file(JSON.stringify({ include, exclude }));
      const [before, after] = [text, toggle(text, name, on, tools)].map((source) =>
        toolFilter(policyOf(source)),
      );
      expect(tools.map(after)).toEqual(tools.map((tool) => (tool === name ? on : before(tool))));
    }),
    { seed: 4, numRuns: 200 },
  );
});
