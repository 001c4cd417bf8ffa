import { describe, expect, test } from 'vitest';
import { exportTools } from '#core/catalog/schemas/export';
import { tool } from '../../support/catalog';

const exported = (definition, format) => exportTools([{ name: 'mcp_s_t', definition }], format)[0];
const repaired = (inputSchema) => exported(tool('t', { inputSchema }), 'anthropic').input_schema;
const property = (schema, rest = {}) => repaired({ properties: { p: schema }, ...rest }).properties.p;
const STRING = { type: 'string' };

test('each format has its own envelope, and only MCP’s is left unrepaired', () => {
  const definition = tool('t', { description: 'Does it', custom: 1 });
  const named = { name: 'mcp_s_t', description: 'Does it' };
  const schema = { type: 'object', properties: {} };
  expect(exported(definition, 'openai')).toEqual({
    type: 'function',
    function: { ...named, parameters: schema },
  });
  expect(exported(definition, 'anthropic')).toEqual({ ...named, input_schema: schema });
  expect(exported(definition, 'mcp')).toEqual({ ...named, inputSchema: { type: 'object' }, custom: 1 });
});

test.each([
  [{ type: 'object' }, { type: 'object', properties: {} }],
  [{ properties: { a: STRING } }, { type: 'object', properties: { a: STRING } }],
  [{ type: ['array', 'null'] }, { type: ['array', 'null'], items: {} }],
  [{ items: { type: 'array' } }, { type: 'array', items: { type: 'array', items: {} } }],
  [{ items: [STRING] }, { type: 'array', prefixItems: [STRING], items: {} }],
  [{ anyOf: [{ type: 'array' }] }, { anyOf: [{ type: 'array', items: {} }] }],
  [{ enum: ['a', 'b'] }, { type: 'string', enum: ['a', 'b'] }],
  [{ enum: ['a', 1] }, { enum: ['a', 1] }],
  [{ description: 'Any value' }, { description: 'Any value' }],
  [{ type: 'string', required: true }, STRING],
  [{ type: 'any', description: 'A value' }, { description: 'A value' }],
  [{ type: 'int' }, { type: 'integer' }],
  [{ type: 'String' }, STRING],
  [{ type: ['str', 'string', null] }, { type: ['string', 'null'] }],
  [{ type: ['string', 'Date'] }, {}],
  [
    { type: 'list', items: { type: 'dict' } },
    { type: 'array', items: { type: 'object', properties: {} } },
  ],
  [
    { type: 'Colour', enum: ['red'] },
    { type: 'string', enum: ['red'] },
  ],
])('the parameter %j becomes %j', (schema, expected) => {
  expect(property(schema)).toEqual(expected);
});

test('required keeps only what is declared, by the schema or its branches', () => {
  expect(repaired({ properties: { a: STRING }, required: ['a', 'a', 'toString'] }).required).toEqual(['a']);
  expect(repaired({ required: ['gone'] })).not.toHaveProperty('required');
  const either = { type: 'object', properties: { a: STRING }, anyOf: [{ required: ['a'] }] };
  expect(property(either)).toEqual(either);
});

test('properties named like keywords, and data shaped like schemas, are left alone', () => {
  const names = ['type', 'properties', 'required', 'items', '$ref', 'definitions', 'anyOf', '__proto__'];
  const described = { type: 'string', default: { type: 'array', $ref: '#' } };
  const properties = Object.fromEntries(names.map((name) => [name, described]));
  const schema = { type: 'object', properties, required: names };
  expect(JSON.stringify(repaired(schema))).toBe(JSON.stringify(schema));
});

test('branches at the top are merged into one object', () => {
  const branch = (kind, name) => ({
    properties: { kind: { const: kind }, [name]: STRING },
    required: ['kind', name],
  });
  const allOf = [{ properties: { id: STRING }, required: ['id'] }];
  const kind = { anyOf: ['x', 'y'].map((value) => ({ type: 'string', const: value })) };
  expect(repaired({ allOf, oneOf: [branch('x', 'a'), branch('y', 'b')] })).toEqual({
    type: 'object',
    properties: { id: STRING, kind, a: STRING, b: STRING },
    required: ['id', 'kind'],
  });
});

describe('a $ref', () => {
  test('is inlined, under the words beside it', () => {
    const $defs = { 'a/b c': { type: 'string', description: 'General' } };
    const p = { $ref: '#/$defs/a~1b%20c', description: 'Particular' };
    expect(repaired({ $defs, properties: { p } })).toEqual({
      type: 'object',
      properties: { p: { type: 'string', description: 'Particular' } },
    });
  });

  test('at the top is inlined too', () => {
    const schema = {
      $ref: '#/definitions/A',
      definitions: { A: { properties: { a: STRING }, required: ['a'] } },
    };
    expect(repaired(schema)).toEqual({ type: 'object', properties: { a: STRING }, required: ['a'] });
  });

  test.each(['#/$defs/gone', '#/%', '#/__proto__', 'https://x.example/a.json'])(
    'to %s accepts anything',
    ($ref) => {
      expect(property({ $ref })).toEqual({});
    },
  );

  test('is cut where it recurs', () => {
    const $defs = { node: { type: 'object', properties: { next: { $ref: '#/$defs/node' } } } };
    expect(property({ $ref: '#/$defs/node' }, { $defs }).properties.next).toEqual({
      type: 'object',
      properties: {},
    });
  });

  test.each([
    [
      'explodes',
      40,
      (next) => ({ properties: Object.fromEntries([...'abcdefghij'].map((key) => [key, next])) }),
    ],
    ['explodes through branches', 40, (next) => ({ anyOf: [next, next, next], allOf: [next, next] })],
    ['chains without end', 50_000, (next) => next],
  ])('that %s gives a schema of bounded size', (_, length, link) => {
    const links = Array.from({ length }, (_, at) => [at, link({ $ref: `#/$defs/${at + 1}` })]);
    const text = JSON.stringify(repaired({ $ref: '#/$defs/0', $defs: Object.fromEntries(links) }));
    expect(text.length).toBeLessThan(300_000);
    expect(text).not.toContain('$ref');
  });
});
