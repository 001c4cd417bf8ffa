import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readDraft, startDraft } from '../../../renderer/ui/schema-form/draft';
import { shapeOf } from '../../../renderer/ui/schema-form/shape';
import { writeDraft } from '../../../renderer/ui/schema-form/write';

const object = (properties, required = []) => ({ type: 'object', properties, required });

function untouched(schema) {
  const shape = shapeOf(schema);
  return writeDraft(shape, startDraft(shape, true));
}

test('an untouched form sends its defaults and required switches, and nothing else', () => {
  const schema = object(
    {
      text: { type: 'string' },
      size: { type: 'integer', default: 0 },
      force: { type: 'boolean' },
      dry: { type: 'boolean' },
      nested: object({ deep: { type: 'string' } }, ['deep']),
    },
    ['force'],
  );
  expect(untouched(schema)).toEqual({ json: '{"size":0,"force":false}', mistakes: new Map() });
});

test('a long integer is exact as a default, a choice and a bound', () => {
  const long = 2n ** 63n - 1n;
  const schema = object({ id: { type: 'integer', default: long }, kind: { enum: [long], default: long } });
  expect(untouched(schema).json).toBe(`{"id":${long},"kind":${long}}`);
  const tooLarge = object({ id: { type: 'integer', default: long + 1n, maximum: long } });
  expect([...untouched(tooLarge).mistakes.values()]).toEqual([{ rule: 'maximum', limit: long }]);
});

test('a default that was rounded on its way is left to the server', () => {
  expect(untouched(object({ id: { type: 'integer', default: 2 ** 63 } })).json).toBe('{}');
});

test.each([
  [{ type: 'string' }, undefined, 'required'],
  [{ type: 'number' }, '1,5', 'number'],
  [{ type: 'number' }, '007', 'number'],
  [{ type: 'integer' }, '1.5', 'integer'],
  [{ type: 'number', minimum: 1 }, '0', 'minimum'],
  [{ type: 'number', maximum: 1 }, '2', 'maximum'],
  [{ type: 'string', minLength: 2 }, '😀', 'minLength'],
  [{ type: 'array', minItems: 1 }, [], 'minItems'],
  [{}, 'bare words', 'json'],
])('%j refuses %j, and keeps it for the JSON mode', (schema, draft, rule) => {
  const { json, mistakes } = writeDraft(
    shapeOf(object({ value: schema }, ['value'])),
    new Map([['value', draft]]),
  );
  expect([...mistakes.values()]).toMatchObject([{ rule }]);
  expect(String(JSON.parse(json).value)).toBe(String(draft));
});

test.each([
  [{ anyOf: [{ type: 'integer' }, { type: 'null' }] }, 'number'],
  [{ type: ['string', 'null'] }, 'text'],
  [{ allOf: [{ $ref: '#/$defs/colour' }] }, 'choice'],
  [
    {
      oneOf: [
        { const: 1, title: 'One' },
        { const: 2, title: 'Two' },
      ],
    },
    'choice',
  ],
  [{ type: 'array', items: { $ref: '#/$defs/colour' } }, 'choices'],
  [{ anyOf: [{ type: 'string' }, { type: 'number' }] }, 'json'],
  [{ type: 'object' }, 'json'],
  [{ $ref: 'https://example.com/schema' }, 'json'],
  [{ $ref: '#/$defs/loop' }, 'json'],
])('%j gets a control of kind %s', (value, kind) => {
  const $defs = { colour: { enum: ['red', 'blue'] }, loop: { $ref: '#/$defs/loop' } };
  expect(shapeOf({ ...object({ value }), $defs }).properties()[0].shape.kind).toBe(kind);
});

const [a, b] = ['a', 'b'].map((name) => object({ [name]: { type: 'string' } }, [name]));

test.each([
  [{}, []],
  [{ properties: {}, required: [], additionalProperties: false }, []],
  [{ allOf: [a, { $ref: '#/$defs/b' }] }, ['a', 'b']],
  [{ ...b, allOf: [a] }, ['a', 'b']],
  [{ $ref: '#/$defs/b', properties: {} }, ['b']],
  [{ anyOf: [a, { type: 'null' }] }, ['a']],
  [{ ...a, oneOf: [{ required: ['a'] }, { maxProperties: 0 }] }, ['a']],
  [{ allOf: Array.from({ length: 50 }, () => ({ $ref: '#' })) }, []],
  [{ oneOf: [a, b] }, 'json'],
  [{ anyOf: [a, b] }, 'json'],
  [{ allOf: [{ oneOf: [a, b] }, {}] }, 'json'],
  [{ ...a, oneOf: [a, { $ref: '#/$defs/b' }] }, 'json'],
  [{ ...a, if: a, then: b }, 'json'],
  [{ $ref: '#/$defs/gone' }, 'json'],
  [{ required: ['a'] }, 'json'],
  [{ additionalProperties: { type: 'string' } }, 'json'],
])('at the top, %j asks for %j', (schema, expected) => {
  const shape = shapeOf({ type: 'object', ...schema, $defs: { b } });
  expect(shape.properties?.().map(({ name }) => name) ?? shape.kind).toEqual(expected);
});

test('a schema that requires itself, many times over, still gives a small form', () => {
  const names = [...'abcdefghijklmnopqrst'];
  const { mistakes } = untouched(
    object(Object.fromEntries(names.map((name) => [name, { $ref: '#' }])), names),
  );
  expect(mistakes.size).toBeGreaterThan(0);
  expect(mistakes.size).toBeLessThan(1000);
});

test('JSON survives the trip through the form, long integers and odd names included', () => {
  const shape = shapeOf(
    object({
      ['__proto__']: { type: 'string' },
      ids: { type: 'array', items: { type: 'integer' } },
      any: {},
    }),
  );
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), fc.array(fc.bigInt()), fc.json(), (text, ids, any) => {
      const json = `{"__proto__":${JSON.stringify(text)},"ids":[${ids.join(',')}],"any":${any}}`;
      expect(writeDraft(shape, readDraft(shape, json))).toEqual({ json, mistakes: new Map() });
    }),
    { seed: 7 },
  );
});

test.each(['{"other":1}', '{"size":"1"}', '{"size":1,}', '[]'])(
  'the form declines %s rather than lose part of it',
  (json) => {
    expect(readDraft(shapeOf(object({ size: { type: 'number' } })), json)).toBeNull();
  },
);

test('any JSON at all is taken as a schema', () => {
  const keyword = fc.constantFrom(
    'type',
    'properties',
    'items',
    'enum',
    'anyOf',
    '$ref',
    'default',
    'required',
    'const',
  );
  fc.assert(
    fc.property(
      fc.dictionary(keyword, fc.oneof(fc.jsonValue(), fc.constantFrom('object', 'array', '#'))),
      (value) => {
        expect(JSON.parse(untouched(object({ value }, ['value'])).json)).toBeTypeOf('object');
      },
    ),
    { seed: 7, numRuns: 500 },
  );
});
