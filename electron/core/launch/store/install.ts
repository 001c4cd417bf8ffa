import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import valid from 'semver/functions/valid.js';
import { z } from 'zod';
import { failure, FailureError } from '#shared/failure';
import { say } from '#shared/message';
import { isInside } from '#core/base/paths';
import type { NpxLine } from '#core/packages/npx-line';
import { realFolder } from '#core/projects/project-folder';
import { writeAtomically } from '#core/storage/write';
import { copyId, type Copies, type Copy } from './copies';
import { digestsIn, markInstalled } from './data-files';
import type { Npm } from './npm';

const LockedPackage = z.object({
  /** Only where it differs from the folder's, as an alias does. */
  name: z.string().optional(),
  version: z.string().optional(),
  resolved: z.string().optional(),
  bin: z.record(z.string(), z.string()).catch({}),
  hasInstallScript: z.boolean().optional(),
  optional: z.boolean().optional(),
});
const LockFile = z.object({ packages: z.record(z.string(), LockedPackage) });
type Locked = z.infer<typeof LockFile>['packages'];

export interface InstallOrder {
  line: NpxLine;
  /** See `Copy.id`. */
  owner: string;
  npm: Npm;
  /** The npm that runs install scripts in a folder, or `null` if the user has turned them off. */
  scripts: ((folder: string) => Npm) | null;
  isConfined: boolean;
  /** Rejects if any of it is malware. */
  check: (tree: Copy['tree']) => Promise<void>;
  now: number;
  signal: AbortSignal;
}

const readLock = async (folder: string): Promise<Locked> =>
  LockFile.parse(JSON.parse(await readFile(join(folder, 'package-lock.json'), 'utf8'))).packages;

function treeOf(locked: Locked): Copy['tree'] {
  const all = Object.entries(locked).flatMap(([path, { name, version }]) =>
    path && version ? { name: name ?? path.replace(/^.*node_modules\//, ''), version } : [],
  );
  return [...new Map(all.map((one) => [`${one.name}@${one.version}`, one])).values()];
}

/** As npx chooses: the only program, or else the one that is named after the package. */
function programOf(name: string, bin: Record<string, string>): string | null {
  const names = Object.keys(bin);
  const chosen = new Set(Object.values(bin)).size === 1 ? names[0] : name.replace(/^@[^/]+\//, '');
  return names.find((one) => one === chosen) ?? null;
}

/** Before version 11, npm builds a dependency that comes from Git even when it is told to run no scripts. */
function refuseGitDependencies(name: string, locked: Locked): void {
  const sources = Object.values(locked).flatMap(({ resolved }) =>
    resolved?.startsWith('git') ? resolved : [],
  );
  if (sources.length === 0) return;
  const refusal = failure('install-failed', { name }, sources);
  throw new FailureError({ ...refusal, nextStep: say('failures:install-failed.fromGit') });
}

/** A script may have put a link in its place, and Talaria, which is in no sandbox, must not follow it out. */
const staysIn = (folder: string, path: string): boolean =>
  existsSync(path) && isInside(realFolder(path), realFolder(folder));

/** `npm install` drops an optional package that does not build, where `npm rebuild` would fail altogether. */
async function runScripts(npm: Npm, folder: string, locked: Locked, signal: AbortSignal): Promise<void> {
  const scripted = Object.keys(locked).filter(
    (path) => locked[path]?.hasInstallScript && existsSync(join(folder, path)),
  );
  const required = scripted.filter((path) => !locked[path]?.optional);
  for (const path of scripted.filter((one) => !required.includes(one))) {
    const place = join(folder, path);
    await npm.runInstallScripts([path], folder, signal).catch(async (error: unknown) => {
      if (signal.aborted || !staysIn(folder, place)) throw error;
      await rm(place, { recursive: true, force: true });
    });
  }
  if (required.length > 0) await npm.runInstallScripts(required, folder, signal);
}

/** A killed install leaves its staging folder, and a note of where it had moved it. No server has run from either. */
export async function clearUnfinished(copies: Copies): Promise<void> {
  const id = copies.unfinished;
  if (id) await rm(copies.placeOf(id).folder, { recursive: true, force: true });
  await rm(copies.unfinishedNote, { force: true });
  await rm(join(copies.folder, 'staging'), { recursive: true, force: true });
}

/**
 * Installs what the line resolves to, unless it is there. The tree is checked before any of it is unpacked.
 * The caller holds the package's lock.
 */
export async function install(copies: Copies, order: InstallOrder): Promise<Copy> {
  const { line, npm, check, signal } = order;
  const staging = join(copies.folder, 'staging');
  await clearUnfinished(copies);
  try {
    await mkdir(staging);
    await writeFile(join(staging, 'package.json'), '{}\n');
    await npm.resolve(`${line.name}@${line.wanted}`, staging, signal);
    const resolved = await readLock(staging);
    const own = resolved[`node_modules/${line.name}`];
    const version = valid(own?.version);
    if (!own || !version) throw new FailureError(failure('package-not-found', { name: line.written }));
    const place = copies.placeOf(copyId(version, order.owner));
    const present = copies.read(place.id);
    if (present) return present;

    await check(treeOf(resolved));
    if (order.isConfined) refuseGitDependencies(line.name, resolved);
    await npm.unpack(staging, signal);
    // A package may bundle others, which show only now.
    const unpacked = await readLock(staging);
    const tree = treeOf(unpacked);
    await check(tree);

    await copies.setAsideDamaged(place.id, order.now);
    // Scripts run in the final place, since what they build may hold its own path.
    await writeAtomically(copies.unfinishedNote, place.id);
    await rename(staging, place.folder);
    if (order.scripts) await runScripts(order.scripts(place.folder), place.folder, unpacked, signal);
    if (!staysIn(place.folder, place.root))
      throw new FailureError(
        failure('install-failed', { name: line.name }, [`${place.root} → ${realFolder(place.root)}`]),
      );
    await markInstalled(place.folder);

    const shipped = await digestsIn(place.root);
    const copy = { ...place, program: programOf(line.name, own.bin), tree, shipped, hasServed: false };
    await copies.write(copy);
    return copy;
  } finally {
    await clearUnfinished(copies);
  }
}
