import { readJsonTree } from '#core/config/json-tree';
import { UnreadableError } from '#core/config/problems';
import { isWebAddress } from '#core/config/scalars';
import { splitWords } from '#core/config/shell-words';
import { textAt, treeOf } from '#core/config/tree';
import type { JsonObject } from '#shared/json';
import { say } from '#shared/message';
import { ASSIGNMENT, pairsOf, readAddCommand } from './add-command';
import { SHELL, UNKNOWN } from './dialects';
import { translateAll } from './documents';
import type { Reading } from './found';
import { guessName } from './guess-name';
import type { Candidate } from './translate';

interface CommandLine {
  line: number;
  words: string[];
}

const INSTALL =
  /^(sudo )?(npm|pnpm|yarn|bun|pip3?|pipx|uv|uv tool|uv pip|brew|go|cargo|docker) (i|install|add|pull) /;
/** The most that Windows's command prompt takes. */
const LONGEST_COMMAND = 8191;
const OPERATOR = /^(&&|\|\|?|[&;<]|\d?>.*)$/;

/** Reads a URL, a command line, or other apps' `mcp add` commands. Throws `UnreadableError`. */
export function readCommandLines(text: string): Reading {
  if (text.trim().length > LONGEST_COMMAND) {
    throw new UnreadableError(1, say('apps:syntax.tooLong', { limit: LONGEST_COMMAND }));
  }
  const assignments: string[] = [];
  const added: Candidate[] = [];
  const plain: CommandLine[] = [];
  for (const { line, words: all } of commandLinesOf(text)) {
    const start = all.findIndex((word) => !ASSIGNMENT.test(word) && word !== 'export' && word !== 'env');
    assignments.push(...(start < 0 ? all : all.slice(0, start)).filter((word) => ASSIGNMENT.test(word)));
    const words = start < 0 ? [] : all.slice(start);
    if (words.length === 0 || INSTALL.test(words.join(' '))) continue;
    if (words.some((word) => OPERATOR.test(word))) throw new UnreadableError(line, say('apps:syntax.shell'));
    const candidate = readRegistration({ line, words });
    if (candidate) added.push(candidate);
    else plain.push({ line, words });
  }
  const [only, second] = plain;
  if (added.length > 0 || !only) return translateAll(added);
  if (second) throw new UnreadableError(second.line, say('apps:syntax.severalCommands'));
  const source = { line: only.line, value: treeOf(entryOf(only.words, assignments), only.line) };
  return translateAll([{ name: guessName(only.words), source, dialect: SHELL }]);
}

function commandLinesOf(text: string): CommandLine[] {
  const commands: CommandLine[] = [];
  let pending = '';
  let line = 1;
  for (const [index, raw] of text.trimEnd().split('\n').entries()) {
    if (pending === '') line = index + 1;
    if (/^\s*(#|$)/.test(raw)) continue;
    // sh, PowerShell and cmd each continue a line in their own way.
    const part = raw.trimEnd();
    const continues = /(^|\s)[\\`^]$/.test(part);
    pending += `${continues ? part.slice(0, -1) : part} `;
    const words = continues ? null : wordsOf(pending);
    if (!words) continue;
    commands.push({ line, words });
    pending = '';
  }
  const last = wordsOf(pending);
  if (!last) throw new UnreadableError(line, say('apps:syntax.quote'));
  return [...commands, { line, words: last }];
}

function wordsOf(command: string): string[] | null {
  const typed = command.replace(/^\s*[$>%] /, '').replace(/[“”]/g, '"');
  return splitWords(typed.replace(/\s#\s[^"]*$/, ''));
}

/** A command that adds a server to some other app. */
function readRegistration({ line, words }: CommandLine): Candidate | undefined {
  const [, group, verb, ...rest] = words;
  const json = words.find((word) => word.startsWith('{'));
  if (json && (group === '--add-mcp' || verb === 'add-json')) {
    const value = readJsonTree(json);
    const name = textAt(value, 'name') ?? readAddCommand(rest).name ?? 'server';
    return { name, source: { line, value }, dialect: UNKNOWN };
  }
  if (group !== 'mcp' || verb !== 'add') return undefined;
  const { name = 'server', entry } = readAddCommand(rest);
  return { name, source: { line, value: treeOf(entry, line) }, dialect: SHELL };
}

function entryOf([command = '', ...args]: string[], assignments: string[]): JsonObject {
  // Nothing says that this server can take calls in parallel.
  const cautious = { supports_parallel_tool_calls: false };
  if (isWebAddress(command)) return { url: command, args, ...cautious };
  // `docker run -e NAME` takes the value from Docker's own environment, which holds only what the entry names.
  const passed = /(docker|podman)(\.exe)?$/.test(command)
    ? args.filter((arg, index) => /^(-e|--env)$/.test(args[index - 1] ?? '') && /^\w+$/.test(arg))
    : [];
  return { command, args, env: pairsOf([...passed, ...assignments], '='), ...cautious };
}
