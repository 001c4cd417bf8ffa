// npx stays alive beside its server and asks the registry at every start. This starts the same program without it.
import { existsSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { failure, FailureError } from '#shared/failure';
import { say } from '#shared/message';
import { foldersUp } from '#core/base/paths';
import type { Start } from '#core/connections/launcher';
import type { NpxLine } from '#core/packages/npx-line';
import { namesRegistry } from './npmrc';
import type { Copy } from './store/copies';
import { manifestIn } from './store/manifest';
import type { NpmSettings } from './store/npm';

function fits(root: string, version: string | null): boolean {
  const manifest = manifestIn(root);
  return manifest !== null && (version ?? manifest.version) === manifest.version;
}

function hasProgram(folder: string, program: string): boolean {
  const { name, bin = {} } = manifestIn(folder) ?? {};
  return typeof bin === 'string' ? name?.replace(/^@.*\//, '') === program : Object.hasOwn(bin, program);
}

/** npx prefers what its folder has installed, is itself, or takes from a registry of its own. */
export function isProvidedIn(cwd: string, userHome: string, { name, written, version }: NpxLine): boolean {
  return foldersUp(cwd).some(
    (folder) =>
      fits(join(folder, 'node_modules', name), version) ||
      existsSync(join(folder, 'node_modules', '.bin', written)) ||
      hasProgram(folder, written) ||
      (folder !== userHome && namesRegistry(folder)),
  );
}

/** npx also prefers a global install, which may be a link to the user's own code. */
export function isGlobal(
  { prefix }: NpmSettings,
  { name, written, wanted, version, command }: NpxLine,
): boolean {
  if (command !== null || wanted === 'latest') return false;
  const roots = [join(prefix, 'lib', 'node_modules', name), join(prefix, 'node_modules', name)];
  return existsSync(join(prefix, 'bin', written)) || roots.some((root) => fits(root, version));
}

/** What npx would run, with the PATH that it would give it. */
export function startFrom(copy: Copy, line: NpxLine, { env, cwd }: Start, trustsFolder: boolean): Start {
  const program = line.command ?? copy.program;
  if (program === null) {
    const failed = failure('install-failed', { name: line.name });
    throw new FailureError({
      ...failed,
      summary: say('failures:install-failed.noProgram', { name: line.name }),
      nextStep: say('failures:install-failed.nameProgram'),
    });
  }
  const bin = join(copy.folder, 'node_modules', '.bin');
  const projectBins = trustsFolder
    ? foldersUp(cwd).map((folder) => join(folder, 'node_modules', '.bin'))
    : [];
  const isOwn = basename(program) === program && existsSync(join(bin, program));
  return {
    command: isOwn ? join(bin, program) : program,
    args: line.args,
    env: { ...env, INIT_CWD: cwd, PATH: [bin, ...projectBins.filter(existsSync), env.PATH].join(delimiter) },
    cwd,
  };
}
