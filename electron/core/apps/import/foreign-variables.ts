import type { Problems } from '#core/config/problems';
import { textAt, type Tree } from '#core/config/tree';
import { substitute, WORKSPACE_FOLDER } from '#core/config/variables';
import { isSecret } from '#core/secrets/judge';
import { isList, isObject } from '#shared/json';
import { say } from '#shared/message';
import { referenceTo, variableName } from '#shared/variable-names';
import type { Dialect } from './dialects';
import { COMMAND_OUTPUT } from './shell-text';

/** What gives an entry's variables their meaning. */
export interface VariableContext {
  dialect: Dialect;
  /** The folder of the plugin or extension that it came with. */
  plugin?: string;
  /** The default of each input that VS Code would ask for. */
  inputs?: ReadonlyMap<string, string>;
}

interface VariablePlace extends VariableContext {
  line: number;
  problems: Problems;
}

/** How editors, agents and shells name the folder that is open. */
const PROJECT_FOLDER =
  /\$\{(workspace(Folder|Root|Path)|(CLAUDE|GEMINI)_PROJECT_DIR|ZED_WORKTREE_ROOT|PWD|pwd|cwd)(:-[^{}]*)?\}|\$\(pwd\)|`pwd`|%(CD|cd)%/g;
const PLUGIN_FOLDER = /\$\{((?:[A-Z]+_)?PLUGIN_ROOT|extensionPath|__dirname)(?::-[^{}]*)?\}/g;
/** These look like any variable, but only the app has a value for them. */
const APPS_OWN =
  /^((\w+_)?PLUGIN_(ROOT|DATA)|extensionPath|__dirname|(workspace(Folder|Root)|file|relativeFile)[A-Z]\w*|file|relativeFile|execPath)$/;
const BARE = /\$(?:env:)?([A-Z_][A-Z\d_]*)\b/g;
/** Unlike the `$X` that a password or the `%C3%` that a URL may hold. */
const PLAINLY_VARIABLE =
  /(?<![^\s=:])\$(?:env:)?([A-Z][A-Z\d]*_[A-Z\d_]+|HOME|USER|PWD|PATH|TOKEN)\b|%([A-Z][A-Z\d]*_[A-Z\d_]+|(?:LOCAL)?APPDATA|USER(?:PROFILE|NAME)|TEMP)%/g;

export function mapTexts(data: unknown, change: (text: string) => string): unknown {
  if (typeof data === 'string') return change(data);
  if (isList(data)) return data.map((item) => mapTexts(item, change));
  if (!isObject(data)) return data;
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, mapTexts(value, change)]));
}

export function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return isList(value) || isObject(value) ? Object.values(value).flatMap(textsIn) : [];
}

export function inputDefaultsOf(inputs: Tree | undefined): Map<string, string> {
  const pairs = (inputs?.kind === 'list' ? inputs.items : []).flatMap((input): [string, string][] => {
    const [id, preset] = [textAt(input, 'id'), textAt(input, 'default')];
    const isUsable = id && preset && !/[{}]/.test(preset) && textAt(input, 'password') !== 'true';
    return isUsable ? [[id, preset]] : [];
  });
  return new Map(pairs);
}

function withBraces(text: string, { dialect, line, problems }: VariablePlace): string {
  // GitHub's coding agent names a secret with no sign at all.
  const signed = text.replace(/^(?=COPILOT_MCP_\w+$)/, '$$');
  return (dialect.bareVariables ? signed.replace(BARE, '${$1}') : signed).replace(
    PLAINLY_VARIABLE,
    (_match, posix?: string, windows?: string) => {
      const name = posix ?? windows ?? '';
      problems.note(line, null, say('apps:variable.bare', { name }));
      return referenceTo(name);
    },
  );
}

function withInputs(text: string, { inputs, line, problems }: VariablePlace): string {
  return text.replace(/\$\{(?:input:|user_config\.)([^{}]+)\}/g, (_match, id: string) => {
    const [name, preset] = [variableName(id), inputs?.get(id)];
    if (preset !== undefined) return `\${env:${name}:-${preset}}`;
    problems.warn(line, null, say('apps:variable.input', { id, name }));
    return referenceTo(name);
  });
}

/** A secret inside a variable could not be moved to the keychain. */
function withFallback(name: string, fallback: string, { line, problems }: VariablePlace): string {
  if (!isSecret(name, fallback)) return `\${env:${name}:-${fallback}}`;
  problems.warn(line, null, say('apps:variable.secretFallback', { name }));
  return referenceTo(name);
}

/** Whatever still looks like a variable would reach the server as it is written. */
function unknownIn(text: string): string[] {
  const rest = substitute(text, (name) => (APPS_OWN.test(name) ? undefined : ''));
  const found = rest.matchAll(/\$\{([\w.]*)(\})?|(?<!\$)\{(file):|\$\((?=[a-z]+[ )])/g);
  return [...found].map(([match, name, end, file]) => {
    if (name !== undefined) return end ? match : `${match}…}`;
    return file ? '{file:…}' : '$(…)';
  });
}

/**
 * Rewrites other apps' variables as `${NAME}`, and reports those that need the user's hand. In a script, what its own
 * shell understands is left to it.
 */
export function translateVariables(text: string, place: VariablePlace, isScript: boolean): string {
  const { plugin, line, problems } = place;
  const common = (isScript ? text : withBraces(text, place))
    .replace(/\$?\{env:(\w+)\}|\$\{\{ ?(?:secrets|env|inputs)\.(\w+) ?\}\}/g, '${$1$2}')
    .replace(/\$\{(pathSeparator|\/)\}/g, '/')
    .replace(PLUGIN_FOLDER, (match) => plugin ?? match);
  const translated = withInputs(common, place);
  for (const [, program = ''] of text.matchAll(COMMAND_OUTPUT))
    problems.warn(line, null, say('apps:variable.output', { program }));
  const result = translated
    .replace(PROJECT_FOLDER, (match) =>
      isScript && !/^\$\{work/.test(match) ? match : referenceTo(WORKSPACE_FOLDER),
    )
    .replace(/\$\{(\w+):-([^{}]*)\}/g, (match, name: string, fallback: string) =>
      isScript ? match : withFallback(name, fallback, place),
    );
  for (const name of unknownIn(result)) {
    if (!isScript || !/^\$(\(|\{[A-Z_]*…)/.test(name))
      problems.warn(line, null, say('apps:variable.unknown', { name }));
  }
  return result;
}
