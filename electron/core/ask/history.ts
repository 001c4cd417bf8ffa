import type { ModelMessage } from 'ai';
import type { AskEntry } from '#shared/ask';
import { isObject, type JsonObject } from '#shared/json';
import { Payload } from '#core/base/payload';
import { blocksOf, type SamplingRequest } from '#core/sampling/request';
import { toMessages } from '#core/sampling/to-messages';

/** One long result must not crowd the rest of the conversation out of the model's context. */
const LONGEST_RESULT = 50_000;

function describeBlock(block: JsonObject): string {
  const { text, uri, mimeType } = isObject(block.resource) ? block.resource : block;
  if (typeof text === 'string') return text;
  return `[${[block.type, mimeType, uri].filter((detail) => typeof detail === 'string').join(', ')}]`;
}

/** A tool's result as the model reads it: text alone, which every model can. */
export function resultForModel(json: string): string {
  const result = Payload.parse(json);
  const text = blocksOf(result.value.content).map(describeBlock).join('\n') || json;
  if (text.length <= LONGEST_RESULT) return text;
  return `${text.slice(0, LONGEST_RESULT)}\n[${text.length - LONGEST_RESULT} more characters were cut.]`;
}

export function parseArguments(json: string): Payload | undefined {
  try {
    return Payload.parse(json);
  } catch {
    return undefined;
  }
}

function toTurns(entry: AskEntry): SamplingRequest['messages'] {
  if (entry.type !== 'tool') return [{ role: entry.type, content: [{ type: 'text', text: entry.text }] }];
  const { id, name, argumentsJson, result } = entry;
  const input = parseArguments(argumentsJson)?.value ?? {};
  const text = result ? resultForModel(result.json) : 'The user cancelled this call. It may still have run.';
  const isError = result?.outcome !== 'ok';
  return [
    { role: 'assistant', content: [{ type: 'tool_use', id, name, input }] },
    {
      role: 'user',
      content: [{ type: 'tool_result', toolUseId: id, content: [{ type: 'text', text }], isError }],
    },
  ];
}

export const historyToMessages = (entries: AskEntry[]): ModelMessage[] =>
  toMessages({ messages: entries.flatMap(toTurns) });
