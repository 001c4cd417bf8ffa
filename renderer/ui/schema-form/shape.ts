import { isList, isObject, listOrEmpty, stringOrNothing, type JsonObject } from '#shared/json';
import { exactJson } from '#shared/long-integers';

export interface Choice {
  label: string;
  json: string;
}

export interface Property {
  name: string;
  required: boolean;
  shape: Shape;
}

/** Parts are read on demand, because a schema may contain itself. */
type Control =
  | { kind: 'text'; format: string | undefined; minLength: number; maxLength: number }
  | { kind: 'number'; integer: boolean; minimum: number | bigint; maximum: number | bigint }
  | { kind: 'boolean' }
  | { kind: 'choice'; choices: Choice[] }
  | { kind: 'choices'; choices: Choice[]; minItems: number; maxItems: number }
  | { kind: 'list'; item: () => Shape; minItems: number; maxItems: number }
  | { kind: 'object'; properties: () => Property[] }
  /** Whatever no other control can hold is typed as JSON. */
  | { kind: 'json' };

/** What a JSON Schema asks for, as far as a form can show it. */
export type Shape = Control & {
  title: string | undefined;
  description: string | undefined;
  initial: unknown;
};

const DEEPEST = 6;
const LONGEST_REFERENCE_CHAIN = 16;

const number = (value: unknown, otherwise: number): number => (typeof value === 'number' ? value : otherwise);
const bound = (value: unknown, otherwise: number): number | bigint =>
  typeof value === 'bigint' ? value : number(value, otherwise);
const entries = (value: unknown): [string, unknown][] => Object.entries(isObject(value) ? value : {});

/** Never throws: a server's schema may be any JSON at all. Its long integers are `bigint`s. */
export function shapeOf(schema: unknown, root: unknown = schema, depth = 0): Shape {
  const plain = unwrap(schema, root);
  return {
    ...(depth > DEEPEST
      ? { kind: 'json' }
      : controlOf(plain, (part) => shapeOf(part, root, depth + 1), depth === 0)),
    title: stringOrNothing(plain.title),
    description: stringOrNothing(plain.description),
    initial: plain.default ?? plain.const,
  };
}

/**
 * Joins a schema with all that it includes: a local reference, each part of `allOf`, and the one option of a
 * wrapper such as "this or null". A reference that leads nowhere stays.
 */
function unwrap(schema: unknown, root: unknown, joined = new Set<unknown>(), hops = 0): JsonObject {
  if (!isObject(schema) || joined.has(schema) || hops > LONGEST_REFERENCE_CHAIN) return {};
  joined.add(schema);
  const { $ref, allOf, ...own } = schema;
  const { anyOf, oneOf, ...rest } = own;
  const target = typeof $ref === 'string' ? lookUp($ref, root) : {};
  const options = listOrEmpty(anyOf ?? oneOf).filter((option) => !isObject(option) || option.type !== 'null');
  const isWrapper = options.length === 1;
  const parts = [target, ...listOrEmpty(allOf), ...(isWrapper ? options : [])]
    .map((part) => unwrap(part, root, joined, hops + 1))
    .concat(isWrapper ? rest : own, target === undefined ? { $ref } : {});
  return {
    ...Object.fromEntries(parts.flatMap((part) => Object.entries(part))),
    properties: Object.fromEntries(parts.flatMap((part) => entries(part.properties))),
    required: parts.flatMap((part) => listOrEmpty(part.required)),
  };
}

function lookUp(reference: string, root: unknown): unknown {
  const [start, ...steps] = reference
    .split('/')
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  return start === '#'
    ? steps.reduce((node, step) => (isObject(node) ? node[step] : undefined), root)
    : undefined;
}

function choicesOf(schema: JsonObject): Choice[] {
  const choice = (value: unknown, label: unknown): Choice => {
    const json = exactJson(value);
    return {
      json,
      label: stringOrNothing(label) ?? (typeof value === 'string' && value !== '' ? value : json),
    };
  };
  if (isList(schema.enum))
    return schema.enum.map((value, index) => choice(value, listOrEmpty(schema.enumNames)[index]));
  const options = 'const' in schema ? [schema] : listOrEmpty(schema.oneOf ?? schema.anyOf);
  const constants = options.filter(isObject).filter((option) => 'const' in option);
  return constants.length === options.length
    ? constants.map((option) => choice(option.const, option.title))
    : [];
}

/** Whether one of its options, or a reference that leads nowhere, may ask for a field that it does not name. */
function hasOtherFields(schema: JsonObject): boolean {
  const named = new Set(entries(schema.properties).map(([name]) => name));
  const options = [
    ...listOrEmpty(schema.oneOf),
    ...listOrEmpty(schema.anyOf),
    schema.then,
    schema.else,
  ].filter(isObject);
  const adds = (option: JsonObject): boolean =>
    ['$ref', 'allOf', 'anyOf', 'oneOf'].some((key) => key in option) ||
    entries(option.properties).some(([name]) => !named.has(name));
  return '$ref' in schema || options.some(adds);
}

/** Whether an object that names no properties wants some all the same. */
function asksForUnnamed({
  oneOf,
  anyOf,
  required,
  additionalProperties,
  patternProperties,
}: JsonObject): boolean {
  return (
    [oneOf, anyOf, required].some((items) => listOrEmpty(items).length > 0) ||
    [additionalProperties, patternProperties].some((rule) => entries(rule).length > 0)
  );
}

function controlOf(schema: JsonObject, partOf: (schema: unknown) => Shape, top: boolean): Control {
  const choices = choicesOf(schema);
  if (choices.length > 0) return { kind: 'choice', choices };
  const types = [schema.type].flat().filter((type) => type !== 'null');
  const properties = entries(schema.properties);

  switch (types.length === 1 && (types[0] ?? (properties.length > 0 && 'object'))) {
    case 'string':
      return {
        kind: 'text',
        format: stringOrNothing(schema.format),
        minLength: number(schema.minLength, 0),
        maxLength: number(schema.maxLength, Infinity),
      };
    case 'number':
    case 'integer':
      return {
        kind: 'number',
        integer: types[0] === 'integer',
        minimum: bound(schema.minimum, -Infinity),
        maximum: bound(schema.maximum, Infinity),
      };
    case 'boolean':
      return { kind: 'boolean' };
    case 'array': {
      const item = partOf(schema.items);
      const size = { minItems: number(schema.minItems, 0), maxItems: number(schema.maxItems, Infinity) };
      return item.kind === 'choice'
        ? { kind: 'choices', choices: item.choices, ...size }
        : { kind: 'list', item: () => item, ...size };
    }
    case 'object': {
      // With no properties named, the top is a tool that takes nothing; further down, it is a free-form map.
      if (hasOtherFields(schema) || (properties.length === 0 && (!top || asksForUnnamed(schema))))
        return { kind: 'json' };
      const required = listOrEmpty(schema.required);
      return {
        kind: 'object',
        properties: () =>
          properties.map(([name, part]) => ({
            name,
            required: required.includes(name),
            shape: partOf(part),
          })),
      };
    }
    default:
      return { kind: 'json' };
  }
}
