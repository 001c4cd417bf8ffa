import { parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { LineCounter } from 'yaml';
import { say } from '#shared/message';
import { UnreadableError } from './problems';
import { setField, type Block, type Tree } from './tree';

/** Reads JSON, with comments and trailing commas, keeping each number's digits. Throws `UnreadableError`. */
export function readJsonTree(text: string): Tree {
  const lines = new LineCounter();
  lines.addNewLine(0);
  for (const end of text.matchAll(/\r\n?|\n/g)) lines.addNewLine(end.index + end[0].length);

  const build = (node: Node): Tree => {
    const { line } = lines.linePos(node.offset);
    const children = node.children ?? [];
    if (node.type === 'array') return { kind: 'list', line, items: children.map(build) };
    if (node.type === 'string') return { kind: 'text', line, text: String(node.value), bare: false };
    if (node.type !== 'object') {
      const typed = node.type === 'null' ? '' : text.slice(node.offset, node.offset + node.length);
      return { kind: 'text', line, text: typed, bare: true };
    }
    const block: Block = { kind: 'block', line, fields: new Map() };
    for (const [key, value] of children.map((property) => property.children ?? [])) {
      if (!key || !value) continue;
      setField(block, String(key.value), { line: lines.linePos(key.offset).line, value: build(value) });
    }
    return block;
  };

  try {
    const errors: ParseError[] = [];
    const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    const [first] = errors;
    if (!first) return root ? build(root) : { kind: 'block', line: 1, fields: new Map() };
    const { line } = lines.linePos(first.offset);
    throw new UnreadableError(
      line,
      /[“”‘’]/.test(text.slice(first.offset, first.offset + first.length))
        ? say('config:syntax.curlyQuotes')
        : say('config:syntax.json', { reason: printParseErrorCode(first.error) }),
    );
  } catch (error) {
    throw error instanceof RangeError ? new UnreadableError(1, say('config:syntax.tooDeep')) : error;
  }
}

const QUOTED = /"(?:\\.|[^"\\])*"|'((?:\\.|[^'\\])*)'/g;

/** Python prints a list's texts in single quotes. */
function withDoubleQuotes(text: string): string {
  const requote = (piece: string): string => ({ '"': '\\"', "\\'": "'" })[piece] ?? piece;
  return text.replace(QUOTED, (whole, single?: string) =>
    single === undefined ? whole : `"${single.replace(/\\.|"/g, requote)}"`,
  );
}

/** The items of a flat list as JSON or Python writes it, or `null` if `text` is not one. */
export function readTextList(text: string): string[] | null {
  try {
    const list = readJsonTree(withDoubleQuotes(text));
    return list.kind === 'list' && list.items.every((item) => item.kind === 'text')
      ? list.items.map((item) => item.text)
      : null;
  } catch (error) {
    if (error instanceof UnreadableError) return null;
    throw error;
  }
}
