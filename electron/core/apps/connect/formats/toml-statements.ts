import { parse } from 'smol-toml';
import type { Path } from '#core/editing/yaml/reading';
import { nextLine } from '#core/editing/yaml/splice';
import { isObject } from '#shared/json';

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

// The parser gives no positions. So it is asked where things end: at the first candidate place at which they parse.

function parsed(text: string): unknown {
  try {
    return parse(text, { integersAsBigInt: true });
  } catch {
    return undefined;
  }
}

function firstWhere(text: string, sign: string, parses: (before: string) => unknown): number {
  let at = text.indexOf(sign);
  while (at !== -1 && !parses(text.slice(0, at))) at = text.indexOf(sign, at + 1);
  return at === -1 ? text.length : at;
}

function keysIn(nested: unknown): Path {
  const [only] = isObject(nested) ? Object.entries(nested) : [];
  return only ? [only[0], ...keysIn(only[1])] : [];
}

function assignment(source: string, start: number, table: Path): Pick<Statement, 'path' | 'value'> {
  const equals = firstWhere(source, '=', (key) => parsed(`${key}=0`));
  const written = source.slice(0, firstWhere(source, '#', parsed)).trimEnd();
  return {
    path: [...table, ...keysIn(parsed(`${source.slice(0, equals)}=0`))],
    value: {
      start: start + written.length - written.slice(equals + 1).trimStart().length,
      end: start + written.length,
    },
  };
}

/** `text` is valid TOML. */
export function statementsOf(text: string): Statement[] {
  const statements: Statement[] = [];
  let table: Path = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    do end = nextLine(text, end);
    while (end < text.length && !parsed(text.slice(start, end)));
    const source = text.slice(start, end);
    if (/^\s*(#|$)/.test(source)) continue;
    const isHeader = /^\s*\[/.test(source);
    if (isHeader) table = keysIn(parsed(source));
    statements.push({
      start,
      end,
      table,
      ...(isHeader ? { path: table, value: null } : assignment(source, start, table)),
    });
  }
  return statements;
}
