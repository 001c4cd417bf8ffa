import { existsSync, mkdirSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import type { Start } from '#core/connections/launcher';
import type { Confinement } from '#core/connections/sandbox';
import { isInside } from '#core/base/paths';
import { originOf } from '#core/projects/worktree';
import { messageOf, systemCodeOf } from '#shared/errors';
import { failure, FailureError } from '#shared/failure';
import { say, type PhraseId } from '#shared/message';
import { keptPartOf } from './never-written';
import { isInAny, resolvePath, type Machine, type ResolvedPath } from './paths';
import { proxySocketIn } from './proxy';
import { runtimeOf } from './runtime';

/** They lead to other processes and to devices. The sandbox has its own. */
const KERNEL_FOLDERS = ['/proc', '/dev'];

/** The user's files that a server gets. Its own home and package come beside these. */
export interface Grants {
  read: ResolvedPath[];
  write: ResolvedPath[];
  /** Kept from it even where they lie in a system folder. */
  hidden: string[];
}

/** A worktree's commits and branches are in its repository, and Git cannot work without them. */
async function gitFolderOf(project: string): Promise<ResolvedPath[]> {
  const origin = existsSync(join(project, '.git')) ? await originOf(project) : null;
  return origin === null ? [] : [resolvePath(join(origin, '.git'))];
}

/** Rejects with a `FailureError` for a path that no server may have. */
export async function grantsOf(start: Start, confinement: Confinement, machine: Machine): Promise<Grants> {
  const { rules, lineOf } = confinement;
  // Where the home's path is too long for a socket, they are elsewhere.
  const sockets = dirname(proxySocketIn(machine));
  const secrets = [...new Set([machine.home, sockets, ...confinement.hidden])].map(resolvePath);
  const given = confinement.project === null ? [] : [resolvePath(confinement.project)];
  const projects = given.filter(({ real }) => !isInside(machine.userHome, real));
  const installs = confinement.package ? [confinement.package.folder] : [];
  const changeable = [...projects, ...[...rules.write, ...installs].map(resolvePath)].map(({ real }) => real);

  const exposedBy = (path: string): ResolvedPath | undefined =>
    secrets.find(
      ({ real, links }) =>
        isInside(real, path) || isInside(path, real) || links.some((link) => isInside(link.path, path)),
    );

  function refuse(path: string, why: PhraseId, other = ''): never {
    const line = lineOf?.(path);
    const reason = say(why, { other });
    const refusal = failure('sandbox-path', { path, reason });
    if (line !== undefined) refusal.summary = say('failures:sandbox-path.atLine', { path, reason, line });
    if (line === undefined && projects.some(({ real }) => real === path))
      refusal.nextStep = say('failures:sandbox-path.inProject');
    else if (why !== 'failures:sandbox-path.exposes') refusal.nextStep = say('failures:sandbox-path.change');
    throw new FailureError(refusal);
  }

  /** Whoever can write a folder could otherwise choose what the next start is given. */
  function followed(path: string): ResolvedPath {
    const resolved = resolvePath(path);
    const leadsOut = resolved.links.find((link) =>
      changeable.some((folder) => isInside(link.path, folder) && !isInside(resolved.real, folder)),
    );
    if (leadsOut) refuse(path, 'failures:sandbox-path.link', leadsOut.path);
    return resolved;
  }

  function checked(path: string): ResolvedPath {
    const resolved = followed(path);
    const exposed = exposedBy(resolved.real);
    if (exposed) refuse(path, 'failures:sandbox-path.exposes', exposed.real);
    if (isInAny(resolved.real, KERNEL_FOLDERS)) refuse(path, 'failures:sandbox-path.kernel');
    return resolved;
  }

  function writable(path: string): ResolvedPath {
    const resolved = checked(path);
    const kept = keptPartOf(resolved.real, machine);
    if (kept) refuse(path, 'failures:sandbox-path.runsOutside', kept);
    if (existsSync(resolved.real)) return resolved;
    // A file that is not there cannot be granted alone, and an empty one may not be what the server expects.
    if (extname(resolved.real) !== '') refuse(path, 'failures:sandbox-path.missing');
    try {
      mkdirSync(resolved.real, { recursive: true });
    } catch (error) {
      refuse(path, 'failures:sandbox-path.notMade', systemCodeOf(error) ?? messageOf(error));
    }
    return resolved;
  }

  if (confinement.package) followed(confinement.package.root);
  const read = [...projects.map(({ real }) => real), ...rules.read].map(checked);
  const write = rules.write.map(writable);
  const isHarmless = ({ real }: ResolvedPath): boolean =>
    !exposedBy(real) && !isInside(machine.userHome, real);
  for (const project of projects) {
    const isWritten = write.some(({ real }) => isInside(project.real, real));
    (isWritten ? write : read).push(...(await gitFolderOf(project.real)).filter(isHarmless));
  }
  const runtime = [...new Set(runtimeOf(start, machine.userHome, changeable))].filter(existsSync);
  return {
    read: [
      ...read.filter(({ real }) => existsSync(real)),
      ...projects,
      ...runtime.map(resolvePath).filter(isHarmless),
    ],
    write,
    hidden: secrets.map(({ real }) => real),
  };
}
