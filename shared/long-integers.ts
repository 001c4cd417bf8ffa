// `JSON.parse` rounds an integer past 2^53, such as an id in an `enum`. A value that has one travels with
// `longIntegers`: a tree in the value's own shape, with their digits.
import type { ToolDefinition } from './catalog';
import { isList, isObject, type JsonObject } from './json';

export const isIntegerText = (text: string): boolean => /^-?\d+$/.test(text);

function restore(value: unknown, digits: unknown): unknown {
  // A server could send the tree itself, so digits only stand in for the number that they round to.
  if (typeof digits === 'string')
    return isIntegerText(digits) && Number(digits) === value ? BigInt(digits) : value;
  if (isList(value) && isObject(digits)) return value.map((item, at) => restore(item, digits[at]));
  return isObject(value) ? withBigInts(value, digits) : value;
}

/** The object with each of its long integers as a `bigint`. */
export function withBigInts(object: JsonObject, digits: unknown): JsonObject {
  if (!isObject(digits)) return object;
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, restore(value, digits[key])]));
}

/** `JSON.stringify` for a value that may hold a `bigint`. */
export function exactJson(value: unknown): string {
  if (typeof value === 'bigint') return String(value);
  if (isList(value)) return `[${value.map(exactJson).join()}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  return `{${members.map(([key, member]) => `${JSON.stringify(key)}:${exactJson(member)}`).join()}}`;
}

/** A tool as JSON, with every integer as its server wrote it. */
export const definitionJson = ({ longIntegers, ...tool }: ToolDefinition): string =>
  longIntegers === undefined ? JSON.stringify(tool) : exactJson(withBigInts(tool, longIntegers));
