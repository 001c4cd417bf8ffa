import { expect, test } from 'vitest';
import { Pins } from '#core/catalog/listing/pins';

const tool = (name, description = 'as approved') => ({ name, description, inputSchema: { type: 'object' } });

function approved(...tools) {
  const pins = new Pins();
  expect(pins.observe(tools, true)).toBeNull();
  return pins;
}

test('the first list counts as approved, and later additions and changes are held', () => {
  const pins = approved(tool('same'), tool('edited'));
  expect(pins.held).toEqual([]);
  pins.observe([tool('same'), tool('edited', 'other'), tool('new')], true);
  expect(pins.held).toMatchObject([
    { before: tool('edited'), after: tool('edited', 'other') },
    { before: null, after: tool('new') },
  ]);
});

test('a tool that changes twice is compared with what was approved, and is released by changing back', () => {
  const pins = approved(tool('a'));
  pins.observe([tool('a', 'second')], true);
  pins.observe([tool('a', 'third')], true);
  expect(pins.held).toMatchObject([{ before: tool('a'), after: tool('a', 'third') }]);
  pins.observe([tool('a')], true);
  expect(pins.held).toEqual([]);
});

test('a held tool cannot get free by vanishing and coming back', () => {
  const pins = approved(tool('a'));
  for (const list of [[tool('a', 'other')], [], [tool('a', 'other')]]) pins.observe(list, true);
  expect([...pins.heldNames]).toEqual(['a']);
});

test('"always allow" ends when its tool changes, even where changes are not held', () => {
  const pins = approved(tool('a'), tool('b'));
  pins.allowed.add('a').add('b');
  pins.observe([tool('a', 'other'), tool('b')], false);
  expect([[...pins.allowed], pins.held]).toEqual([['b'], []]);
});
