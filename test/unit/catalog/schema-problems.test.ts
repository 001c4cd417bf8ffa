import { expect, test } from 'vitest';
import { schemaProblems } from '#core/catalog/schemas/problems';

const problemsOf = (inputSchema) =>
  schemaProblems({ name: 'tool', inputSchema }).map(({ rule, where }) => `${rule} ${where.slice(12)}`.trim());
const withField = (a) => ({ type: 'object', properties: { a } });

test.each([
  [{ type: 'object' }, 'noProperties'],
  [{ ...withField({}), anyOf: [{}] }, 'topLevelChoice anyOf'],
  [{ ...withField({}), not: {} }, 'topLevelEnum not'],
  [{ properties: { 'filter[id]': {} } }, 'propertyName properties.filter[id]'],
  [withField({ anyOf: [{ type: 'null' }, { type: ['string', 'array'] }] }), 'noItems properties.a.anyOf.1'],
  [
    withField({ type: 'object', required: ['toString'] }),
    'undeclaredRequired properties.a.required.toString',
  ],
  [withField({ type: 'array', items: { type: 'str' } }), 'unknownType properties.a.items.type'],
  [withField({ type: 'array', items: [{}] }), 'oldDraft properties.a.items'],
  [withField({ type: 'string', required: true }), 'oldDraft properties.a.required'],
  [withField({ minimum: 0, exclusiveMinimum: true }), 'oldDraft properties.a.exclusiveMinimum'],
  [withField({ $ref: '#/$defs/gone' }), 'brokenReference properties.a.$ref'],
])('%j has the problem “%s”', (schema, problem) => {
  expect(problemsOf(schema)).toEqual([problem]);
});

test('data and property names that look like keywords are no problem', () => {
  const properties = {
    type: { enum: [{ type: 'array' }], default: { required: true } },
    required: { anyOf: [{ $ref: '#/$defs/flag' }, { type: 'null' }] },
  };
  const $defs = { flag: { type: 'boolean' } };
  expect(problemsOf({ type: 'object', properties, required: ['type'], $defs })).toEqual([]);
});
