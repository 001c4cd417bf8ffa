import { realpath } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { readTextFile } from '#core/config/text-file';
import { isThere } from './project-folder';

const LONGEST_POINTER = 8192;

export const pointerIn = async (file: string): Promise<string> =>
  ((await readTextFile(file, LONGEST_POINTER)) ?? '').replace(/^gitdir: /, '').trim();

async function checkoutOf(folder: string): Promise<string | null> {
  if (isThere(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? null : checkoutOf(dirname(folder));
}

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
  const checkout = await checkoutOf(project);
  // In a main checkout `.git` is a folder, which cannot be read as a pointer.
  const repository = checkout && (await repositoryOf(checkout).catch(() => null));
  return checkout && repository ? join(repository, relative(checkout, project)) : null;
}
