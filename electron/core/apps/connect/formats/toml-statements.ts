import { getStaticTOMLValue, parseTOML, type AST } from 'toml-eslint-parser';
import type { Path } from '#core/editing/yaml/reading';
import { lineStart, nextLine } from '#core/editing/yaml/splice';

/** A table's header, or a key with its value. It takes whole lines, from `start` to `end`. */
export interface Statement {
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
export function statementsOf(text: string): Statement[] {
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
