import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import { isList, isObject, type JsonObject } from '#shared/json';
import { indentJson, LONGEST_LAID_OUT } from '../../ui/json-text';

/** One thing to show of a tool's result. `uri` names the resource that it is the content of. */
export type Part = { uri?: string } & (
  | { kind: 'text' | 'structured'; text: string }
  | { kind: 'image' | 'audio'; source: string }
  | { kind: 'binary'; mimeType: string; bytes: number }
  | { kind: 'link'; uri: string; name: string }
  /** Only the JSON view has it: a kind of content unknown here, or structured content too long to lay out. */
  | { kind: 'other' }
);

const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

export function readResult(json: string): Part[] {
  const result: unknown = JSON.parse(json);
  if (!isObject(result)) return [{ kind: 'other' }];
  const parts = (isList(result.content) ? result.content : []).map((block): Part =>
    isObject(block) ? partOf(block) : { kind: 'other' },
  );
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
  const tree = json.length > LONGEST_LAID_OUT ? undefined : parseTree(json);
  const node = tree && findNodeAtLocation(tree, ['structuredContent']);
  return node ? indentJson(json.slice(node.offset, node.offset + node.length)) : null;
}

function partOf(block: JsonObject): Part {
  if (block.type === 'resource_link' && typeof block.uri === 'string')
    return { kind: 'link', uri: block.uri, name: text(block.name) ?? '' };
  const body = block.type === 'resource' && isObject(block.resource) ? block.resource : block;
  const uri = text(body.uri);
  if (typeof body.text === 'string') return { kind: 'text', text: indentJson(body.text), uri };

  const data = text(body.data ?? body.blob);
  if (data === undefined) return { kind: 'other' };
  const mimeType = text(body.mimeType) ?? '';
  // Only ever a data URL, so a server cannot make the window fetch anything.
  const [media, family] = /^(image|audio)\/[\w.+-]+/.exec(mimeType) ?? [];
  if (media && (family === 'image' || family === 'audio'))
    return { kind: family, source: `data:${media};base64,${data}`, uri };
  return { kind: 'binary', mimeType, bytes: Math.floor((data.length * 3) / 4), uri };
}
