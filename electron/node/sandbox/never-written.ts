// What a server could plant in a folder that it may write, for some other program to run outside the sandbox.
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { APPS, pathsOf } from '#core/apps/apps';
import type { OwnPackage } from '#core/connections/sandbox';
import { isThere, PROJECT_FILE } from '#core/projects/project-folder';
import { checkoutOf } from '#core/projects/worktree';
import { entryAt } from '../processes/find-program';
import { foldersAbove, isInAny, ownEntryAt, programFoldersOf, resolvePath, type Machine } from './paths';
import { Repositories } from './repositories';

/** How many folders deep a writable folder is searched. */
const DEPTH = 3;
/** Each costs a mount, so a folder of a package that has more is read-only as a whole. */
const MOST_FILES_BESIDE_DATA = 100;
const DATA = new Set(['.db', '.sqlite', '.sqlite3', '.jsonl', '.log', '.csv']);

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Kept beside each `package.json` even if they are not there. */
const OF_A_PACKAGE = words('.env .npmrc node_modules');
/** The same for the top of a writable folder, of the project and of each repository. */
const RESERVED = [
  ...OF_A_PACKAGE,
  ...words(`${PROJECT_FILE} .envrc .mcp.json .claude .codex .cursor .gemini .opencode .vscode .zed`),
];
const PROFILES = words(`
  .profile .bashrc .bash_profile .bash_login .bash_logout .bash_aliases .zshenv .zshrc .zprofile .zlogin .gitconfig`);
/** Kept wherever they are found. */
export const KEPT_NAMES = new Set([
  ...RESERVED,
  ...PROFILES,
  ...words(`
    .env.local .gitmodules .husky .githooks .pre-commit-config.yaml .yarnrc .yarnrc.yml .pnpmfile.cjs .venv .idea
    opencode.json opencode.jsonc`),
]);
const IN_THE_HOME = [
  ...PROFILES,
  ...words(`
    .ssh .xprofile .xsessionrc .pam_environment .local/bin
    ${process.platform === 'darwin' ? 'Library/LaunchAgents' : ''}`),
];
/** Kept at their usual place in the home, and where a variable has moved them. */
const MOVABLE = [
  { variable: 'XDG_CONFIG_HOME', usual: '.config', names: words('autostart environment.d fish git systemd') },
  { variable: 'XDG_DATA_HOME', usual: '.local/share', names: words('applications systemd') },
  { variable: 'ZDOTDIR', usual: '', names: PROFILES.filter((name) => name.startsWith('.z')) },
];

export interface Guards {
  /** The paths that must stay as they are, which for some means missing. */
  kept: string[];
  /** Where one of these is missing, only a file may stand in for it. */
  files: string[];
  /** The links that lead to `kept`, where a server can replace them. */
  links: string[];
}

function placesOn(machine: Machine): string[] {
  const { env, userHome } = machine;
  return [
    ...IN_THE_HOME.map((path) => join(userHome, path)),
    ...MOVABLE.flatMap(({ variable, usual, names }) =>
      [usual, env[variable] ?? usual].flatMap((folder) =>
        names.map((name) => resolve(userHome, folder, name)),
      ),
    ),
    ...APPS.flatMap((app) => pathsOf(app, { env, userHome, platform: process.platform })),
    ...programFoldersOf(machine),
    // Talaria's own program.
    import.meta.dirname,
  ];
}

/** The path itself or a folder above it, if that is something a server must not write. */
export function keptPartOf(path: string, machine: Machine): string | undefined {
  const places = placesOn(machine).map((place) => resolvePath(place).real);
  // Claude Code keeps its worktrees there, and a project may be one of them.
  const parts = [path, ...foldersAbove(path)].filter(
    (part) => !path.includes(`${part}/worktrees/`) || basename(part) !== '.claude',
  );
  return parts.find(
    (part) => KEPT_NAMES.has(basename(part)) || basename(part) === '.git' || places.includes(part),
  );
}

