import type { Problems } from '#core/config/problems';
import { isOfProject } from '#core/config/built-in-variables';
import { variablesIn } from '#core/config/variables';
import { isPlaceholder } from '#core/secrets/placeholders';
import type { ServerConfig } from '#shared/config';
import { isObject, type JsonObject } from '#shared/json';
import { say } from '#shared/message';
import { containerHasNoStdin, isContainer } from './command-kinds';
import { textsIn } from './foreign-variables';

const CODE = String.raw`\.([cm]?[jt]sx?|py|rb|php|jar|sh|dll|csproj)$`;
const DATA = String.raw`\.(jsonl?|ya?ml|toml|db|sqlite3?|env)$`;
const RELATIVE = new RegExp(String.raw`^(--[\w-]+=)?(\.\.?([/\\]|$)|\.env|[\w.][\w./\\-]*(${CODE}|${DATA}))`);
const IN_PROJECT = new RegExp(String.raw`^\$\{workspaceFolder\}.*${CODE}`);
const INTERPRETER = /(^|[/\\])(node|bun|deno|tsx|python[\d.]*|bash|sh)(\.exe)?$/;

export const usesProject = (entry: JsonObject): boolean =>
  textsIn(entry).flatMap(variablesIn).some(isOfProject);

/** Whether the command, an argument or a variable is a path that is counted from the working folder. */
export function hasRelativePath({ command, args, env }: JsonObject): boolean {
  const words = textsIn([command, args]);
  if (words.length === 0) return false;
  // uv changes folder by itself, and a container's paths are its own unless they are mounted.
  const folder = words[words.indexOf('--directory') + 1];
  if (words.includes('--directory')) return RELATIVE.test(folder ?? '');
  if (isContainer(words[0] ?? '')) return words.some((word) => /^\.(\.?[/\\:]|env)/.test(word));
  const isInFolder = /^[\w.-]+[/\\]/.test(words[0] ?? '');
  return isInFolder || [...words, ...textsIn(isObject(env) ? env : {})].some((word) => RELATIVE.test(word));
}

export function dependsOnFolder(entry: JsonObject): boolean {
  return typeof entry.cwd === 'string' ? /^[\w.](?!:)/.test(entry.cwd) : hasRelativePath(entry);
}

function runsProjectCode(entry: JsonObject, [command = '', ...args]: string[]): boolean {
  const [script = ''] = INTERPRETER.test(command) ? args : [];
  const isInProject = (text: unknown): boolean => String(text).startsWith('${workspaceFolder}');
  return (
    isInProject(command) ||
    isInProject(script) ||
    args.some((arg) => IN_PROJECT.test(arg)) ||
    (isInProject(entry.cwd) && hasRelativePath(entry))
  );
}

/** What is valid, and still unlikely to work as the user expects. */
export function warnAbout(entry: JsonObject, config: ServerConfig, line: number, problems: Problems): void {
  for (const [key, value] of Object.entries(entry)) {
    if (textsIn(value).some(isPlaceholder))
      problems.warn(line, key, { ...say('apps:entry.placeholder', { key }), isPlaceholder: true });
  }
  if (config.transport !== 'stdio') return;
  const words = [config.command, ...config.args];
  if (dependsOnFolder(entry)) problems.warn(line, null, say('apps:entry.relative'));
  if (runsProjectCode(entry, words)) problems.warn(line, null, say('apps:entry.projectCode'));
  if (containerHasNoStdin(words)) problems.warn(line, null, say('apps:entry.noStdin'));
}
