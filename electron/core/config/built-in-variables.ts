import { basename, sep } from 'node:path';
import { WORKSPACE_FOLDER } from './variables';

/** These stay as written until an instance starts, whose project gives them their values. */
const OF_PROJECT = new Map<string, (project: string) => string>([
  [WORKSPACE_FOLDER, (project) => project],
  ['workspaceFolderBasename', (project) => basename(project) || project],
]);

export const isOfProject = (name: string): boolean => OF_PROJECT.has(name);

export const valueInProject = (name: string, project: string): string | undefined =>
  OF_PROJECT.get(name)?.(project);

/** What each built-in variable comes to when a config is read. */
export function builtInValues(userHome: string): Map<string, string> {
  const later = [...OF_PROJECT.keys()].map((name): [string, string] => [name, `\${${name}}`]);
  return new Map([['userHome', userHome], ['pathSeparator', sep], ...later]);
}

/** No secret or environment gives such a variable its value. */
export const isBuiltIn = (name: string): boolean => builtInValues('').has(name);

export const withLongNames = (text: string): string => text.replaceAll('${/}', '${pathSeparator}');
