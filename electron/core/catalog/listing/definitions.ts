import { z } from 'zod';
import type {
  PromptDefinition,
  ResourceDefinition,
  TemplateDefinition,
  ToolDefinition,
} from '#shared/catalog';
import { isList, isObject, type JsonObject } from '#shared/json';
import { headerParameters } from '#core/connections/header-parameters';
import { objectSchema, outputSchemaOf } from '../schemas/tool-schemas';

// Agents' clients reject a whole list for one field of the wrong type, and the gateway's list holds
// every server's items. So an optional field that does not fit is dropped here, and unknown ones stay.

/** Everything downstream may recurse into a definition, `JSON.stringify` included. */
export const MAX_NESTING = 100;

export type Flaw = 'unnamed' | 'badSchema' | 'badHeaders' | 'tooDeep';

/** `dropped` names the fields that were left out. */
export type DefinitionOrFlaw<Definition> = { definition: Definition; dropped: string[] } | { flaw: Flaw };
export type Reader<Definition> = (item: unknown) => DefinitionOrFlaw<Definition>;

type Fields = Record<string, z.ZodType>;

const text = z.string();
const flag = z.boolean();
const icon = z.object({
  src: text,
  mimeType: text.optional(),
  sizes: z.array(text).optional(),
  theme: z.enum(['light', 'dark']).optional(),
});

const COMMON: Fields = { title: text, description: text, icons: z.array(icon), _meta: z.object({}) };
const TOOL: Fields = {
  ...COMMON,
  annotations: z.object({}),
  execution: z.object({ taskSupport: z.enum(['required', 'optional', 'forbidden']).optional() }),
};
const TOOL_ANNOTATIONS: Fields = {
  title: text,
  readOnlyHint: flag,
  destructiveHint: flag,
  idempotentHint: flag,
  openWorldHint: flag,
};
const RESOURCE: Fields = {
  ...COMMON,
  mimeType: text,
  size: z.number(),
  annotations: z
    .object({
      audience: z.array(z.enum(['user', 'assistant'])),
      priority: z.number().min(0).max(1),
      lastModified: z.iso.datetime({ offset: true }),
    })
    .partial(),
};
const PROMPT: Fields = { ...COMMON, arguments: z.array(z.object({ name: text })) };
const PROMPT_ARGUMENT: Fields = { title: text, description: text, required: flag };

const isName = (value: unknown): value is string => typeof value === 'string' && value !== '';

function nestsWithin(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return levels > 0 && Object.values(value).every((member) => nestsWithin(member, levels - 1));
}

/** Adds to `dropped` what it leaves out, except a `null`, which is how many servers write "none". */
function fitting(item: JsonObject, fields: Fields, dropped: string[]): JsonObject {
  const misfits = Object.entries(fields)
    .filter(([key, field]) => item[key] !== undefined && !field.safeParse(item[key]).success)
    .map(([key]) => key);
  dropped.push(...misfits.filter((key) => item[key] !== null));
  return Object.fromEntries(Object.entries(item).filter(([key]) => !misfits.includes(key)));
}

function reader<Definition extends JsonObject>(
  fields: Fields,
  complete: (item: JsonObject, dropped: string[]) => Definition | Flaw,
): Reader<Definition> {
  return (item) => {
    if (!isObject(item)) return { flaw: 'unnamed' };
    if (!nestsWithin(item, MAX_NESTING)) return { flaw: 'tooDeep' };
    const dropped: string[] = [];
    const definition = complete(fitting(item, fields, dropped), dropped);
    return typeof definition === 'string' ? { flaw: definition } : { definition, dropped };
  };
}

export const readTool = reader<ToolDefinition>(TOOL, ({ outputSchema: output, ...item }, dropped) => {
  if (!isName(item.name)) return 'unnamed';
  const inputSchema = objectSchema(item.inputSchema ?? {});
  if (!inputSchema) return 'badSchema';
  const outputSchema = outputSchemaOf(output);
  if (output && !outputSchema) dropped.push('outputSchema');
  return {
    ...item,
    name: item.name,
    inputSchema,
    ...(outputSchema && { outputSchema }),
    ...(isObject(item.annotations) && { annotations: fitting(item.annotations, TOOL_ANNOTATIONS, dropped) }),
  };
});

/** Over stateless HTTP some arguments are copied into headers, and a tool that marks them wrongly is unusable. */
export const readToolWithHeaders: Reader<ToolDefinition> = (item) => {
  const reading = readTool(item);
  if ('flaw' in reading) return reading;
  return headerParameters(reading.definition.inputSchema).invalid.length > 0
    ? { flaw: 'badHeaders' }
    : reading;
};

export const readResource = reader<ResourceDefinition>(RESOURCE, (item) => {
  const { uri, name } = item;
  return isName(uri) ? { ...item, uri, name: isName(name) ? name : uri } : 'unnamed';
});

export const readTemplate = reader<TemplateDefinition>(RESOURCE, (item) => {
  const { uriTemplate, name } = item;
  return isName(uriTemplate) ? { ...item, uriTemplate, name: isName(name) ? name : uriTemplate } : 'unnamed';
});

export const readPrompt = reader<PromptDefinition>(PROMPT, (item, dropped) => {
  if (!isName(item.name)) return 'unnamed';
  const prompt: PromptDefinition = { ...item, name: item.name };
  if (isList(item.arguments))
    prompt.arguments = item.arguments.filter(isObject).map((each) => fitting(each, PROMPT_ARGUMENT, dropped));
  return prompt;
});
