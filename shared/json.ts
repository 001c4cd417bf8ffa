export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Unlike `Array.isArray`, leaves the items `unknown`. */
export function isList(value: unknown): value is unknown[] {
  return Array.isArray(value);
}
