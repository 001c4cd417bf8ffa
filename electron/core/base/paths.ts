import { dirname, isAbsolute, relative, sep } from 'node:path';

/** Whether `path` is `folder` or lies below it. Links are not followed. */
export function isInside(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** `path` and every folder above it, nearest first. */
export function foldersUp(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...foldersUp(dirname(path))];
}
