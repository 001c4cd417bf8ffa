import { createScanner, parseTree, type Node } from 'jsonc-parser';
import { isMapReading, Literal, replacedAt, type Reading } from '#core/editing/yaml/reading';
import {
  applySplices,
  deletion,
  indentAt,
  insertion,
  lineBreakOf,
  startsLine,
  type Splice,
} from '#core/editing/yaml/splice';
import { readJsonTree } from '#core/config/json-tree';
import { type EditableFormat, type KeyChange, readingOfTree } from './format';

// Not jsonc-parser's `modify`: it reformats the neighbouring line, and moves that line's comment to the new key.

interface JsonLayout {
  step: string;
  lineBreak: string;
}

const endOf = ({ offset, length }: Node): number => offset + length;
const isOneLine = (text: string, node: Node): boolean => !text.slice(node.offset, endOf(node)).includes('\n');

/** On one line if `indent` is `null`. */
function render(value: Reading, layout: JsonLayout, indent: string | null): string {
  if (value instanceof Literal) return value.source;
  if (Array.isArray(value)) return `[${value.map((item) => render(item, layout, null)).join(', ')}]`;
  if (!isMapReading(value)) return JSON.stringify(value);
  const inner = indent === null ? null : indent + layout.step;
  const pairs = [...value].map(([key, item]) => `${JSON.stringify(key)}: ${render(item, layout, inner)}`);
  if (pairs.length === 0) return '{}';
  if (indent === null) return `{ ${pairs.join(', ')} }`;
  const start = layout.lineBreak + indent;
  return `{${pairs.map((pair) => start + layout.step + pair).join(',')}${start}}`;
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function append(text: string, layout: JsonLayout, object: Node, key: string, value: Reading): Splice[] {
  const last = object.children?.at(-1);
  const close = endOf(object) - 1;
  const at = text.slice(0, close).trimEnd().length;
  const hasTrailingComma = last && commaAfter(text, last) !== undefined;
  const comma = last && !hasTrailingComma ? [insertion(endOf(last), ',')] : [];
  const pair = (indent: string | null): string =>
    `${JSON.stringify(key)}: ${render(value, layout, indent)}${hasTrailingComma ? ',' : ''}`;
  if (last && isOneLine(text, object)) return [...comma, insertion(at, ` ${pair(null)}`)];

  const outer = indentAt(text, object.offset);
  const indent = last && startsLine(text, last.offset) ? indentAt(text, last.offset) : outer + layout.step;
  const closing = isOneLine(text, object) ? layout.lineBreak + outer : '';
  return [...comma, insertion(at, layout.lineBreak + indent + pair(indent) + closing)];
}

/** The reverse of `append`, wherever in the object the property stands. */
function remove(text: string, object: Node, property: Node): Splice[] {
  const siblings = object.children ?? [];
  const previous = siblings[siblings.indexOf(property) - 1];
  const own = commaAfter(text, property);
  const comma = own ?? (previous && commaAfter(text, previous));
  const end = own === endOf(property) ? own + 1 : endOf(property);
  const start = text.slice(0, property.offset).trimEnd().length;
  const rest = text.slice(end, endOf(object));
  if (start === object.offset + 1 && /^\s*\}$/.test(rest)) return [deletion(start, endOf(object) - 1)];
  // What follows on its line must not be drawn up into a comment on the line above.
  const keepsLine = startsLine(text, property.offset) && !/^[ \t]*\r?\n/.test(rest);
  const whole = keepsLine ? deletion(property.offset, end + rest.search(/\S/)) : deletion(start, end);
  const isCommaApart = comma !== undefined && (comma < whole.start || comma >= whole.end);
  return isCommaApart ? [whole, deletion(comma, comma + 1)] : [whole];
}

function splicesFor(text: string, layout: JsonLayout, node: Node, { path, value }: KeyChange): Splice[] {
  const [key, ...rest] = path;
  if (key === undefined || node.type !== 'object') {
    const isInline = node.parent?.parent && isOneLine(text, node.parent.parent);
    const rendered = render(
      replacedAt(null, path, value),
      layout,
      isInline ? null : indentAt(text, node.offset),
    );
    return [{ start: node.offset, end: endOf(node), text: rendered }];
  }
  // Of two equal keys the later counts.
  const property = node.children?.findLast(({ children }) => children?.[0]?.value === key);
  const child = property?.children?.[1];
  if (!property || !child) return append(text, layout, node, key, replacedAt(null, rest, value));
  if (rest.length === 0 && value === null) return remove(text, node, property);
  return splicesFor(text, layout, child, { path: rest, value });
}

export const json: EditableFormat = {
  name: 'json',
  read: (text) => readingOfTree(readJsonTree(text)),
  change(text, change) {
    const layout = { step: /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ', lineBreak: lineBreakOf(text) };
    const root = parseTree(text, [], { allowTrailingComma: true });
    if (root) return applySplices(text, splicesFor(text, layout, root, change));
    const gap = /[^\n]$/.test(text) ? layout.lineBreak : '';
    return text + gap + render(replacedAt(null, change.path, change.value), layout, '') + layout.lineBreak;
  },
};
