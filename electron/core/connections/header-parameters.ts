import { isList, isObject, type JsonObject } from '#shared/json';

/** An argument that the tool's schema wants copied into an `Mcp-Param-*` header. */
interface HeaderParameter {
  header: string;
  path: string[];
}

export interface HeaderParameters {
  parameters: HeaderParameter[];
  /** The annotations that break the rules. A stateless HTTP server's tool with any of them must not be offered. */
  invalid: string[];
}

const HTTP_TOKEN = /^[!#$%&'*+\-.^_`|~\w]+$/;
const TYPES = new Set<unknown>(['string', 'integer', 'boolean']);
const SCHEMA_MAPS = ['patternProperties', 'dependentSchemas', '$defs', 'definitions'];
const SCHEMAS = [
  ...['items', 'prefixItems', 'contains', 'unevaluatedItems'],
  ...['additionalProperties', 'unevaluatedProperties', 'propertyNames'],
  ...['oneOf', 'anyOf', 'allOf', 'not', 'if', 'then', 'else'],
];
const MAX_DEPTH = 64;

const entriesOf = (value: unknown): [string, unknown][] => (isObject(value) ? Object.entries(value) : []);

/** Reads the `x-mcp-header` annotations of a tool's input schema. */
export function headerParameters(inputSchema: JsonObject): HeaderParameters {
  const found: HeaderParameters = { parameters: [], invalid: [] };

  /** `path` is `null` once it has led through anything but `properties`. */
  function visit(schema: unknown, path: string[] | null, depth: number): void {
    if (!isObject(schema) || depth > MAX_DEPTH) return;
    const annotation = schema['x-mcp-header'];
    if (annotation !== undefined) {
      const header = typeof annotation === 'string' ? annotation.toLowerCase() : '';
      const isUnique = found.parameters.every((other) => other.header !== header);
      if (path?.length && HTTP_TOKEN.test(header) && TYPES.has(schema.type) && isUnique)
        found.parameters.push({ header, path });
      else found.invalid.push(JSON.stringify(annotation));
    }
    for (const [key, child] of entriesOf(schema.properties)) visit(child, path && [...path, key], depth + 1);
    const others = [
      ...SCHEMA_MAPS.flatMap((keyword) => entriesOf(schema[keyword]).map(([, child]) => child)),
      ...SCHEMAS.map((keyword) => schema[keyword]).flatMap((child) => (isList(child) ? child : [child])),
    ];
    for (const child of others) visit(child, null, depth + 1);
  }

  visit(inputSchema, [], 0);
  return found;
}
