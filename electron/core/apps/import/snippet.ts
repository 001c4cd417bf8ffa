import { shownKey } from '#core/config/entry-keys';
import { isError, problemOf, Problems, UnreadableError } from '#core/config/problems';
import { tooLarge } from '#core/config/text-file';
import { LIMITS } from '#shared/limits';
import { say } from '#shared/message';
import { readCommandLines } from './command-lines';
import { readDocument, type DocumentHints } from './documents';
import type { ImportedSource, ServersRead } from './found';
import { INSTALL_LINK } from './install-links';

const MOST_BLOCKS = 50;
const FENCE = /^[ \t]*(?:```|~~~).*\n([^]*?)(?:^[ \t]*(?:```|~~~)|(?![^]))/gm;
const MENTION = new RegExp(
  String.raw`${INSTALL_LINK.source}|(?<!\x60)\x60((?:https?://\S{1,200}/(?:mcp|sse)\b|npx |uvx |docker run |\w+ mcp add )[^\x60\n]*)\x60`,
  'g',
);

/** Reads whatever a README offers: a command line, a URL, or JSON, TOML or YAML, whole or a fragment. */
export function readSnippet(pasted: string): ImportedSource {
  return { app: null, path: null, ...orNothingFound(attempt(() => readBestPiece(pasted))) };
}

/** A README tends to show one server several times over, and a config says more than a command does. */
function readBestPiece(pasted: string): ServersRead {
  if (Buffer.byteLength(pasted) > LIMITS.configBytes) throw tooLarge(LIMITS.configBytes);
  const text = pasted
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n')
    .replace(/\u00a0/g, ' ');
  const pieces = piecesOf(text).map((code) => ({ code, read: readerOf(code) }));
  const readings: ServersRead[] = [];
  for (const areCommands of [false, true]) {
    const alike = pieces.filter(({ read }) => (read === readCommandLines) === areCommands);
    readings.push(...alike.map(({ code, read }) => attempt(() => read(code))));
    const [best, ...others] = readings.filter(({ servers }) => servers.length > 0);
    if (best) return withOthersNamed(best, others);
  }
  const mentioned = mentionsIn(text).map((mention) => attempt(() => readCommandLines(mention)));
  return (
    mentioned.find(({ servers }) => servers.length > 0) ??
    readings.find(({ problems }) => problems.length > 0) ?? { servers: [], problems: [] }
  );
}

function withOthersNamed(best: ServersRead, others: ServersRead[]): ServersRead {
  const taken = new Set(best.servers.map(({ name }) => name));
  const [first, ...rest] = others.flatMap(({ servers }) => servers).filter(({ name }) => !taken.has(name));
  if (!first) return best;
  const notes = new Problems();
  const names = [...new Set([first, ...rest].map(({ name }) => shownKey(name)))].slice(0, 10).join(', ');
  notes.warn(first.line, null, say('apps:otherBlocks', { names }));
  return { ...best, problems: [...best.problems, ...notes.all] };
}

/** The install links, addresses and commands that stand within sentences, each on its own line. */
function mentionsIn(text: string): string[] {
  const mentions: string[] = [];
  for (const { 0: link, 1: code, index } of text.matchAll(MENTION)) {
    const lines = '\n'.repeat(text.slice(0, index).split('\n').length - 1);
    if (mentions.push(lines + (code ?? link)) === MOST_BLOCKS) break;
  }
  return mentions;
}

function attempt(read: () => ServersRead): ServersRead {
  try {
    return read();
  } catch (error) {
    return { servers: [], problems: [problemOf(error)] };
  }
}

export function orNothingFound(reading: ServersRead): ServersRead {
  if (reading.servers.length > 0 || reading.problems.some(isError)) return reading;
  return {
    servers: [],
    problems: [...reading.problems, new Problems().error(1, null, say('apps:nothingFound'))],
  };
}

/** Each Markdown code block, or else the whole text. Blank lines in front keep the line numbers true. */
function piecesOf(text: string): string[] {
  const blocks: string[] = [];
  for (const { 1: code = '', index } of text.matchAll(FENCE)) {
    if (blocks.push('\n'.repeat(text.slice(0, index).split('\n').length) + code) === MOST_BLOCKS) break;
  }
  return blocks.length > 0 ? blocks : [text.replace(/^(\s*)`([^`\n]+)`\s*$/, '$1$2')];
}

function readerOf(text: string): (text: string) => ServersRead {
  const first = /^[ \t]*([^\s#].{0,300})/m.exec(text)?.[1] ?? '';
  if (/^(\{|\/[/*]|\[\s*(\{|$)|["“][^"]*["”]\s*:|\.\.\.)/.test(first)) return readJsonLike;
  if (/^(\[|[\w."-]+\s+=)/.test(first) || /^[ \t]*\[mcp_servers\b/m.test(text))
    return (toml) => readDocument(toml, 'toml');
  if (/^(---|%YAML|- |[^\s:]+( [^\s:"'-]+)*:(\s|$))/.test(first)) return (yaml) => readDocument(yaml, 'yaml');
  return readCommandLines;
}

/** A fragment lacks its outer braces, and may keep the comma or the `...` that stood beside it. */
export function readJsonLike(text: string, hints?: DocumentHints): ServersRead {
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
