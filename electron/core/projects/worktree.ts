import { realpath } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { foldersUp } from '#core/base/paths';
import { readTextFile } from '#core/config/text-file';
import { isThere } from './project-folder';

const LONGEST_POINTER = 8192;

export const pointerIn = async (file: string): Promise<string> =>
  ((await readTextFile(file, LONGEST_POINTER)) ?? '').replace(/^gitdir: /, '').trim();

/** The top of the repository or worktree that holds `path`. */
export const checkoutOf = (path: string): string | undefined =>
  foldersUp(path).find((folder) => isThere(join(folder, '.git')));

/** Anyone can write a `.git` file that names a repository. Only a real worktree is named back by it. */
async function repositoryOf(checkout: string): Promise<string | null> {
  const record = await realpath(resolve(checkout, await pointerIn(join(checkout, '.git'))));
  const gitFolder = dirname(dirname(record));
  if (basename(dirname(record)) !== 'worktrees' || basename(gitFolder) !== '.git') return null;
  const namedBack = resolve(record, await pointerIn(join(record, 'gitdir')));
  return (await realpath(dirname(namedBack))) === checkout ? dirname(gitFolder) : null;
}

/** For a folder in a Git worktree, the same folder in the repository's main checkout. */
export async function originOf(project: string): Promise<string | null> {
  const checkout = checkoutOf(project);
  // In a main checkout `.git` is a folder, which cannot be read as a pointer.
  const repository = checkout && (await repositoryOf(checkout).catch(() => null));
  return checkout && repository ? join(repository, relative(checkout, project)) : null;
}
