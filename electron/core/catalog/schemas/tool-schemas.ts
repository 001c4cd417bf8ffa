import { isList, isObject, type JsonObject } from '#shared/json';
import { allSchemas, asList, isTypeName, mapMembers, resolveRef } from './json-schema';

/** The schema in the outline that MCP clients insist on, or `null` if it does not describe an object. */
export function objectSchema(schema: unknown): JsonObject | null {
  if (!isObject(schema) || !asList(schema.type ?? 'object').includes('object')) return null;
  const { $schema, properties, required, ...rest } = schema;
  return {
    ...(typeof $schema === 'string' && { $schema }),
    ...rest,
    type: 'object',
    ...(isObject(properties) && { properties: mapMembers(properties, propertySchema) }),
    ...(isList(required) && { required: required.filter((name) => typeof name === 'string') }),
  };
}

function propertySchema(schema: unknown): JsonObject {
  if (isObject(schema)) return schema;
  return schema === false ? { not: {} } : {};
}

function isPattern(source: unknown): boolean {
  try {
    return typeof source === 'string' && Boolean(new RegExp(source, 'u'));
  } catch {
    return false;
  }
}

/**
 * The SDK's client compiles each output schema while it lists tools, and one that fails takes the whole
 * list with it. These are the usual causes: a `$ref` to nowhere, Python's patterns, made-up type names.
 */
function isCompilable(root: JsonObject): boolean {
  return allSchemas(root).every(
    ({ $ref, pattern = '', type = [], required = [] }) =>
      ($ref === undefined || resolveRef(root, $ref) !== undefined) &&
      isPattern(pattern) &&
      asList(type).every(isTypeName) &&
      isList(required),
  );
}

/** `null` for one that clients would choke on. The tool works without it. */
export function outputSchemaOf(schema: unknown): JsonObject | null {
  // Clients check results against it, so a schema that allows more than objects must not be narrowed.
  const type = isObject(schema) && (schema.type ?? (schema.properties && 'object'));
  if (type !== 'object') return null;
  const outline = objectSchema(schema);
  return outline && isCompilable(outline) ? outline : null;
}
