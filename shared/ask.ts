import { z } from 'zod';
import type { CallOutcome } from './activity';
import { typed } from './contract/declare';

export const DEFAULT_ASK_ROUNDS = 10;
export const MOST_ASK_ROUNDS = 100;

/** A conversation as it is shown. The host keeps none: each prompt comes with the entries before it. */
export const askEntrySchema = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['user', 'assistant']), text: z.string() }),
  z.object({
    type: z.literal('tool'),
    id: z.string(),
    name: z.string(),
    argumentsJson: z.string(),
    /** `json` is the MCP result. `null` while the call runs, and if it was cancelled. */
    result: z.object({ json: z.string(), outcome: typed<CallOutcome>(), ms: z.number() }).nullable(),
  }),
]);
export type AskEntry = z.infer<typeof askEntrySchema>;
export type ToolEntry = Extract<AskEntry, { type: 'tool' }>;

/** More of the answer, or a tool call: once when it starts and again with its result. */
export type AskEvent = { type: 'text'; text: string } | ToolEntry;

export interface AskSummary {
  /** `rounds` and `length` are limits that ended the answer early. */
  end: 'done' | 'rounds' | 'length';
  model: string;
  tokens: number;
  /** How many of the available tools the model was shown. */
  offered: { count: number; of: number };
}

export function applyAskEvent(entries: AskEntry[], event: AskEvent): AskEntry[] {
  if (event.type === 'tool') {
    const index = entries.findLastIndex((entry) => entry.type === 'tool' && entry.id === event.id);
    return index === -1 ? [...entries, event] : entries.with(index, event);
  }
  const last = entries.at(-1);
  return last?.type === 'assistant'
    ? entries.with(-1, { type: 'assistant', text: last.text + event.text })
    : [...entries, { type: 'assistant', text: event.text }];
}
