import { expect, test } from 'vitest';
import { diffTools, pinOf } from '#core/catalog/listing/changes';
import { tool } from '../../support/catalog';

test('a pin ignores key order and fields that a model does not read', () => {
  const ordered = tool('t', { inputSchema: { type: 'object', properties: { a: {}, b: {} } } });
  const shuffled = {
    inputSchema: { properties: { b: {}, a: {} }, type: 'object' },
    name: 't',
    _meta: { n: 1 },
  };
  expect(pinOf(shuffled)).toBe(pinOf(ordered));
});

test.each([
  { name: 'u' },
  { description: '\u200b' },
  { inputSchema: JSON.parse('{"type": "object", "__proto__": {}}') },
  { outputSchema: { type: 'object' } },
  { annotations: { readOnlyHint: true } },
])('a pin changes with %j', (change) => {
  expect(pinOf(tool('t', change))).not.toBe(pinOf(tool('t')));
});

test('a diff gives what was added, removed and changed, with before and after', () => {
  const [before, after] = [tool('edited'), tool('edited', { description: 'New' })];
  expect(diffTools([tool('same'), tool('old'), before], [after, tool('new'), tool('same')])).toEqual({
    added: [tool('new')],
    removed: [tool('old')],
    changed: [{ before, after }],
  });
});

test('a list in another order has not changed', () => {
  expect(diffTools([tool('a'), tool('b')], [tool('b'), tool('a')])).toBeNull();
});
