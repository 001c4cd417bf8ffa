import { createHash } from 'node:crypto';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { Start } from '#core/connections/launcher';
import type { Confined, Confinement, Sandbox } from '#core/connections/sandbox';
import { realFolder } from '#core/projects/project-folder';
import { isInside } from '#core/base/paths';
import { makeFolder, writeAtomically } from '#core/storage/write';
import { messageOf } from '#shared/errors';
import { failure, FailureError } from '#shared/failure';
import { parseServerId } from '#shared/server-id';
import { npxShellIn } from '../processes/distrusted-folder';
import { grantsOf, type Grants } from './grants';
import { onLinux } from './linux';
import { codeOf, neverWrittenIn } from './never-written';
import { NODE_PRELOAD } from './node-preload';
import { ownEntryAt, resolvePath, type Machine } from './paths';
import type { Confine } from './system';

const explained = (error: unknown): FailureError =>
  error instanceof FailureError
    ? error
    : new FailureError(failure('sandbox-failed', { reason: messageOf(error) }));

async function systemOf(machine: Machine, platform: NodeJS.Platform): Promise<Confine> {
  if (platform === 'linux') return onLinux(machine);
  if (platform === 'darwin') return (await import('./macos')).onMacOs(machine);
  throw new FailureError(
    failure('sandbox-unsupported', { system: platform === 'win32' ? 'Windows' : platform }),
  );
}

function ownHomeOf(server: string, { home }: Machine): string {
  const name = parseServerId(server)
    .name.replace(/[^\w-]/g, '_')
    .slice(0, 40);
  return join(
    home,
    'sandbox/homes',
    `${name}-${createHash('sha256').update(server).digest('hex').slice(0, 16)}`,
  );
}

/** A server takes `~/notes` to be in its own home, so a link there leads on to what the rules gave it. */
function linkRules({ rules }: Confinement, ownHome: string, { userHome }: Machine): void {
  for (const path of [...rules.read, ...rules.write]) {
    const [name = ''] = relative(userHome, path).split('/');
    // A link for `.config` would take that whole folder from the server, unless the rule is for all of it.
    const isPart = name.startsWith('.') && resolve(path) !== join(userHome, name);
    if (name === '' || isPart || ownEntryAt(join(ownHome, name))) continue;
    symlinkSync(join(userHome, name), join(ownHome, name));
  }
}

/** An entry with no `cwd` works in the home, which now means its own, unless its command line relies on the user's. */
function workingFolderOf({ command, args, cwd }: Start, ownHome: string, { userHome }: Machine): string {
  const isRelative = (word: string): boolean => /^[^/]/.test(word) && existsSync(resolve(cwd, word));
  const words = [...(command.includes('/') ? [command] : []), ...args];
  return realFolder(cwd) === userHome && !words.some(isRelative) ? ownHome : cwd;
}

/** Adds the few things of Talaria's home that are the server's. */
function withOwnFiles(
  grants: Grants,
  start: Start,
  own: Confinement['package'],
  ownHome: string,
  home: string,
): Grants {
  const shell = start.env.npm_config_script_shell;
  const usesShell = shell !== undefined && resolvePath(shell).real === npxShellIn(home);
  const read = [...(own ? [own.folder] : []), ...(usesShell ? [shell] : [])];
  const write = [ownHome, ...(own ? [own.root] : [])];
  return {
    ...grants,
    read: [...grants.read, ...read.map(resolvePath)],
    write: [...grants.write, ...write.map(resolvePath)],
  };
}

function ownCodeOf({ command, args }: Start, own: Confinement['package']): string[] {
  if (!own || own.installing) return [];
  const root = realFolder(own.root);
  const program = [command, ...args]
    .map((word) => resolvePath(word).real)
    .find((path) => isInside(path, root));
  return codeOf({ ...own, root }, program ?? root);
}

export function createSandbox(given: Machine, platform = process.platform): Sandbox {
  const machine = { ...given, home: realFolder(given.home), userHome: realFolder(given.userHome) };
  const preload = join(machine.home, 'sandbox/node-preload.cjs');
  let ready: Promise<Confine> | undefined;
  let writing: Promise<unknown> | undefined;

  // Servers that start together share one write, as a second would replace the file under the first one's mount.
  const writePreload = (): Promise<unknown> =>
    (writing ??= writeAtomically(preload, NODE_PRELOAD).finally(() => (writing = undefined)));

  // A failure is not kept, so that Retry finds what the user has installed since.
  const system = (): Promise<Confine> =>
    (ready ??= systemOf(machine, platform).catch((error: unknown) => {
      ready = undefined;
      throw error;
    }));

  async function confine(start: Start, confinement: Confinement): Promise<Confined> {
    const build = await system();
    const grants = await grantsOf(start, confinement, machine);
    const ownHome = ownHomeOf(confinement.server, machine);
    await makeFolder(ownHome);
    if (!existsSync(preload) || readFileSync(preload, 'utf8') !== NODE_PRELOAD) await writePreload();
    linkRules(confinement, ownHome, machine);
    const writable = grants.write.map(({ real }) => real);
    const guards = await neverWrittenIn(writable, confinement.project, machine);

    const [released, outdated] = [new AbortController(), new AbortController()];
    const release = (): void => released.abort();
    try {
      const confined = await build({
        ...withOwnFiles(grants, start, confinement.package, ownHome, machine.home),
        start: { ...start, cwd: workingFolderOf(start, ownHome, machine) },
        ...guards,
        kept: [...new Set([...guards.kept, ...ownCodeOf(start, confinement.package)])],
        confinement,
        ownHome,
        preload,
        released: released.signal,
        onOutdated: (path) => outdated.abort(path),
      });
      return { start: confined, outdated: outdated.signal, release };
    } catch (error) {
      release();
      throw error;
    }
  }

  return {
    availability: () =>
      system().then(
        () => null,
        (error: unknown) => explained(error).failure,
      ),
    confine: (start, confinement) =>
      confine(start, confinement).catch((error: unknown) => Promise.reject(explained(error))),
  };
}
