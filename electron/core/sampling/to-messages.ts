import type { ImagePart, ModelMessage, TextPart, ToolCallPart, ToolResultPart } from 'ai';
import { z } from 'zod';
import { isObject, type JsonObject } from '#shared/json';
import { say } from '#shared/message';
import { withHash } from '#core/catalog/names';
import { SamplingRefusal } from './refusal';
import { blocksOf, parseOrRefuse, type SamplingRequest } from './request';

/** The picture formats that both APIs take. */
const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];
const LONGEST_CALL_ID = 40;

const textSchema = z.object({ text: z.string() });
const imageSchema = z.object({ data: z.base64(), mimeType: z.string() });
const toolUseSchema = z.object({ id: z.string(), name: z.string(), input: z.custom<JsonObject>(isObject) });
const toolResultSchema = z.object({ toolUseId: z.string() });

/** MCP allows names and ids that providers reject, so such ones go by an alias. */
const aliasOf = (name: string, longest?: number): string =>
  withHash(`_${name.replace(/[^\w-]/g, '_')}`, name, longest);
export const toolAlias = (name: string): string =>
  /^[A-Za-z_][\w-]{0,63}$/.test(name) ? name : aliasOf(name);
const callAlias = (id: string): string => (/^[\w-]{1,40}$/.test(id) ? id : aliasOf(id, LONGEST_CALL_ID));

const unsupported = (type: unknown): SamplingRefusal =>
  new SamplingRefusal('invalid', say('sampling:refused.content', { type: String(type) }));
const unpaired = (id: string): SamplingRefusal =>
  new SamplingRefusal('invalid', say('sampling:refused.unpaired', { id }));

/** Anthropic rejects a block with no text. */
function textParts(block: JsonObject): TextPart[] {
  const { text } = parseOrRefuse(textSchema, block);
  return text.trim() === '' ? [] : [{ type: 'text', text }];
}

function imagePart(block: JsonObject): ImagePart {
  const { data, mimeType } = parseOrRefuse(imageSchema, block);
  if (!IMAGE_TYPES.includes(mimeType)) throw unsupported(mimeType);
  // As bytes, because the library would take a string that looks like an address for one.
  return { type: 'image', image: Buffer.from(data, 'base64'), mediaType: mimeType };
}

function resultText(block: JsonObject): string {
  if (block.type === 'text') return parseOrRefuse(textSchema, block).text;
  if (block.type === 'image') return '[The image follows.]';
  if (block.type === 'resource_link') return JSON.stringify(block);
  if (isObject(block.resource) && typeof block.resource.text === 'string') return block.resource.text;
  throw unsupported(block.type);
}

/** `open` holds the tool uses that still lack a result: their names by id. */
function resultPart(block: JsonObject, open: Map<string, string>): ToolResultPart {
  const { toolUseId } = parseOrRefuse(toolResultSchema, block);
  const toolName = open.get(toolUseId);
  if (toolName === undefined) throw unpaired(toolUseId);
  open.delete(toolUseId);
  const value =
    blocksOf(block.content).map(resultText).join('\n') || JSON.stringify(block.structuredContent ?? {});
  const type = block.isError === true ? 'error-text' : 'text';
  return { type: 'tool-result', toolCallId: callAlias(toolUseId), toolName, output: { type, value } };
}

function userMessages(blocks: JsonObject[], open: Map<string, string>): ModelMessage[] {
  const results = blocks.filter(({ type }) => type === 'tool_result').map((block) => resultPart(block, open));
  const parts = blocks.flatMap((block): (TextPart | ImagePart)[] => {
    if (block.type === 'text') return textParts(block);
    if (block.type === 'image') return [imagePart(block)];
    if (block.type !== 'tool_result') throw unsupported(block.type);
    // OpenAI takes only text as a tool's result, so its pictures come in the message after it.
    return blocksOf(block.content).flatMap((inner) => (inner.type === 'image' ? [imagePart(inner)] : []));
  });
  return [
    { role: 'tool', content: results },
    { role: 'user', content: parts },
  ];
}

function assistantMessage(blocks: JsonObject[], open: Map<string, string>): ModelMessage {
  const content = blocks.flatMap((block): (TextPart | ToolCallPart)[] => {
    if (block.type === 'text') return textParts(block);
    if (block.type !== 'tool_use') throw unsupported(`${String(block.type)} (assistant)`);
    const { id, name, input } = parseOrRefuse(toolUseSchema, block);
    open.set(id, toolAlias(name));
    return [{ type: 'tool-call', toolCallId: callAlias(id), toolName: toolAlias(name), input }];
  });
  return { role: 'assistant', content };
}

/** A request's messages as the providers take them. Throws a `SamplingRefusal` for what they could not. */
export function toMessages({ messages }: Pick<SamplingRequest, 'messages'>): ModelMessage[] {
  const open = new Map<string, string>();
  const requireResults = (): void => {
    const [id] = open.keys();
    if (id !== undefined) throw unpaired(id);
  };
  const converted = messages
    .flatMap(({ role, content }) => {
      if (role === 'assistant') {
        requireResults();
        return [assistantMessage(content, open)];
      }
      const added = userMessages(content, open);
      if (content.some(({ type }) => type !== 'tool_result')) requireResults();
      return added;
    })
    .filter(({ content }) => content.length > 0);
  requireResults();
  if (converted.length === 0) throw new SamplingRefusal('invalid', say('sampling:refused.nothingSaid'));
  return converted;
}
