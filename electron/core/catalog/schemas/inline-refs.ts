import { isObject, type JsonObject } from '#shared/json';
import { isTypeName, mapSubschemas, propertiesOf, resolveRef } from './json-schema';
import { byIdentity } from '#core/base/memo';

const MAX_DEPTH = 50;
/** How many characters of copies one schema may gain. Ten references to ten references soon make billions. */
const MAX_GROWTH = 100_000;

const sizeOf = byIdentity((schema: JsonObject) => JSON.stringify(schema).length);

/** Stands in for a schema that cannot be spelled out: it accepts all that the original does. */
const outlineOf = ({ type }: JsonObject): JsonObject => (isTypeName(type) ? { type } : {});

function overlay(base: JsonObject, own: JsonObject): JsonObject {
  const merged = { ...base, ...own };
  if (base.properties && own.properties) merged.properties = { ...propertiesOf(base), ...propertiesOf(own) };
  if (base.required && own.required) merged.required = [base.required, own.required].flat();
  return merged;
}

/** The schema with each `$ref` replaced by its target, and without the keywords that only served them. */
export function inlineRefs(root: JsonObject): JsonObject {
  let room = sizeOf(root) + MAX_GROWTH;

  function expand(schema: JsonObject, ancestors: JsonObject[]): JsonObject {
    if (ancestors.length >= MAX_DEPTH) return outlineOf(schema);
    const { $ref, $defs, definitions, $schema, $id, ...rest } = schema;
    const path = [...ancestors, schema];
    const own = mapSubschemas(rest, (subschema) => expand(subschema, path));
    const target = resolveRef(root, $ref);
    if (!isObject(target)) return own;
    if (path.includes(target) || sizeOf(target) > room) return overlay(outlineOf(target), own);
    room -= sizeOf(target);
    return overlay(expand(target, path), own);
  }
  return expand(root, []);
}
