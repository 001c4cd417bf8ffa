import type { Problems } from '#core/config/problems';
import { WORKSPACE_FOLDER } from '#core/config/variables';
import { isList, isObject } from '#shared/json';
import { say } from '#shared/message';
import { referenceTo, variableName } from '#shared/variable-names';
import type { Dialect } from './dialects';

interface Place {
  dialect: Dialect;
  line: number;
  problems: Problems;
}

/** How editors, agents and shells name the folder that is open. */
const PROJECT_FOLDER =
  /\$\{(workspace(Folder|Root|Path)|(CLAUDE|GEMINI)_PROJECT_DIR|ZED_WORKTREE_ROOT|PWD|pwd|cwd)(:-[^{}]*)?\}|\$\(pwd\)|`pwd`|%(CD|cd)%/g;

export function mapTexts(data: unknown, change: (text: string) => string): unknown {
  if (typeof data === 'string') return change(data);
  if (isList(data)) return data.map((item) => mapTexts(item, change));
  if (!isObject(data)) return data;
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, mapTexts(value, change)]));
}

/** Rewrites other apps' variables as `${NAME}`, and reports those that need the user's hand. */
export function translateVariables(text: string, { dialect, line, problems }: Place): string {
  const braced = dialect.bareVariables ? text.replace(/\$(?:env:)?([A-Z_][A-Z\d_]*)\b/g, '${$1}') : text;
  return braced
    .replace(/\$?\{env:(\w+)\}/g, '${$1}')
    .replace(PROJECT_FOLDER, () => referenceTo(WORKSPACE_FOLDER))
    .replace(/\$\{(pathSeparator|\/)\}/g, '/')
    .replace(/\$\{input:([^{}]+)\}/g, (_match, id: string) => {
      problems.warn(line, null, say('apps:variable.input', { id, name: variableName(id) }));
      return `\${${variableName(id)}}`;
    })
    .replace(/\$\{(\w+):-([^{}]*)\}/g, (_match, name: string) => {
      problems.warn(line, null, say('apps:variable.fallback', { name }));
      return `\${${name}}`;
    })
    .replace(/\{(file|command|config):[^{}]+\}/g, (match, kind: string) => {
      problems.warn(line, null, say('apps:variable.unknown', { name: `{${kind}:…}` }));
      return match;
    });
}
