import type { Offering, ToolDefinition, UtilityName } from '#shared/catalog';
import type { ToolPolicy } from '#shared/config';
import { isList, isObject, type JsonObject } from '#shared/json';
import { say, type Message } from '#shared/message';
import { Payload } from '#core/base/payload';

type UtilityTool = ToolDefinition & { name: UtilityName };

/** Either the tool's result, or the request whose answer `utilityResult` turns into it. */
export type UtilityRequest =
  | { result: Payload; method?: never; params?: never }
  | { method: 'resources/read' | 'prompts/get'; params: Payload; result?: never };

function define(name: UtilityName, description: string, schema: JsonObject = {}): UtilityTool {
  const inputSchema = { type: 'object', properties: {}, ...schema };
  return { name, description, inputSchema, annotations: { readOnlyHint: true } };
}

const RESOURCE_TOOLS = [
  define('list_resources', 'List the resources and resource templates of this MCP server.'),
  define('read_resource', 'Read one resource of this MCP server.', {
    properties: { uri: { type: 'string', description: 'A listed URI, or a template filled in' } },
    required: ['uri'],
  }),
];

const PROMPT_TOOLS = [
  define('list_prompts', 'List the prompts of this MCP server, with their arguments.'),
  define('get_prompt', 'Get one prompt of this MCP server, filled in with arguments.', {
    properties: {
      name: { type: 'string', description: 'The name of a listed prompt' },
      arguments: {
        type: 'object',
        description: 'A value for each of the prompt’s arguments',
        additionalProperties: { type: 'string' },
      },
    },
    required: ['name'],
  }),
];

export function utilityTools(capabilities: JsonObject): UtilityTool[] {
  return [...(capabilities.resources ? RESOURCE_TOOLS : []), ...(capabilities.prompts ? PROMPT_TOOLS : [])];
}

export function isUtilityAllowed(policy: ToolPolicy, tool: UtilityTool): boolean {
  return RESOURCE_TOOLS.includes(tool) ? policy.resources : policy.prompts;
}

const textBlock = (text: string): JsonObject => ({ type: 'text', text });

const listing = (lists: JsonObject): UtilityRequest => ({
  result: Payload.of({ content: [textBlock(JSON.stringify(lists))] }),
});

const refusal = ({ message }: Message): UtilityRequest => ({
  result: Payload.of({ content: [textBlock(message)], isError: true }),
});

function readResource({ uri }: JsonObject): UtilityRequest {
  if (typeof uri !== 'string' || !uri) return refusal(say('catalog:utility.needsUri'));
  return { method: 'resources/read', params: Payload.of({ uri }) };
}

function getPrompt({ name, arguments: given }: JsonObject): UtilityRequest {
  const values = given ?? {};
  if (typeof name !== 'string' || !name) return refusal(say('catalog:utility.needsName'));
  if (!isObject(values)) return refusal(say('catalog:utility.needsArguments'));
  // A prompt takes only strings, and models send numbers and nulls all the same.
  const texts = Object.entries(values)
    .filter(([, value]) => value !== null)
    .map(([key, value]): [string, string] => [
      key,
      typeof value === 'string' ? value : JSON.stringify(value),
    ]);
  return { method: 'prompts/get', params: Payload.of({ name, arguments: Object.fromEntries(texts) }) };
}

export function utilityRequest(utility: UtilityName, args: JsonObject, offering: Offering): UtilityRequest {
  switch (utility) {
    case 'list_resources':
      return listing({ resources: offering.resources, resourceTemplates: offering.templates });
    case 'list_prompts':
      return listing({ prompts: offering.prompts });
    case 'read_resource':
      return readResource(args);
    case 'get_prompt':
      return getPrompt(args);
  }
}

/** Plain blocks where they say it all, because many agents do not show embedded resources to the model. */
function resourceBlock(resource: JsonObject, isAlone: boolean): JsonObject {
  const { text, blob, mimeType } = resource;
  if (typeof text === 'string' && isAlone) return textBlock(text);
  const media = typeof mimeType === 'string' ? /^(image|audio)\//.exec(mimeType)?.[1] : undefined;
  return media && typeof blob === 'string'
    ? { type: media, data: blob, mimeType }
    : { type: 'resource', resource };
}

function resourceBlocks({ contents }: JsonObject): unknown[] | null {
  if (!isList(contents) || !contents.every(isObject)) return null;
  return contents.map((resource) => resourceBlock(resource, contents.length === 1));
}

function promptBlocks({ description, messages }: JsonObject): unknown[] | null {
  if (!isList(messages) || !messages.every(isObject)) return null;
  const blocks: unknown[] = typeof description === 'string' ? [textBlock(description)] : [];
  for (const { role, content } of messages) {
    if (typeof role !== 'string' || !isObject(content)) return null;
    blocks.push(textBlock(`[${role}]`), content);
  }
  return blocks;
}

/** An answer of an unexpected shape is handed over as its JSON text rather than dropped. */
export function utilityResult(utility: UtilityName, result: Payload): Payload {
  const blocks = utility === 'get_prompt' ? promptBlocks(result.value) : resourceBlocks(result.value);
  return Payload.of({ content: blocks ?? [textBlock(result.text)] }).with({ _meta: result.member('_meta') });
}
