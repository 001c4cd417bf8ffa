import { getStaticTOMLValue, parseTOML, type AST } from 'toml-eslint-parser';
import {
  isMapReading,
  Literal,
  readAt,
  replacedAt,
  type Path,
  type Reading,
} from '#core/editing/yaml/reading';
import {
  applySplices,
  deletion,
  insertion,
  lineBreakOf,
  type Splice,
  lineStart,
  nextLine,
} from '#core/editing/yaml/splice';
import { UnreadableError } from '#core/config/problems';
import { say } from '#shared/message';
import { readTomlTree } from '../../import/toml-tree';
import { type EditableFormat, type KeyChange, readingOfTree } from './format';

/** A table's header, or a key with its value. It takes whole lines, from `start` to `end`. */
interface Statement {
  start: number;
  end: number;
  /** The table that it opens or stands in. */
  table: Path;
  /** From the root. For a header this is `table`. */
  path: Path;
  /** Where the value is written. `null` for a header. */
  value: { start: number; end: number } | null;
}

/** `text` is valid TOML. */
function statementsOf(text: string): Statement[] {
  const linesOf = ({ range: [start, end] }: AST.TOMLNode): Pick<Statement, 'start' | 'end'> => ({
    start: lineStart(text, start),
    end: nextLine(text, end),
  });
  const assignment = (node: AST.TOMLKeyValue, table: Path): Statement => {
    const [start, end] = node.value.range;
    const path = [...table, ...getStaticTOMLValue(node.key)];
    return { ...linesOf(node), table, path, value: { start, end } };
  };
  const [root] = parseTOML(text, { tomlVersion: '1.1' }).body;
  return root.body.flatMap((node) => {
    if (node.type === 'TOMLKeyValue') return [assignment(node, [])];
    const table = getStaticTOMLValue(node.key);
    const header: Statement = { ...linesOf(node.key), table, path: table, value: null };
    return [header, ...node.body.map((inner) => assignment(inner, table))];
  });
}

function read(text: string): Reading {
  // An import can make sense of such a file, but it is not TOML, and its app does not read it.
  if (/\r(?!\n)/.test(text)) throw new UnreadableError(1, say('connect:oldLineEnds'));
  return readingOfTree(readTomlTree(text));
}

const isWithin = (path: Path, outer: Path): boolean => outer.every((key, depth) => path[depth] === key);
const renderPath = (path: Path): string =>
  path.map((key) => (/^[\w-]+$/.test(key) ? key : JSON.stringify(key))).join('.');

function render(value: Reading): string {
  if (value instanceof Literal) return value.source;
  if (Array.isArray(value)) return `[${value.map(render).join(', ')}]`;
  return isMapReading(value) ? `{ ${pairsOf(value).join(', ')} }` : JSON.stringify(value);
}

function pairsOf(table: Reading): string[] {
  const pairs = isMapReading(table) ? [...table].filter(([, value]) => value !== null) : [];
  return pairs.map(([key, value]) => `${renderPath([key])} = ${render(value)}`);
}

/** A header takes the blank line above it along. */
function removal(text: string, { start, end, value }: Statement): Splice {
  const blank = value ? undefined : /(?<=\n)\r?\n$/.exec(text.slice(Math.max(0, start - 3), start))?.[0];
  return deletion(start - (blank?.length ?? 0), end);
}

/** A server becomes a table after the other servers, and a key goes after the other keys of its server. */
function addition(text: string, others: Statement[], { path, value }: KeyChange): Splice {
  const parent = path.slice(0, -1);
  const lines = (all: string[]): string => all.map((line) => line + lineBreakOf(text)).join('');
  const beside = others.findLast(
    (other) => isWithin(other.path, parent) && other.table.length <= parent.length,
  );
  if (beside && path.length > 2)
    return insertion(
      beside.end,
      lines([`${renderPath(path.slice(beside.table.length))} = ${render(value)}`]),
    );
  const [header, table] = path.length > 2 ? [parent, replacedAt(null, path.slice(-1), value)] : [path, value];
  const at = others.findLast((other) => isWithin(other.table, parent))?.end ?? text.length;
  return insertion(at, lines([...(at > 0 ? [''] : []), `[${renderPath(header)}]`, ...pairsOf(table)]));
}

function splicesFor(text: string, change: KeyChange): Splice[] {
  const statements = statementsOf(text);
  const holder = statements.find(({ path, value }) => value && isWithin(change.path, path));
  const value = holder ? readAt(replacedAt(read(text), change.path, change.value), holder.path) : null;
  if (holder?.value && value !== null) return [{ ...holder.value, text: render(value) }];

  const old = statements.filter(({ path }) => isWithin(path, change.path));
  const others = statements.filter((statement) => !old.includes(statement));
  const removals = old.map((statement) => removal(text, statement));
  return change.value === null ? removals : [...removals, addition(text, others, change)];
}

export const toml: EditableFormat = {
  name: 'toml',
  read,
  change(text, change) {
    const addedBreak = /[^\n]$/.test(text) ? lineBreakOf(text) : '';
    const changed = applySplices(text + addedBreak, splicesFor(text + addedBreak, change));
    return addedBreak ? changed.replace(/\r?\n$/, '') : changed;
  },
};
