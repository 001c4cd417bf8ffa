import type { ToolDefinition } from '#shared/catalog';
import { isObject, type JsonObject } from '#shared/json';
import { definitionJson, isIntegerText } from '#shared/long-integers';
import { byIdentity } from '#core/base/memo';
import { Payload } from '#core/base/payload';
import { itemSpans, memberSpans } from '#core/base/spans';
import { MAX_NESTING } from './definitions';

// A tool that has a long integer is given the member `longIntegers`, which is stored and pinned with it.

const LONG_RUNS = /\d{16,}/g;

function mayHoldOne(text: string): boolean {
  for (const [run] of text.matchAll(LONG_RUNS)) if (!Number.isSafeInteger(Number(run))) return true;
  return false;
}

/** The `longIntegers` of a JSON text, if it has any. */
export function digitsIn(text: string, levels = MAX_NESTING): JsonObject | string | undefined {
  if (levels === 0 || !mayHoldOne(text)) return undefined;
  if (isIntegerText(text)) return text;
  const spans = text.startsWith('{') ? memberSpans(text) : text.startsWith('[') ? itemSpans(text) : [];
  const found = [...spans.entries()].flatMap(([key, { start, end }]) => {
    const digits = digitsIn(text.slice(start, end), levels - 1);
    return digits === undefined ? [] : [[key, digits] as const];
  });
  return found.length > 0 ? Object.fromEntries(found) : undefined;
}

/** The `tools` of a server's `tools/list` result, each with the digits of its long integers. */
export function withLongIntegers(tools: unknown[], result: Payload): unknown[] {
  const digits = mayHoldOne(result.text) && digitsIn(result.source('tools') ?? '');
  if (!isObject(digits)) return tools;
  return tools.map((tool, at) =>
    isObject(tool) && digits[at] ? { ...tool, longIntegers: digits[at] } : tool,
  );
}

/** A tool for an agent, with every integer as its server wrote it. Every list that has the tool shares this. */
export const toolPayload = byIdentity((tool: ToolDefinition): Payload =>
  tool.longIntegers === undefined ? Payload.of(tool) : Payload.parse(definitionJson(tool)),
);

export function toolList(tools: ToolDefinition[]): Payload {
  return Payload.listing('tools', tools.map(toolPayload));
}
