export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Unlike `Array.isArray`, leaves the items `unknown`. */
export function isList(value: unknown): value is unknown[] {
  return Array.isArray(value);
}

/** What lies at the end of a path of keys, or `undefined` if the path leads nowhere. */
export function valueAt(data: unknown, path: readonly string[]): unknown {
  return path.reduce((outer, key) => (isObject(outer) ? outer[key] : undefined), data);
}

export const stringOrNothing = (value: unknown): string | undefined =>
  typeof value === 'string' ? value : undefined;

export const listOrEmpty = (value: unknown): unknown[] => (isList(value) ? value : []);

/** A string as it is, and any other value as JSON. */
export const stringOrJson = (value: unknown): string =>
  typeof value === 'string' ? value : JSON.stringify(value);
