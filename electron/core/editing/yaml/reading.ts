import type { EditValue } from '#shared/edits';
import { SERVERS_KEY } from '#core/config/layout';

/** A scalar that YAML 1.1 reads as something other than a string, as it was typed: `30`, `no`, `2026-01-05`. */
export class Literal {
  constructor(readonly source: string) {}
}

/** What a piece of YAML says, with aliases and merges resolved. `null` is no value, which is the same as no key. */
export type Reading = null | string | Literal | Reading[] | ReadingMap;
export type ReadingMap = Map<string, Reading>;
export type Path = readonly string[];

export function isMapReading(reading: Reading): reading is ReadingMap {
  return reading instanceof Map;
}

export function toReading(value: EditValue): Reading {
  if (typeof value === 'string') return value;
  // YAML 1.1 needs a dot in a number with an exponent.
  if (typeof value !== 'object') return new Literal(String(value).replace(/^(-?\d)e/, '$1.0e'));
  if (Array.isArray(value)) return value.map(toReading);
  return new Map(Object.entries(value).map(([key, item]) => [key, toReading(item)]));
}

export function readAt(root: Reading, path: Path): Reading {
  return path.reduce((parent, key) => (isMapReading(parent) ? (parent.get(key) ?? null) : null), root);
}

/** A copy of `root` that has `value` at `path`. */
export function replacedAt(root: Reading, [key, ...rest]: Path, value: Reading): Reading {
  if (key === undefined) return value;
  return new Map(isMapReading(root) ? root : []).set(key, replacedAt(readAt(root, [key]), rest, value));
}

export function keysOf(...readings: Reading[]): string[] {
  return [...new Set(readings.filter(isMapReading).flatMap((map) => [...map.keys()]))];
}

export function textOf(reading: Reading): string | undefined {
  if (reading instanceof Literal) return reading.source;
  return typeof reading === 'string' ? reading : undefined;
}

function meaningOf({ source }: Literal): string {
  if (/^(true|yes|on)$/i.test(source)) return 'true';
  return /^(false|no|off)$/i.test(source) ? 'false' : source;
}

/** Aliases of aliases would otherwise be compared an exponential number of times. */
const knownSame = new WeakMap<object, Reading>();

/** Whether the two say the same to Talaria, for which `3.10` is the text typed and an empty map is no key. */
export function same(a: Reading, b: Reading): boolean {
  if (a === b) return true;
  if (a === null || typeof a === 'string') return compare(a, b);
  if (knownSame.get(a) === b) return true;
  const result = compare(a, b);
  if (result) knownSame.set(a, b);
  return result;
}

function compare(a: Reading, b: Reading): boolean {
  if ([a, b].every((side) => side === null || isMapReading(side))) {
    return keysOf(a, b).every((key) => same(readAt(a, [key]), readAt(b, [key])));
  }
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => same(item, b[index] ?? null));
  }
  if (a instanceof Literal && b instanceof Literal) return meaningOf(a) === meaningOf(b);
  return textOf(a) !== undefined && textOf(a) === textOf(b);
}

/** A path as the user knows it, such as `github.timeout`. */
export function nameOf(path: Path): string {
  return (path[0] === SERVERS_KEY && path.length > 1 ? path.slice(1) : path).join('.');
}
