import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Payload } from '#core/base/payload';
import { itemSpans } from '#core/base/spans';

const seeded = { seed: 7411, numRuns: 300 };
const objects = fc.dictionary(
  fc.string({ unit: 'binary-ascii' }),
  fc.jsonValue({ stringUnit: 'binary-ascii' }),
);
const indents = fc.constantFrom('', '  ', '\t');
const roundTrip = (value) => JSON.parse(JSON.stringify(value));

test('a member that is not changed keeps its text, long integers included', () => {
  const payload = Payload.parse('{"id": 1, "params": {"chat": 1187654321098765432, "ratio": 1.50}}');
  expect(payload.with({ id: 'a' }).text).toBe(
    '{"params":{"chat": 1187654321098765432, "ratio": 1.50},"id":"a"}',
  );
  expect(payload.member('params').source('chat')).toBe('1187654321098765432');
});

test('of two equal keys, the one that is read is the one that is forwarded', () => {
  const payload = Payload.parse('{"name": "allowed", "n\\u0061me": "other"}');
  expect(payload.source('name')).toBe('"other"');
  expect(payload.with({ name: 'checked' }).text).toBe('{"name":"checked"}');
});

test.each(['[]', '3', 'null', '{', ''])('%j is refused', (text) => {
  expect(() => Payload.parse(text)).toThrow(SyntaxError);
});

test('every member is found in any object, however it is spaced', () => {
  const property = fc.property(objects, indents, (object, indent) => {
    const payload = Payload.parse(JSON.stringify(object, null, indent));
    for (const key of Object.keys(object))
      expect(JSON.parse(payload.source(key))).toEqual(roundTrip(object[key]));
  });
  fc.assert(property, seeded);
});

test('text and value agree after any change', () => {
  const property = fc.property(objects, objects, indents, (object, changes, indent) => {
    const changed = Payload.parse(JSON.stringify(object, null, indent)).with(changes);
    expect(JSON.parse(changed.text)).toEqual(roundTrip({ ...object, ...changes }));
    expect(roundTrip(changed.value)).toEqual(JSON.parse(changed.text));
  });
  fc.assert(property, seeded);
});

test('every item is found in any array', () => {
  const property = fc.property(fc.array(fc.jsonValue()), indents, (items, indent) => {
    const text = JSON.stringify(items, null, indent);
    expect(itemSpans(text).map(({ start, end }) => JSON.parse(text.slice(start, end)))).toEqual(
      roundTrip(items),
    );
  });
  fc.assert(property, seeded);
});
