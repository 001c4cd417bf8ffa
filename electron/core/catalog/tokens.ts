import type { ToolDefinition } from '#shared/catalog';
import { byIdentity } from '#core/base/memo';

const ASCII_PER_TOKEN = 4;

/** A rule of thumb over the parts that a model is shown: four ASCII characters a token, or one of any other. */
export const estimateTokens = byIdentity(({ name, description, inputSchema }: ToolDefinition): number => {
  const text = JSON.stringify({ name, description, inputSchema });
  const ascii = text.replace(/[\u0080-\uffff]+/g, '').length;
  return Math.ceil(ascii / ASCII_PER_TOKEN) + text.length - ascii;
});
