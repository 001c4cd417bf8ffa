import type { ToolDefinition } from '#shared/catalog';
import { isList, isObject, type JsonObject } from '#shared/json';
import { Payload } from '#core/base/payload';
import { itemSpans, memberSpans } from '#core/base/spans';
import { MAX_NESTING } from './definitions';

// `JSON.parse` rounds an integer past 2^53, such as an id in an `enum`. A tool that has one is given a member
// `longIntegers`, a tree in the tool's own shape with their digits, which is stored and pinned with it.

const INTEGER = /^-?\d+$/;
const LONG_RUNS = /\d{16,}/g;

function mayHoldOne(text: string): boolean {
  for (const [run] of text.matchAll(LONG_RUNS)) if (!Number.isSafeInteger(Number(run))) return true;
  return false;
}

function digitsIn(text: string, levels: number): JsonObject | string | undefined {
  if (levels === 0 || !mayHoldOne(text)) return undefined;
  if (INTEGER.test(text)) return text;
  const spans = text.startsWith('{') ? memberSpans(text) : text.startsWith('[') ? itemSpans(text) : [];
  const found = [...spans.entries()].flatMap(([key, { start, end }]) => {
    const digits = digitsIn(text.slice(start, end), levels - 1);
    return digits === undefined ? [] : [[key, digits] as const];
  });
  return found.length > 0 ? Object.fromEntries(found) : undefined;
}

/** The `tools` of a server's `tools/list` result, each with the digits of its long integers. */
export function withLongIntegers(tools: unknown[], result: Payload): unknown[] {
  const digits = mayHoldOne(result.text) && digitsIn(result.source('tools') ?? '', MAX_NESTING);
  if (!isObject(digits)) return tools;
  return tools.map((tool, at) =>
    isObject(tool) && digits[at] ? { ...tool, longIntegers: digits[at] } : tool,
  );
}

function exactText(value: unknown, digits: unknown): string {
  // A server could send the member itself, so digits only stand in for the number that they round to.
  if (typeof digits === 'string' && INTEGER.test(digits) && Number(digits) === value) return digits;
  if (!isObject(digits)) return JSON.stringify(value);
  if (isList(value)) return `[${value.map((item, at) => exactText(item, digits[at])).join()}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  return `{${members.map(([key, member]) => `${JSON.stringify(key)}:${exactText(member, digits[key])}`).join()}}`;
}

/** `{"tools": […]}` for an agent, with every integer as its server wrote it. */
export function toolList(tools: ToolDefinition[]): Payload {
  if (tools.every((tool) => tool.longIntegers === undefined)) return Payload.of({ tools });
  const texts = tools.map(({ longIntegers, ...tool }) => exactText(tool, longIntegers));
  return Payload.parse(`{"tools":[${texts.join()}]}`);
}