/** A `.git` that is a file points to a repository, and one that is missing or empty could become one. */
async function inGit(path: string, repositories: Repositories): Promise<string[]> {
  if (existsSync(join(path, 'HEAD'))) return repositories.keptOf(path);
  return [path, ...(entryAt(path)?.isFile() ? await repositories.obeyedIn(dirname(path)) : [])];
}

/** The names that are kept in a folder even if they are not there, by what the folder is. */
function reservedIn(folder: string, names: string[]): string[] {
  if (names.includes('.git') && isThere(join(folder, '.git'))) return RESERVED;
  return names.includes('package.json') ? OF_A_PACKAGE : [];
}

async function foundIn(folder: string, depth: number, repositories: Repositories): Promise<string[]> {
  if (basename(folder) === '.git') return inGit(folder, repositories);
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => null);
  // A server could close a folder to hide it from the next search, and then open it again.
  if (!entries) return [folder].filter(existsSync);
  const names = entries.map(({ name }) => name);
  const isBareRepository = ['HEAD', 'objects', 'refs'].every((part) => names.includes(part));
  const found = entries.map(async (entry) => {
    const path = join(folder, entry.name);
    if (KEPT_NAMES.has(entry.name)) return [path];
    const isSearched = entry.name === '.git' || (entry.isDirectory() && depth > 0);
    return isSearched ? foundIn(path, depth - 1, repositories) : [];
  });
  return [
    ...reservedIn(folder, names).map((name) => join(folder, name)),
    ...(isBareRepository ? await repositories.keptOf(folder) : []),
    ...(await Promise.all(found)).flat(),
  ];
}

/** What must be guarded in `writable`. */
export async function neverWrittenIn(
  writable: string[],
  project: string | null,
  machine: Machine,
): Promise<Guards> {
  if (writable.length === 0) return { kept: [], files: [], links: [] };
  const folders = [...writable, ...(project === null ? [] : [resolvePath(project).real])];
  const tops = [...new Set(folders)].filter(
    (path) => isInAny(path, writable) && entryAt(path)?.isDirectory(),
  );
  const reserved = tops
    .filter((top) => basename(top) !== '.git')
    .flatMap((top) =>
      [...RESERVED, ...(isThere(join(top, '.git')) ? [] : ['.git'])].map((name) => join(top, name)),
    );
  const repositories = new Repositories(machine);
  const found = await Promise.all(
    tops.flatMap((top) => [foundIn(top, DEPTH, repositories), repositories.obeyedIn(checkoutOf(top))]),
  );
  const resolved = [...new Set([...reserved, ...found.flat(), ...placesOn(machine)])].map(resolvePath);
  const isWritable = (path: string): boolean => isInAny(path, writable);
  return {
    kept: resolved.map(({ real }) => real).filter(isWritable),
    files: [...repositories.included].map((path) => resolvePath(path).real),
    links: resolved.flatMap(({ links }) => links.map(({ path }) => path)).filter(isWritable),
  };
}

/** A package's code. Its top folder and those down to its program stay open, since servers keep their data there. */
export function codeOf({ root, shipped }: OwnPackage, program: string): string[] {
  const code = shipped
    .filter((file) => !DATA.has(extname(file)))
    .map((file) => join(root, file))
    .filter((file) => ownEntryAt(file)?.isFile());
  const isSmall = (folder: string): boolean =>
    code.filter((file) => dirname(file) === folder).length <= MOST_FILES_BESIDE_DATA;
  const way = foldersAbove(program).filter((folder) => isInAny(folder, [root]));
  const open = [...new Set([root, ...way])].filter(isSmall);
  const kept = code.map((file) => {
    const closed = foldersAbove(file).findLast((folder) => isInAny(folder, [root]) && !open.includes(folder));
    return closed ?? file;
  });
  // A library planted there would be loaded in place of the installed one.
  return [...new Set([...kept, ...open.map((folder) => join(folder, 'node_modules'))])];
}
