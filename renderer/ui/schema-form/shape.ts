import { isList, isObject, type JsonObject } from '#shared/json';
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

const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
const number = (value: unknown, otherwise: number): number => (typeof value === 'number' ? value : otherwise);
const bound = (value: unknown, otherwise: number): number | bigint =>
  typeof value === 'bigint' ? value : number(value, otherwise);
const list = (value: unknown): unknown[] => (isList(value) ? value : []);

/** Never throws: a server's schema may be any JSON at all. Its long integers are `bigint`s. */
export function shapeOf(schema: unknown, root: unknown = schema, depth = 0): Shape {
  const plain = unwrap(schema, root);
  return {
    ...(depth > DEEPEST
      ? { kind: 'json' }
      : controlOf(plain, (part) => shapeOf(part, root, depth + 1), depth === 0)),
    title: text(plain.title),
    description: text(plain.description),
    initial: plain.default ?? plain.const,
  };
}

/** Follows local references, and wrappers around a single schema such as "this or null". */
function unwrap(schema: unknown, root: unknown, hops = 0): JsonObject {
  if (!isObject(schema) || hops > LONGEST_REFERENCE_CHAIN) return {};
  const { $ref, allOf, ...own } = schema;
  if (typeof $ref === 'string') return { ...unwrap(lookUp($ref, root), root, hops + 1), ...own };
  const { anyOf, oneOf, ...rest } = own;
  const options = list(allOf ?? anyOf ?? oneOf).filter(
    (option) => !isObject(option) || option.type !== 'null',
  );
  return options.length === 1 ? { ...unwrap(options[0], root, hops + 1), ...rest } : own;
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
    return { json, label: text(label) ?? (typeof value === 'string' && value !== '' ? value : json) };
  };
  if (isList(schema.enum))
    return schema.enum.map((value, index) => choice(value, list(schema.enumNames)[index]));
  const options = 'const' in schema ? [schema] : list(schema.oneOf ?? schema.anyOf);
  const constants = options.filter(isObject).filter((option) => 'const' in option);
  return constants.length === options.length
    ? constants.map((option) => choice(option.const, option.title))
    : [];
}

function controlOf(schema: JsonObject, partOf: (schema: unknown) => Shape, top: boolean): Control {
  const choices = choicesOf(schema);
  if (choices.length > 0) return { kind: 'choice', choices };
  const types = [schema.type].flat().filter((type) => type !== 'null');
  const properties = Object.entries(isObject(schema.properties) ? schema.properties : {});

  switch (types.length === 1 && (types[0] ?? (properties.length > 0 && 'object'))) {
    case 'string':
      return {
        kind: 'text',
        format: text(schema.format),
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
      const isUnion = ['oneOf', 'anyOf', 'allOf'].some((key) => key in schema);
      if (properties.length === 0 && (!top || isUnion)) return { kind: 'json' };
      const required = list(schema.required);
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
