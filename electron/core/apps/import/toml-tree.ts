import { ParseError, parseTOML, type AST } from 'toml-eslint-parser';
import { UnreadableError } from '#core/config/problems';
import { treeOf, type Block, type Tree } from '#core/config/tree';
import { say } from '#shared/message';

const emptyBlock = (line: number): Block => ({ kind: 'block', line, fields: new Map() });

/** The table at `path`, made if need be. A number counts in an array of tables. The parser has refused any clash. */
function tableAt(root: Tree, path: (string | number)[], line: number): Tree {
  return path.reduce<Tree>((parent, step, depth) => {
    const made: Tree =
      typeof path[depth + 1] === 'number' ? { kind: 'list', line, items: [] } : emptyBlock(line);
    if (parent.kind === 'list') return (parent.items[Number(step)] ??= made);
    if (parent.kind === 'text') return parent;
    const field = parent.fields.get(String(step)) ?? { line, value: made };
    parent.fields.set(String(step), field);
    return field.value;
  }, root);
}

function addPairs(table: Tree, pairs: AST.TOMLKeyValue[]): Tree {
  for (const { key, value, loc } of pairs) {
    const { line } = loc.start;
    const path = key.keys.map((part) => (part.type === 'TOMLBare' ? part.name : part.value));
    const name = path.pop() ?? '';
    const parent = tableAt(table, path, line);
    if (parent.kind === 'block') parent.fields.set(name, { line, value: valueOf(value) });
  }
  return table;
}

function valueOf(node: AST.TOMLContentNode): Tree {
  const { line } = node.loc.start;
  if (node.type === 'TOMLArray') return { kind: 'list', line, items: node.elements.map(valueOf) };
  if (node.type === 'TOMLInlineTable') return addPairs(emptyBlock(line), node.body);
  if ('datetime' in node) return { kind: 'text', line, text: node.datetime, bare: true };
  return treeOf(node.kind === 'integer' ? node.bigint : node.value, line);
}

/** The parser notices an unfinished line only at whatever follows it. */
function lineAtFault({ index, lineNumber, message }: ParseError, text: string): number {
  if (index < text.length && !message.includes('on the same line')) return lineNumber;
  const before = text.slice(0, index).split('\n');
  return before.findLastIndex((line) => /^\s*[^\s#]/.test(line)) + 1;
}

/** Throws `UnreadableError`. */
export function readTomlTree(source: string): Tree {
  const text = source.replace(/\r\n?/g, '\n');
  try {
    const root = emptyBlock(1);
    for (const node of parseTOML(text, { tomlVersion: '1.1' }).body[0].body) {
      if (node.type === 'TOMLKeyValue') addPairs(root, [node]);
      else addPairs(tableAt(root, node.resolvedKey, node.loc.start.line), node.body);
    }
    return root;
  } catch (error) {
    if (error instanceof ParseError) {
      const line = lineAtFault(error, text);
      const hasWideSpace = /[\u00a0\u3000]/.test(text.split('\n')[line - 1] ?? '');
      throw new UnreadableError(line, say(hasWideSpace ? 'config:syntax.wideSpace' : 'apps:syntax.toml'));
    }
    throw error instanceof RangeError ? new UnreadableError(1, say('config:syntax.tooDeep')) : error;
  }
}
