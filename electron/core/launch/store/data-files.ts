// Some servers keep their data beside their code. It must follow them from npx's copy, and from version to version.
import { createHash } from 'node:crypto';
import { createReadStream, type Stats } from 'node:fs';
import { cp, lstat, lutimes, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { unlessMissing } from '#core/storage/file-errors';

/** Files by their path in `root`. */
export interface Data {
  root: string;
  files: Map<string, Stats>;
}

/** A package's folder, with the digests of the files that it came with. */
export interface Unpacked {
  root: string;
  shipped: Record<string, string>;
}

/** What a server wrote in its sandbox must not become code that runs outside it. */
const CODE = /(\.([cm]?[jt]s|node|wasm)|(^|[\\/])package\.json)$/i;

/** Everything but folders. A link is listed and never followed. */
async function listFiles(root: string, leftOut?: string): Promise<Data> {
  const files = new Map<string, Stats>();
  async function visit(folder: string): Promise<void> {
    for (const name of (await unlessMissing(readdir(join(root, folder)))) ?? []) {
      const path = join(folder, name);
      const stats = name === leftOut ? null : await unlessMissing(lstat(join(root, path)));
      if (stats?.isDirectory()) await visit(path);
      else if (stats) files.set(path, stats);
    }
  }
  await visit('');
  return { root, files };
}

/** A package's own files, less its dependencies. */
export const filesIn = (root: string): Promise<Data> => listFiles(root, 'node_modules');

async function digestOf(path: string, stats: Stats): Promise<string> {
  if (!stats.isFile()) return 'link';
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash);
  return hash.digest('base64url');
}

export async function digestsIn(root: string): Promise<Unpacked['shipped']> {
  const digests: [string, string][] = [];
  for (const [path, stats] of (await filesIn(root)).files)
    digests.push([path, await digestOf(join(root, path), stats)]);
  return Object.fromEntries(digests);
}

export const only = ({ root, files }: Data, keeps: (path: string, stats: Stats) => boolean): Data => ({
  root,
  files: new Map([...files].filter(([path, stats]) => keeps(path, stats))),
});

/** The files that were added or changed since the package was installed. */
export async function dataIn({ root, shipped }: Unpacked): Promise<Data> {
  const data = await filesIn(root);
  for (const [path, stats] of data.files) {
    if (Object.hasOwn(shipped, path) && shipped[path] === (await digestOf(join(root, path), stats)))
      data.files.delete(path);
  }
  return data;
}

/** npm writes this file last, so a server wrote whatever is newer. */
const lastWrittenIn = (folder: string): string => join(folder, 'node_modules', '.package-lock.json');

export async function markInstalled(folder: string): Promise<void> {
  await unlessMissing(lutimes(lastWrittenIn(folder), new Date(), new Date()));
}

/** The data where nothing lists what was shipped: in one package's `root`, or else anywhere in the install. */
export async function writtenSinceInstall(folder: string, root?: string): Promise<Data> {
  const installedAt = (await unlessMissing(lstat(lastWrittenIn(folder))))?.mtimeMs ?? Infinity;
  return only(await (root ? filesIn(root) : listFiles(folder)), (_, { mtimeMs }) => mtimeMs > installedAt);
}

export const carriable = (data: Data): Data =>
  only(data, (path, stats) => stats.isFile() && !CODE.test(path));

export const writtenAt = ({ files }: Data): number =>
  [...files.values()].reduce((last, { mtimeMs }) => Math.max(last, mtimeMs), 0);

/** Sockets and links are left out. */
export async function copyFiles({ root, files }: Data, target: string): Promise<void> {
  for (const [path, stats] of files)
    if (stats.isFile()) await cp(join(root, path), join(target, path), { preserveTimestamps: true });
}

/**
 * Makes `data` the data of `target`, and saves in `aside` whatever it displaces. A database is several files that
 * belong together, so all that was there goes. Where another server uses the target, only older files do.
 * Gives how many files made way.
 */
export async function carryOver(
  data: Data,
  target: Unpacked,
  aside: string,
  isShared: boolean,
): Promise<number> {
  const present = await dataIn(target);
  const isNewer = (path: string, { mtimeMs }: Stats): boolean =>
    Math.round(mtimeMs) > Math.round(present.files.get(path)?.mtimeMs ?? 0);
  const arriving = isShared ? only(data, isNewer) : data;
  const leaving = isShared ? only(present, (path) => arriving.files.has(path)) : present;
  await copyFiles(leaving, aside);
  for (const [path, stats] of leaving.files)
    if (!stats.isFile() || !Object.hasOwn(target.shipped, path)) await rm(join(target.root, path));
  await copyFiles(arriving, target.root);
  return leaving.files.size;
}
