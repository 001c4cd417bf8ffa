import { isObject, listOrEmpty, stringOrNothing } from '#shared/json';
import { indentJson, LONGEST_LAID_OUT, sourceAt } from '../../ui/json-text';

/** One thing to show of a result. `uri` names the resource that it is the content of, and `role` a prompt's speaker. */
export type Part = { uri?: string; role?: string } & (
  | { kind: 'text' | 'structured'; text: string }
  | { kind: 'image' | 'audio'; source: string }
  | { kind: 'binary'; mimeType: string; bytes: number }
  | { kind: 'link'; uri: string; name: string }
  /** Only the JSON view has it: a kind of content unknown here, or structured content too long to lay out. */
  | { kind: 'other' }
);

/** Reads the result of a tool, a resource or a prompt, or the JSON-RPC error that came in its place. */
export function readResult(json: string): Part[] {
  const result: unknown = JSON.parse(json);
  if (!isObject(result)) return [{ kind: 'other' }];
  const { content, contents, messages, error } = result;
  if (isObject(error) && content === undefined)
    return [{ kind: 'text', text: `MCP error ${String(error.code)}: ${String(error.message)}` }];
  const parts =
    content === undefined
      ? [...listOrEmpty(contents).map(partOf), ...listOrEmpty(messages).map(spoken)]
      : listOrEmpty(content).map(partOf);
  if (result.structuredContent === undefined) return parts;

  const structured = structuredText(json);
  if (structured === null) return [...parts, { kind: 'other' }];
  // Servers are told to repeat structured content as text, and once is enough to read.
  return [
    ...parts.filter((part) => part.kind !== 'text' || part.text !== structured),
    { kind: 'structured', text: structured },
  ];
}

function structuredText(json: string): string | null {
  const source = json.length > LONGEST_LAID_OUT ? undefined : sourceAt(json, 'structuredContent');
  return source === undefined ? null : indentJson(source);
}

function spoken(message: unknown): Part {
  return isObject(message)
    ? { ...partOf(message.content), role: stringOrNothing(message.role) }
    : { kind: 'other' };
}

function partOf(block: unknown): Part {
  if (!isObject(block)) return { kind: 'other' };
  if (block.type === 'resource_link' && typeof block.uri === 'string')
    return { kind: 'link', uri: block.uri, name: stringOrNothing(block.name) ?? '' };
  const body = block.type === 'resource' && isObject(block.resource) ? block.resource : block;
  const uri = stringOrNothing(body.uri);
  if (typeof body.text === 'string') return { kind: 'text', text: indentJson(body.text), uri };

  const data = stringOrNothing(body.data ?? body.blob);
  if (data === undefined) return { kind: 'other' };
  const mimeType = stringOrNothing(body.mimeType) ?? '';
  // Only ever a data URL, so a server cannot make the window fetch anything.
  const [media, family] = /^(image|audio)\/[\w.+-]+/.exec(mimeType) ?? [];
  if (media && (family === 'image' || family === 'audio'))
    return { kind: family, source: `data:${media};base64,${data}`, uri };
  return { kind: 'binary', mimeType, bytes: Math.floor((data.length * 3) / 4), uri };
}
