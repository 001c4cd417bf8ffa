import type { JsonObject } from '#shared/json';
import { blocksOf, type SamplingRequest } from './request';

const BYTES_PER_TOKEN = 4;
/** Providers scale a picture down, so its cost has little to do with its size. */
const MEDIA_TOKENS = 1500;

const textTokens = (value: unknown): number =>
  Math.ceil(Buffer.byteLength(JSON.stringify([value])) / BYTES_PER_TOKEN);

// Only a block can be a picture. What looks like one inside a schema or a tool's input is sent as text.
function blockTokens(block: JsonObject): number {
  if (block.type === 'image' || block.type === 'audio') return MEDIA_TOKENS;
  if (block.type !== 'tool_result') return textTokens(block);
  const { content, ...rest } = block;
  return textTokens(rest) + estimateTokens(content);
}

/** A rule of thumb for what one block or a list of them costs, for use until or unless a provider says. */
export function estimateTokens(content: unknown): number {
  return blocksOf(content).reduce((sum, block) => sum + blockTokens(block), 0);
}

export function estimateInput({ systemPrompt, messages, tools }: SamplingRequest): number {
  return textTokens([systemPrompt, tools]) + estimateTokens(messages.flatMap(({ content }) => content));
}
