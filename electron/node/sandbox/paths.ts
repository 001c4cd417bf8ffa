import { lstatSync, readlinkSync, type Stats } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { foldersUp, isInside } from '#core/base/paths';
import { foldersOf } from '../processes/environment';
import { findProgram } from '../processes/find-program';

/** As in Linux. */
const MOST_LINKS = 40;

export interface Machine {
  /** Talaria's own folder and the user's, with no link in them. */
  home: string;
  userHome: string;
  env: Record<string, string | undefined>;
}

export const programFoldersOf = ({ env }: Machine): string[] =>
  foldersOf(env.PATH).filter((folder) => isAbsolute(folder));

/** For a program that runs outside the sandbox: by the host's PATH, never by an entry's. */
export function hostProgram(name: string, machine: Machine): string | null {
  const found = findProgram(name, { PATH: programFoldersOf(machine).join(delimiter) }, '/');
  return found.state === 'runnable' ? found.file : null;
}

export interface Link {
  path: string;
  target: string;
}

/** Where a path leads, and the links on the way, which the sandbox needs too if the path is to work as written. */
export interface ResolvedPath {
  real: string;
  links: Link[];
}

/** The entry itself, even if it is a link. */
export function ownEntryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export const isInAny = (path: string, folders: string[]): boolean =>
  folders.some((folder) => isInside(path, folder));

/** The end of the path need not exist. */
export function resolvePath(path: string): ResolvedPath {
  const links: Link[] = [];
  const names = path.split('/');
  let real = '/';
  for (let name = names.shift(); name !== undefined; name = names.shift()) {
    const next = join(real, name);
    if (links.length < MOST_LINKS && ownEntryAt(next)?.isSymbolicLink()) {
      const target = readlinkSync(next);
      links.push({ path: next, target });
      names.unshift(...target.split('/'));
      if (isAbsolute(target)) real = '/';
    } else real = next;
  }
  return { real, links };
}

/** Nearest first, without the root. */
export const foldersAbove = (path: string): string[] => foldersUp(path).slice(1, -1);
