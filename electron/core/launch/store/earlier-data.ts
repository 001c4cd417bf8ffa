import { createHash } from 'node:crypto';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { NpxLine } from '#core/packages/npx-line';
import { unlessMissing } from '#core/storage/file-errors';
import type { Copies, Copy } from './copies';
import { carriable, dataIn, writtenAt, writtenSinceInstall, type Data } from './data-files';
import { manifestIn } from './manifest';

async function dataUnderNpx(folder: string, name: string, ours: Copy): Promise<Data | null> {
  if (!manifestIn(folder)?.dependencies[name]) return null;
  const root = join(folder, 'node_modules', name);
  return manifestIn(root)?.version === ours.version
    ? dataIn({ root, shipped: ours.shipped })
    : writtenSinceInstall(folder, root);
}

const withFiles = (found: (Data | null)[]): Data[] =>
  found.flatMap((data) => (data ? carriable(data) : [])).filter(({ files }) => files.size > 0);

const latestOf = (all: Data[]): Data | undefined => all.toSorted((a, b) => writtenAt(b) - writtenAt(a))[0];

/** The copy that npx made for this very line, or else any: the entry may have been pinned since it last ran. */
async function inNpxCache(cache: string, { name, written }: NpxLine, ours: Copy): Promise<Data[]> {
  const folder = join(cache, '_npx');
  const inCopies = async (hashes: string[]): Promise<Data[]> =>
    withFiles(await Promise.all(hashes.map((hash) => dataUnderNpx(join(folder, hash), name, ours))));
  const own = await inCopies([createHash('sha512').update(written).digest('hex').slice(0, 16)]);
  return own.length > 0 ? own : inCopies((await unlessMissing(readdir(folder))) ?? []);
}

/**
 * For a server that comes from no copy that can be read. It gets the latest data in the `likely` copies. Failing that,
 * it gets the latest that its package wrote anywhere, under npx or here.
 */
export async function earlierData(
  line: NpxLine,
  target: Copy,
  copies: Copies,
  likely: string[],
  npmCache: () => Promise<string>,
): Promise<Data | undefined> {
  const inCopies = async (ids: string[]): Promise<Data[]> =>
    withFiles(await Promise.all(ids.map((id) => copies.dataOf(id))));
  const latest =
    latestOf(await inCopies(likely)) ??
    latestOf([
      ...(await inCopies(copies.idsWithData)),
      ...(await inNpxCache(await npmCache(), line, target)),
    ]);
  return latest?.root === target.root ? undefined : latest;
}
