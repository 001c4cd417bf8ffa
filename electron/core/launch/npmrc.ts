import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'ini';

/** The settings in a folder's `.npmrc`. As for npm, one that cannot be read has none. */
function npmrcIn(folder: string): Record<string, unknown> {
  try {
    return parse(new TextDecoder().decode(readFileSync(join(folder, '.npmrc'))));
  } catch {
    return {};
  }
}

export const namesRegistry = (folder: string): boolean =>
  Object.keys(npmrcIn(folder)).some((key) => /^(@.+:)?registry$/.test(key));

/** The variables in which npm hands these settings to a program that it runs. */
export const exportedFrom = (folder: string): string[] =>
  Object.keys(npmrcIn(folder)).map((key) => `npm_config_${key.replaceAll('-', '_').toLowerCase()}`);

/** The variables that its tokens and passwords are read from. */
export const credentialVariablesIn = (folder: string): string[] =>
  Object.entries(npmrcIn(folder))
    .filter(([key]) => /(^|:)(_authToken|_auth|_password|username)$/.test(key))
    .flatMap(([, value]) => [...String(value).matchAll(/\$\{(\w+)\??\}/g)].flatMap(([, name]) => name ?? []));
