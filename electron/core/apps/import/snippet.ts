import { isError, problemOf, Problems, UnreadableError } from '#core/config/problems';
import { tooLarge } from '#core/config/text-file';
import { LIMITS } from '#shared/limits';
import { say } from '#shared/message';
import { readCommandLines } from './command-lines';
import { readDocument, type DocumentHints } from './documents';
import type { Found, Reading } from './found';

const MOST_BLOCKS = 50;
const FENCE = /^[ \t]*(?:```|~~~).*\n([^]*?)(?:^[ \t]*(?:```|~~~)|(?![^]))/gm;

/** Reads whatever a README offers: a command line, a URL, or JSON, TOML or YAML, whole or a fragment. */
export function readSnippet(pasted: string): Found {
  return { app: null, path: null, ...orNothingFound(attempt(() => readBestPiece(pasted))) };
}

/** A README tends to show one server several times over, and a config says more than a command does. */
function readBestPiece(pasted: string): Reading {
  if (Buffer.byteLength(pasted) > LIMITS.configBytes) throw tooLarge(LIMITS.configBytes);
  const pieces = piecesOf(pasted).map((text) => ({ text, read: readerOf(text) }));
  const configs = pieces.filter(({ read }) => read !== readCommandLines);
  const readings = [...new Set([...configs, ...pieces])].map(({ text, read }) => attempt(() => read(text)));
  return (
    readings.find(({ servers }) => servers.length > 0) ??
    readings.find(({ problems }) => problems.length > 0) ?? { servers: [], problems: [] }
  );
}

function attempt(read: () => Reading): Reading {
  try {
    return read();
  } catch (error) {
    return { servers: [], problems: [problemOf(error)] };
  }
}

export function orNothingFound(reading: Reading): Reading {
  if (reading.servers.length > 0 || reading.problems.some(isError)) return reading;
  return {
    servers: [],
    problems: [...reading.problems, new Problems().error(1, null, say('apps:nothingFound'))],
  };
}

/** Each Markdown code block, or else the whole text. Blank lines in front keep the line numbers true. */
function piecesOf(pasted: string): string[] {
  const text = pasted
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n')
    .replace(/\u00a0/g, ' ');
  const blocks: string[] = [];
  for (const { 1: code = '', index } of text.matchAll(FENCE)) {
    if (blocks.push('\n'.repeat(text.slice(0, index).split('\n').length) + code) === MOST_BLOCKS) break;
  }
  return blocks.length > 0 ? blocks : [text.replace(/^(\s*)`([^`\n]+)`\s*$/, '$1$2')];
}

function readerOf(text: string): (text: string) => Reading {
  const first = /^[ \t]*([^\s#].{0,300})/m.exec(text)?.[1] ?? '';
  if (/^(\{|\/[/*]|\[\s*(\{|$)|["“][^"]*["”]\s*:|\.\.\.)/.test(first)) return readJsonLike;
  if (/^(\[|[\w."-]+\s+=)/.test(first) || /^[ \t]*\[mcp_servers\b/m.test(text))
    return (toml) => readDocument(toml, 'toml');
  if (/^(---|%YAML|- |[^\s:]+( [^\s:"'-]+)*:(\s|$))/.test(first)) return (yaml) => readDocument(yaml, 'yaml');
  return readCommandLines;
}

/** A fragment lacks its outer braces, and may keep the comma or the `...` that stood beside it. */
export function readJsonLike(text: string, hints?: DocumentHints): Reading {
  const trimmed = text
    .replace(/^[ \t]*(\.\.\.|…),?[ \t]*$/gm, '')
    .trimEnd()
    .replace(/[,;]$/, '');
  const isFragment = /^["“]/.test(trimmed.replace(/^(\s|\/\/.*|\/\*[^]*?\*\/){0,10000}/, ''));
  try {
    return readDocument(isFragment ? `{${trimmed}\n}` : trimmed, 'json', hints);
  } catch (error) {
    // Without quotes, or with single ones, it is YAML's flow style. YAML would misread comments and
    // the backslashes of a Windows path.
    const asYaml =
      error instanceof UnreadableError &&
      !/\\|\s\/[/*]/.test(text) &&
      attempt(() => readDocument(text, 'yaml', hints));
    if (asYaml && asYaml.servers.length > 0) return asYaml;
    throw error;
  }
}
