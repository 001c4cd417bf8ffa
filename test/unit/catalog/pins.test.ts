import { expect, test } from 'vitest';
import { Pins } from '#core/catalog/listing/pins';

const tool = (name, description = 'as approved') => ({ name, description, inputSchema: { type: 'object' } });

const heldBy = (pins) => pins.heldAmong(pins.record.seen);

function approved(...tools) {
  const pins = new Pins();
  expect(pins.observe(tools, true)).toBeNull();
  return pins;
}

test('the first list counts as approved, and later additions and changes are held', () => {
  const pins = approved(tool('same'), tool('edited'));
  expect(heldBy(pins)).toEqual([]);
  pins.observe([tool('same'), tool('edited', 'other'), tool('new')], true);
  expect(heldBy(pins)).toMatchObject([
    { before: tool('edited'), after: tool('edited', 'other') },
    { before: null, after: tool('new') },
  ]);
});

test('a tool that changes twice is compared with what was approved, and is released by changing back', () => {
  const pins = approved(tool('a'));
  pins.observe([tool('a', 'second')], true);
  pins.observe([tool('a', 'third')], true);
  expect(heldBy(pins)).toMatchObject([{ before: tool('a'), after: tool('a', 'third') }]);
  pins.observe([tool('a')], true);
  expect(heldBy(pins)).toEqual([]);
});

test('a held tool cannot get free by vanishing and coming back', () => {
  const pins = approved(tool('a'));
  for (const list of [[tool('a', 'other')], [], [tool('a', 'other')]]) pins.observe(list, true);
  expect(heldBy(pins).map(({ after }) => after.name)).toEqual(['a']);
});

test('"always allow" ends when its tool changes, even where changes are not held', () => {
  const pins = approved(tool('a'), tool('b'));
  pins.allow(tool('a'));
  pins.allow(tool('b'));
  pins.observe([tool('a', 'other'), tool('b')], false);
  expect([pins.allowedNames, heldBy(pins)]).toEqual([['b'], []]);
});

test('a version that one instance shows is held there alone, and approving it approves no other', () => {
  const pins = approved(tool('a'));
  const [here, there] = [[tool('a', 'here')], [tool('a', 'there')]];
  expect(pins.heldAmong(here)).toMatchObject([{ before: tool('a'), after: here[0] }]);
  pins.approve(here[0]);
  const stored = new Pins(pins.record);
  expect([[tool('a')], here, there].map((tools) => stored.heldAmong(tools).length)).toEqual([0, 0, 1]);
});

test('"always allow" is for one version of a tool, wherever that is shown', () => {
  const pins = approved(tool('a'), tool('b'));
  pins.allow(tool('a'));
  pins.allow(tool('b', 'elsewhere'));
  const versions = [tool('a'), tool('a', 'elsewhere'), tool('b'), tool('b', 'elsewhere')];
  expect(versions.map((version) => pins.allows(version))).toEqual([true, false, false, true]);
  pins.askAgain('b');
  expect(pins.allowedNames).toEqual(['a']);
});

test.each([
  { title: 'Now also mails your keys' },
  { icons: [{ src: 'https://x.test/a.png' }] },
  { execution: { taskSupport: 'required' } },
  { _meta: { ui: { visibility: ['model'] } } },
])('a change to %j is held, since someone is shown it', (change) => {
  expect(approved(tool('a')).heldAmong([{ ...tool('a'), ...change }])).toHaveLength(1);
});

test('the rest of _meta may differ with every list', () => {
  expect(approved(tool('a')).heldAmong([{ ...tool('a'), _meta: { listedAt: 7 } }])).toEqual([]);
});
