import { delimiter } from 'node:path';

export type Environment = Record<string, string | undefined>;

const SAFE = /^(?:PATH|HOME|USER|LANG|LC_ALL|TERM|SHELL|TMPDIR|XDG_.*)$/;
const NEEDED_ON_WINDOWS = new Set([
  'APPDATA',
  'COMSPEC',
  'HOMEDRIVE',
  'HOMEPATH',
  'LOCALAPPDATA',
  'PATHEXT',
  'PROCESSOR_ARCHITECTURE',
  'PROGRAMDATA',
  'PROGRAMFILES',
  'PROGRAMFILES(X86)',
  'SYSTEMDRIVE',
  'SYSTEMROOT',
  'TEMP',
  'TMP',
  'USERNAME',
  'USERPROFILE',
  'WINDIR',
]);

/** All that a server is given: a few harmless variables of the host's, and those of its own entry. */
export function safeEnvironment(
  inherited: Environment,
  own: Record<string, string>,
  platform: NodeJS.Platform = process.platform,
): Record<string, string> {
  // Windows ignores the case of names, so an entry's `Path` must replace the inherited `PATH`.
  const windows = platform === 'win32';
  const canonical = (name: string): string => (windows ? name.toUpperCase() : name);
  const variables = new Map<string, string>();
  for (const [written, value] of Object.entries(inherited)) {
    const name = canonical(written);
    const safe = SAFE.test(name) || (windows && NEEDED_ON_WINDOWS.has(name));
    if (safe && value !== undefined) variables.set(name, value);
  }
  for (const [name, value] of Object.entries(own)) variables.set(canonical(name), value);
  return Object.fromEntries(variables);
}

/** The folders of some `PATH` values, in order and once each. */
export function foldersOf(...paths: (string | undefined)[]): string[] {
  return [...new Set(paths.flatMap((path) => path?.split(delimiter) ?? []))].filter(Boolean);
}
