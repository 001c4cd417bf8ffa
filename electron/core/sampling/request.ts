import { z } from 'zod';
import { isList, isObject, type JsonObject } from '#shared/json';
import { say } from '#shared/message';
import { SamplingRefusal } from './refusal';

/** Content is one block or a list of them. Which types are usable depends on who answers. */
export const blocksOf = (content: unknown): JsonObject[] =>
  (isList(content) ? content : [content]).filter(isObject);

const block = z.looseObject({ type: z.string() });

const requestSchema = z.object({
  messages: z
    .array(
      z.object({
        role: z.enum(['user', 'assistant']),
        content: z.union([block, z.array(block)]).transform(blocksOf),
      }),
    )
    .min(1),
  systemPrompt: z.string().nullish(),
  maxTokens: z.number().min(1).nullish(),
  temperature: z.number().nullish(),
  stopSequences: z.array(z.string()).nullish(),
  modelPreferences: z
    .object({ hints: z.array(z.object({ name: z.string().nullish() })).nullish() })
    .nullish(),
  tools: z
    .array(
      z.object({
        name: z.string(),
        description: z.string().nullish(),
        inputSchema: z.custom<JsonObject>(isObject).default({}),
      }),
    )
    .nullish(),
  toolChoice: z.object({ mode: z.enum(['auto', 'required', 'none']).nullish() }).nullish(),
});

/** The parameters of `sampling/createMessage` that Talaria reads. */
export type SamplingRequest = z.infer<typeof requestSchema>;

export function parseOrRefuse<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [issue] = error.issues;
  const reason = `${issue?.path.join('.') ?? ''}: ${issue?.message ?? ''}`;
  throw new SamplingRefusal('invalid', say('sampling:refused.invalid', { reason }));
}

export const readRequest = (params: JsonObject): SamplingRequest => parseOrRefuse(requestSchema, params);

export const toolUseIds = (blocks: JsonObject[]): string[] =>
  blocks.flatMap(({ type, id }) => (type === 'tool_use' ? [String(id)] : []));

export const toolResultIds = (blocks: JsonObject[]): string[] =>
  blocks.flatMap(({ type, toolUseId }) => (type === 'tool_result' ? [String(toolUseId)] : []));
