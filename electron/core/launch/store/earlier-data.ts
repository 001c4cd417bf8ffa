import { createHash } from 'node:crypto';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { NpxLine } from '#core/packages/npx-line';
import { unlessMissing } from '#core/storage/file-errors';
import type { Copies, Copy } from './copies';
import { carriable, dataIn, filesIn, only, writtenAt, type Data } from './data-files';
import { manifestIn } from './manifest';

async function dataUnderNpx(folder: string, name: string, ours: Copy): Promise<Data[]> {
  if (!manifestIn(folder)?.dependencies[name]) return [];
  const root = join(folder, 'node_modules', name);
  if (manifestIn(root)?.version === ours.version) return [await dataIn({ root, shipped: ours.shipped })];
  // Nothing lists what another version came with. But npm writes this file last, so the server wrote what is newer.
  const lock = await unlessMissing(stat(join(folder, 'node_modules', '.package-lock.json')));
  return lock ? [only(await filesIn(root), (_, { mtimeMs }) => mtimeMs > lock.mtimeMs)] : [];
}

const withFiles = (found: Data[][]): Data[] =>
  found
    .flat()
    .map(carriable)
    .filter(({ files }) => files.size > 0);

/** The copy that npx made for this very line, or else any: the entry may have been pinned since it last ran. */
async function inNpxCache(cache: string, { name, written }: NpxLine, ours: Copy): Promise<Data[]> {
  const folder = join(cache, '_npx');
  const inCopies = async (hashes: string[]): Promise<Data[]> =>
    withFiles(await Promise.all(hashes.map((hash) => dataUnderNpx(join(folder, hash), name, ours))));
  const own = await inCopies([createHash('sha512').update(written).digest('hex').slice(0, 16)]);
  return own.length > 0 ? own : inCopies((await unlessMissing(readdir(folder))) ?? []);
}

/** For a server that the store has not seen: the latest data that its package wrote, under npx or here. */
export async function earlierData(
  line: NpxLine,
  target: Copy,
  copies: Copies,
  npmCache: string,
): Promise<Data | undefined> {
  const served = copies.ids.flatMap((id) => copies.read(id) ?? []).filter(({ hasServed }) => hasServed);
  const here = await Promise.all([...served.map(dataIn), ...copies.keptFolders.map(filesIn)]);
  const all = [...withFiles([here]), ...(await inNpxCache(npmCache, line, target))];
  const [latest] = all.sort((a, b) => writtenAt(b) - writtenAt(a));
  return latest?.root === target.root ? undefined : latest;
}
