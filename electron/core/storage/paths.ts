import { readlink, realpath } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { unlessMissing } from './file-errors';

/** Where `path` leads, even if that file or its folder does not exist yet. */
export async function targetOf(path: string): Promise<string> {
  const existing = await unlessMissing(realpath(path));
  if (existing !== null) return existing;
  const folder = await targetOf(dirname(resolve(path)));
  const link = await unlessMissing(readlink(path));
  return link === null ? join(folder, basename(path)) : targetOf(resolve(folder, link));
}
