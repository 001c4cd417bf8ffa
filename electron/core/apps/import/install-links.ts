import { readJsonTree } from '#core/config/json-tree';
import { UnreadableError } from '#core/config/problems';
import { textAt, treeOf, type Tree } from '#core/config/tree';
import { say } from '#shared/message';
import { UNKNOWN } from './dialects';
import { inputDefaultsOf } from './foreign-variables';
import type { ImportCandidate } from './translate';

/** What the "Add to Cursor" buttons of a README lead to: the app's own scheme, or a page that passes the entry on. */
export const INSTALL_LINK =
  /(?:https?:\/\/[^\s?"'<>()]{0,200}\/(?:install-mcp|mcp-install|mcp\/install|mcp\/add|add_mcp|redirect(?=\?url=vscode)|extension(?=\?(?:cmd|url|type)=))|(?:cursor|vscode(?:-insiders)?|vsweb\+mcp|lmstudio|goose|kiro):[\w./-]{1,60})\/?\?[^\s"'<>()]+/;

function decoded(text: string, line: number): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new UnreadableError(line, say('apps:syntax.link'));
  }
}

function configOf(text: string, line: number): Tree {
  // A `+` of Base64 reads as a space in a query.
  const inner = text.startsWith('{') ? text : Buffer.from(text.replaceAll(' ', '+'), 'base64').toString();
  const json = /^%7B/i.test(inner) ? decoded(inner, line) : inner;
  if (!/^\{.*\}$/s.test(json.trim())) throw new UnreadableError(line, say('apps:syntax.link'));
  return readJsonTree('\n'.repeat(line - 1) + json);
}

/** Goose spells the entry out, and lists each variable or header with a description in place of its value. */
function spelledOut(query: URLSearchParams, line: number): Tree {
  const blanks = (key: string): Record<string, string> =>
    Object.fromEntries(query.getAll(key).map((pair) => [pair.replace(/=.*/s, ''), '<value>']));
  const entry = { command: query.get('cmd'), args: query.getAll('arg'), url: query.get('url') };
  return treeOf(
    { ...entry, env: blanks('env'), headers: blanks('header'), timeout: query.get('timeout') },
    line,
  );
}

/** The entry that a link carries. Nothing is fetched. Throws `UnreadableError`. */
export function readInstallLink(link: string, line: number): ImportCandidate {
  const search = link.slice(link.indexOf('?') + 1).replaceAll('&amp;', '&');
  const query = new URLSearchParams(search);
  const inner = query.get('url');
  if (inner?.startsWith('vscode')) return readInstallLink(inner, line);
  const config = /^(\{|%7B)/i.test(search) ? decoded(search, line) : query.get('config');
  const value = config === null ? spelledOut(query, line) : configOf(config, line);
  const inputs = query.get('inputs');
  return {
    name: query.get('id') ?? query.get('name') ?? textAt(value, 'name') ?? 'server',
    source: { line, value },
    dialect: UNKNOWN,
    inputs: inputDefaultsOf(inputs ? readJsonTree(inputs) : undefined),
  };
}
