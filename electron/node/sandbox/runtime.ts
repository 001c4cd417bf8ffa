// What a start needs in order to run at all, wherever it is installed. These are guesses from the layout of
// folders, so they are narrow: what they miss, the user can name under `read`.
import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Start } from '#core/connections/launcher';
import { isInside } from '#core/base/paths';
import { entryAt, findProgram, interpreterOf } from '../processes/find-program';
import { foldersAbove, isInAny, resolvePath } from './paths';

/** Servers and their wrappers start these by name. */
const RUNTIMES = ['node', 'python3', 'uv'];
/** Not all of a prefix: `~/.cargo` keeps a token beside its `bin`. */
const PARTS_OF_A_PREFIX = ['bin', 'lib', 'lib64', 'libexec', 'include', 'ssl', 'pyvenv.cfg'];
const MANIFESTS = ['package.json', 'pyproject.toml', 'deno.json'];
const SCRIPT = /\.([cm]?[jt]s|py|rb|sh|php|jar|dll)$/;

export const uvPythonsIn = (userHome: string): string => join(userHome, '.local/share/uv/python');

const hasManifest = (folder: string): boolean => MANIFESTS.some((name) => existsSync(join(folder, name)));

/** What is installed with a program, as nvm, pyenv, uv and a virtual environment lay it out. */
function installOf(program: string, userHome: string): string[] {
  const [folder, prefix] = [basename(dirname(program)), dirname(dirname(program))];
  if (isInside(userHome, prefix) || prefix === join(userHome, '.local')) return [];
  if (folder === 'shims') return [prefix];
  return folder === 'bin' ? PARTS_OF_A_PREFIX.map((part) => join(prefix, part)) : [];
}

/** The package that holds a script, and the folders in which Node looks for its libraries. */
function packageOf(script: string, userHome: string): string[] {
  const folders = foldersAbove(script).filter((folder) => !isInside(userHome, folder));
  const libraries = folders.map((folder) => join(folder, 'node_modules'));
  return [
    ...folders.filter(hasManifest).slice(0, 1),
    ...libraries.filter((folder) => basename(resolvePath(folder).real) === 'node_modules'),
  ];
}

/** `changeable` are the folders where a server or a cloned project may have put a link. */
export function runtimeOf(
  { command, args, env, cwd }: Start,
  userHome: string,
  changeable: string[],
): string[] {
  const fileOf = (name: string | undefined): string[] => {
    const program = name === undefined ? undefined : findProgram(name, env, cwd);
    return program?.state === 'runnable' ? [program.file] : [];
  };
  const own = fileOf(command);
  const interpreters = own.flatMap((file) => fileOf(interpreterOf(file)));
  const programs = [...own, ...interpreters, ...RUNTIMES.flatMap(fileOf)];
  const installs = programs.flatMap((program) => {
    const { real, links } = resolvePath(program);
    const stops = new Set([program, ...links.map(({ path }) => path), real]);
    return [...stops].flatMap((stop) => installOf(stop, userHome));
  });

  const named = args.filter((arg) => SCRIPT.test(arg)).map((arg) => resolve(cwd, arg));
  const scripts = [
    ...(interpreters.length > 0 ? own : []),
    ...named.filter((path) => entryAt(path)?.isFile()).slice(0, 1),
  ].filter((script) => !resolvePath(script).links.some(({ path }) => isInAny(path, changeable)));

  return [
    ...programs,
    ...installs,
    ...(/^uvx?$/.test(basename(command)) ? [uvPythonsIn(userHome)] : []),
    ...scripts.flatMap((script) => [script, ...packageOf(resolvePath(script).real, userHome)]),
    ...(hasManifest(cwd) ? [cwd] : []),
  ];
}
