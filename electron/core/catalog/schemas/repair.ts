import { isList, isObject, type JsonObject } from '#shared/json';
import { inlineRefs } from './inline-refs';
import { asList, IN_PLACE, isTypeName, mapSubschemas, propertiesOf } from './json-schema';

const requiredOf = (schema: JsonObject): unknown[] => (isList(schema.required) ? schema.required : []);
const schemasIn = (value: unknown): JsonObject[] => asList(value).filter(isObject);

/** The names of the properties that a schema or one of its branches declares. */
function declaredNames(schema: JsonObject): string[] {
  const branches = IN_PLACE.flatMap((keyword) => schemasIn(schema[keyword]));
  return [...Object.keys(propertiesOf(schema)), ...branches.flatMap(declaredNames)];
}

/** The names that servers take over from their own language. */
const TYPE_ALIASES = Object.entries({
  integer: /^(u?int\d*|[iu]\d+|long|bigint)$/,
  number: /^(float\d*|f\d+|double|decimal)$/,
  string: /^(str|text)$/,
  boolean: /^bool$/,
  array: /^(list|tuple|set)$/,
  object: /^(dict|map|record)$/,
  null: /^(none|nil)$/,
});

function typeNamed(written: unknown): string | undefined {
  const name = typeof written === 'string' ? written.toLowerCase() : JSON.stringify(written ?? null);
  return isTypeName(name) ? name : TYPE_ALIASES.find(([, aliases]) => aliases.test(name))?.[0];
}

/** A name that means nothing, such as `any`, may stand for any value, so then no type is given. */
function validType(type: unknown): unknown {
  if (type === undefined || type === null) return undefined;
  const names = [...new Set(asList(type).map(typeNamed))];
  if (names.length === 0 || names.includes(undefined)) return undefined;
  return isList(type) ? names : names[0];
}

/** A schema that gives no hint stays without a type, since it accepts anything. */
function impliedType(schema: JsonObject): string | undefined {
  if (schema.properties) return 'object';
  if (schema.items ?? schema.prefixItems) return 'array';
  const [type, ...others] = new Set(asList(schema.enum ?? schema.const).map((value) => typeof value));
  return others.length === 0 ? ['string', 'number', 'boolean'].find((name) => name === type) : undefined;
}

/** A branch may require what its parent declares, so it is given the parent's names. */
function repair(schema: JsonObject, inherited?: Set<unknown>): JsonObject {
  const declared = inherited ?? new Set(declaredNames(schema));
  const { type, required, ...repaired } = mapSubschemas(schema, (subschema, keyword) =>
    repair(subschema, IN_PLACE.includes(keyword) ? declared : undefined),
  );
  const knownType = validType(type) ?? impliedType(schema);
  if (asList(knownType).includes('object')) repaired.properties = propertiesOf(repaired);
  if (isList(repaired.items)) {
    // A tuple as older drafts wrote it.
    repaired.prefixItems = repaired.items;
    repaired.items = repaired.additionalItems;
    delete repaired.additionalItems;
  }
  if (asList(knownType).includes('array') && !isObject(repaired.items)) repaired.items = {};
  const names = [...new Set(asList(required))].filter((name) => declared.has(name));
  return {
    ...(knownType !== undefined && { type: knownType }),
    ...repaired,
    ...(names.length > 0 && { required: names }),
  };
}

function requiredByAll(branches: JsonObject[]): unknown[] {
  const [first = [], ...others] = branches.map((branch) => new Set(requiredOf(branch)));
  return [...first].filter((name) => others.every((other) => other.has(name)));
}

/** Each property of any branch. One that the branches describe differently accepts what any of them does. */
function branchProperties(branches: JsonObject[]): JsonObject {
  const variants = new Map<string, Map<string, unknown>>();
  for (const [name, schema] of branches.flatMap((branch) => Object.entries(propertiesOf(branch)))) {
    variants.set(
      name,
      (variants.get(name) ?? new Map<string, unknown>()).set(JSON.stringify(schema), schema),
    );
  }
  return Object.fromEntries(
    Array.from(variants, ([name, byText]) => {
      const anyOf = [...byText.values()];
      return [name, anyOf.length > 1 ? { anyOf } : anyOf[0]];
    }),
  );
}

/** Both APIs want one plain object at the top, so its branches are merged into it. */
function flatten(schema: JsonObject): JsonObject {
  const { allOf, anyOf, oneOf, not, enum: values, ...own } = schema;
  const all = schemasIn(allOf).map(flatten);
  const choices = [anyOf, oneOf].map((branches) => schemasIn(branches).map(flatten));
  return {
    ...own,
    type: 'object',
    properties: { ...branchProperties([...all, ...choices.flat()]), ...propertiesOf(own) },
    required: [...requiredOf(own), ...all.flatMap(requiredOf), ...choices.flatMap(requiredByAll)],
  };
}

/** An input schema in the form that model APIs take. The server still checks calls against its own. */
export function repairSchema(schema: JsonObject): JsonObject {
  return repair(flatten(inlineRefs(schema)));
}
