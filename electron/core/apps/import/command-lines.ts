import { readJsonTree } from '#core/config/json-tree';
import { Problems, UnreadableError } from '#core/config/problems';
import { splitWords } from '#core/config/shell-words';
import { fieldAt, textAt, treeOf } from '#core/config/tree';
import { substitute, variablesIn } from '#core/config/variables';
import { isObject, type JsonObject } from '#shared/json';
import { say } from '#shared/message';
import { ASSIGNMENT, pairsOf, readAddCommand } from './add-command';
import { containerHasNoStdin, isPage, isProse, isSetup, listensOnPort, mayBeSetup } from './command-kinds';
import { GEMINI_COMMAND, UNKNOWN } from './dialects';
import { translateAll } from './documents';
import { plainOf } from './foreign-entry';
import { inputDefaultsOf, mapTexts } from './foreign-variables';
import type { ServersRead } from './found';
import { guessName } from './guess-name';
import { INSTALL_LINK, readInstallLink } from './install-links';
import { expandShellText } from './shell-text';
import type { ImportCandidate } from './translate';

interface CommandLine {
  line: number;
  words: string[];
}

/** The most that Windows's command prompt takes. */
const LONGEST_COMMAND = 8191;
const OPERATOR = /^(&&|\|\|?|[&;<]|\d?>.*)$/;
/** How sh, cmd and PowerShell set a variable. */
const SETS_VARIABLES = /^(export|env|set)$/;
const POWERSHELL_ASSIGNMENT = /^\s*\$env:(\w+) ?= ?/i;

/** Reads a URL, an install link, a command line, or other apps' `mcp add` commands. Throws `UnreadableError`. */
export function readCommandLines(text: string): ServersRead {
  if (text.trim().length > LONGEST_COMMAND) {
    throw new UnreadableError(1, say('apps:syntax.tooLong', { limit: LONGEST_COMMAND }));
  }
  const assignments: string[] = [];
  const added: ImportCandidate[] = [];
  const plain: CommandLine[] = [];
  let setupLine: number | undefined;
  for (const { line, words: all } of commandLinesOf(text)) {
    const start = all.findIndex((word) => !ASSIGNMENT.test(word) && !SETS_VARIABLES.test(word));
    assignments.push(...(start < 0 ? all : all.slice(0, start)).filter((word) => ASSIGNMENT.test(word)));
    const words = start < 0 ? [] : all.slice(start);
    if (words.length === 0) continue;
    const candidate = readRegistration({ line, words }, pairsOf(assignments, '='));
    const isSkipped = !candidate && isSetup(words);
    if (!isSkipped && words.some((word) => OPERATOR.test(word)))
      throw new UnreadableError(line, say('apps:syntax.shell'));
    if (candidate) added.push(candidate);
    else if (isSkipped) setupLine ??= line;
    else plain.push({ line, words });
  }
  const [only, second] = plain;
  if (added.length > 0) return translateAll(added);
  if (second) throw new UnreadableError(second.line, say('apps:syntax.severalCommands'));
  if (only) return readPlainCommand(only, assignments);
  if (setupLine !== undefined) throw new UnreadableError(setupLine, say('apps:syntax.setup'));
  return { servers: [], problems: [] };
}

function commandLinesOf(text: string): CommandLine[] {
  const commands: CommandLine[] = [];
  let pending = '';
  let line = 1;
  for (const [index, raw] of text.trimEnd().split('\n').entries()) {
    if (pending === '') line = index + 1;
    if (/^\s*(#|$)/.test(raw) || (pending === '' && isProse(raw))) continue;
    // sh, PowerShell and cmd each continue a line in their own way.
    const part = raw.trimEnd().replace(/(?<=\s\\)\s+#\s.*$/, '');
    const continues = /(^|\s)[\\`^]$|["']\\$/.test(part);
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
  const typed = command
    .replace(/^\s*[$>%] /, '')
    .replace(POWERSHELL_ASSIGNMENT, '$1=')
    .replace(/[“”]/g, '"');
  // An address is no shell's text: its `$` and `;` are its own.
  if (/^\s*[\w+-]+:\S+\s*$/.test(typed)) return [typed.trim()];
  return splitWords(expandShellText(typed));
}

/** A command or a link that adds a server to some other app. `set` has the variables that the lines above it set. */
function readRegistration(
  { line, words }: CommandLine,
  set: Record<string, string>,
): ImportCandidate | undefined {
  const [app = '', group, verb, ...rest] = words;
  if (INSTALL_LINK.exec(app)?.index === 0) return readInstallLink(app, line);
  const json = words.find((word) => word.startsWith('{'));
  if (json && (group === '--add-mcp' || (group === 'mcp' && /^(add-json|set)$/.test(verb ?? '')))) {
    const tree = readJsonTree(json);
    const name = textAt(tree, 'name') ?? readAddCommand(rest).name ?? 'server';
    const plain = plainOf(tree);
    const { inputs, ...entry } = isObject(plain) ? plain : {};
    const source = { line, value: treeOf(withVariables(entry, set), line) };
    return { name, source, dialect: UNKNOWN, inputs: inputDefaultsOf(fieldAt(tree, 'inputs')?.value) };
  }
  if (group !== 'mcp' || verb !== 'add') return undefined;
  const { name = 'server', entry } = readAddCommand(rest);
  const source = { line, value: treeOf(withVariables(entry, set), line) };
  return { name, source, dialect: app === 'gemini' ? GEMINI_COMMAND : UNKNOWN };
}

/** The shell would have filled in the variables that the command names, and passed all of them on. */
function withVariables(entry: JsonObject, set: Record<string, string>): unknown {
  const values = new Map(Object.entries(set));
  const filled = mapTexts(entry, (text) => substitute(text, (name) => values.get(name)));
  if (!isObject(filled)) return filled;
  const { command, env = {} } = filled;
  // A remote entry has no `env`, so one that it does not name is listed as left behind.
  const named = command === undefined ? variablesIn(JSON.stringify(entry)) : [];
  const passed = Object.fromEntries([...values].filter(([name]) => !named.includes(name)));
  return isObject(env) ? { ...filled, env: { ...passed, ...env } } : filled;
}

function readPlainCommand({ line, words }: CommandLine, assignments: string[]): ServersRead {
  const [command = '', ...args] = words;
  if (isPage(command)) throw new UnreadableError(line, say('apps:syntax.page'));
  if (/^[a-z][\w+-]+:\/\//i.test(command) && !/^https?:/i.test(command))
    throw new UnreadableError(line, say('apps:syntax.scheme'));
  const endpoint = /^https?:\/\//i.test(command) ? { url: command } : { command };
  // Nothing says that this server can take calls in parallel.
  const entry = withVariables(
    { ...endpoint, args, supports_parallel_tool_calls: false },
    pairsOf(assignments, '='),
  );
  const name = guessName(words);
  const reading = translateAll([{ name, source: { line, value: treeOf(entry, line) }, dialect: UNKNOWN }]);
  const doubts = new Problems(name);
  if (mayBeSetup(words)) doubts.warn(line, null, say('apps:entry.maybeSetup'));
  if (listensOnPort([...assignments, ...words]) && !containerHasNoStdin(words))
    doubts.warn(line, null, say('apps:entry.listens'));
  return { ...reading, problems: [...reading.problems, ...doubts.all] };
}
