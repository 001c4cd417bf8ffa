import { unescape } from 'node:querystring';
import { isList, isObject, type JsonObject } from '#shared/json';

// Only these keywords hold schemas. Under any other, such as `default` or `enum`, an object is plain data.

/** Their schemas describe the same value as the schema that holds them. */
export const IN_PLACE = ['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else', 'dependentSchemas'];
const NAMED = ['properties', 'patternProperties', 'dependentSchemas', 'dependencies', '$defs', 'definitions'];
const NESTED = [
  'items',
  'prefixItems',
  'additionalItems',
  'unevaluatedItems',
  'contains',
  'additionalProperties',
  'unevaluatedProperties',
  'propertyNames',
];
const TYPES = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];

export const isTypeName = (value: unknown): boolean => typeof value === 'string' && TYPES.includes(value);

export const asList = (value: unknown): unknown[] => (isList(value) ? value : [value]);

export const propertiesOf = (schema: unknown): JsonObject =>
  isObject(schema) && isObject(schema.properties) ? schema.properties : {};

export function mapMembers(object: JsonObject, change: (value: unknown, key: string) => unknown): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}

/** A copy with `change` applied to each schema directly inside. `name` tells those of one keyword apart. */
export function mapSubschemas(
  schema: JsonObject,
  change: (subschema: JsonObject, keyword: string, name?: string) => unknown,
): JsonObject {
  return mapMembers(schema, (value, keyword) => {
    const visit = (member: unknown, name?: string | number): unknown =>
      isObject(member) ? change(member, keyword, name?.toString()) : member;
    if (NAMED.includes(keyword)) return isObject(value) ? mapMembers(value, visit) : value;
    if (!IN_PLACE.includes(keyword) && !NESTED.includes(keyword)) return value;
    return isList(value) ? value.map(visit) : visit(value);
  });
}

/** The schema and every schema within it. */
export function allSchemas(root: JsonObject): JsonObject[] {
  const schemas = [root];
  for (const schema of schemas) mapSubschemas(schema, (subschema) => schemas.push(subschema));
  return schemas;
}

/** What a `$ref` of the form `#` or `#/a/b` points at. */
export function resolveRef(root: JsonObject, ref: unknown): unknown {
  if (typeof ref !== 'string' || !/^#(\/|$)/.test(ref)) return undefined;
  let target: unknown = root;
  for (const segment of ref.split('/').slice(1)) {
    const key = unescape(segment).replaceAll('~1', '/').replaceAll('~0', '~');
    if (isList(target)) target = target[Number(key)];
    else target = isObject(target) && Object.hasOwn(target, key) ? target[key] : undefined;
  }
  return target;
}
