// What a server could plant in a folder that it may write, for some other program to run outside the sandbox.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, extname, isAbsolute, join, resolve } from 'node:path';
import { APPS, pathsOf } from '#core/apps/apps';
import { expandHome } from '#core/config/locate';
import type { OwnPackage } from '#core/connections/sandbox';
import { PROJECT_FILE } from '#core/projects/project-folder';
import { foldersOf } from '../processes/environment';
import { entryAt } from '../processes/find-program';
import { foldersAbove, isInAny, ownEntryAt, routeTo, type Machine } from './paths';

/** How many folders deep a writable folder is searched. */
const DEPTH = 3;
/** Each costs a mount, so a folder of a package that has more is read-only as a whole. */
const MOST_FILES_BESIDE_DATA = 100;
const DATA = new Set(['.db', '.sqlite', '.sqlite3', '.jsonl', '.log', '.csv']);

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Kept at the top of a writable folder and of the project even if they are not there. */
const RESERVED = words(`
  ${PROJECT_FILE} .env .envrc .npmrc node_modules .mcp.json .claude .codex .cursor .gemini .opencode .vscode .zed`);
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
    .ssh .xprofile .xsessionrc .pam_environment .local/bin .local/share/applications .local/share/systemd
    .config/autostart .config/environment.d .config/fish .config/git .config/systemd
    ${process.platform === 'darwin' ? 'Library/LaunchAgents' : ''}`),
];

function placesOn({ env, userHome }: Machine): string[] {
  return [
    ...IN_THE_HOME.map((path) => join(userHome, path)),
    ...APPS.flatMap((app) => pathsOf(app, { env, userHome, platform: process.platform })),
    ...foldersOf(env.PATH).filter((folder) => isAbsolute(folder)),
    // Talaria's own program.
    import.meta.dirname,
  ];
}

/** The path itself or a folder above it, if that is something a server must not write. */
export function keptPartOf(path: string, machine: Machine): string | undefined {
  const places = placesOn(machine);
  // Claude Code keeps its worktrees there, and a project may be one of them.
  const parts = [path, ...foldersAbove(path)].filter(
    (part) => !path.includes(`${part}/worktrees/`) || basename(part) !== '.claude',
  );
  return parts.find(
    (part) => KEPT_NAMES.has(basename(part)) || basename(part) === '.git' || places.includes(part),
  );
}

/** What in a repository's own folder names programs. Git can still commit without writing any of it. */
function inGitFolder(folder: string, userHome: string): string[] {
  const config = join(folder, 'config');
  const settings = entryAt(config)?.isFile() ? readFileSync(config, 'utf8') : '';
  // Beside a `commondir`, even one that only reserves the name, Git would overlook these two settings.
  if (/^\s*(bare\s*=\s*true|worktree\s*=)/im.test(settings)) return [folder];
  const pathsAt = (key: string, base: string): string[] =>
    [...settings.matchAll(new RegExp(`^\\s*${key}\\s*=\\s*"?([^"\\n]*[^"\\s])`, 'gim'))].map(
      ([, path = '']) => resolve(base, expandHome(path, userHome)),
    );
  const pointers = ['commondir', ...(/worktreeConfig/i.test(settings) ? ['config.worktree'] : [])];
  const worktrees = join(folder, 'worktrees');
  const records = entryAt(worktrees)?.isDirectory() ? readdirSync(worktrees) : [];
  return [
    ...['hooks', 'config', ...pointers].map((name) => join(folder, name)),
    ...[join(folder, 'modules')].filter(existsSync),
    ...records.flatMap((record) => ['gitdir', ...pointers].map((name) => join(worktrees, record, name))),
    ...pathsAt('hooksPath', dirname(folder)),
    ...pathsAt('path', folder),
  ];
}

/** A `.git` that is a file points to a repository, and one that is missing or empty could become one. */
const inGit = (path: string, userHome: string): string[] =>
  existsSync(join(path, 'HEAD')) ? inGitFolder(path, userHome) : [path];

async function foundIn(folder: string, depth: number, userHome: string): Promise<string[]> {
  if (basename(folder) === '.git') return inGit(folder, userHome);
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => null);
  // A server could close a folder to hide it from the next search, and then open it again.
  if (!entries) return [folder].filter(existsSync);
  const isBareRepository = ['HEAD', 'objects', 'refs'].every((part) =>
    entries.some(({ name }) => name === part),
  );
  const found = entries.map(async (entry) => {
    const path = join(folder, entry.name);
    if (KEPT_NAMES.has(entry.name)) return [path];
    const isSearched = entry.name === '.git' || (entry.isDirectory() && depth > 0);
    return isSearched ? foundIn(path, depth - 1, userHome) : [];
  });
  return [...(isBareRepository ? inGitFolder(folder, userHome) : []), ...(await Promise.all(found)).flat()];
}

/** The paths in `writable` that must stay as they are, which for some means missing. */
export async function neverWrittenIn(
  writable: string[],
  project: string | null,
  machine: Machine,
): Promise<string[]> {
  if (writable.length === 0) return [];
  const { userHome } = machine;
  const folders = [...writable, ...(project === null ? [] : [routeTo(project).real])];
  const tops = [...new Set(folders)].filter(
    (path) => isInAny(path, writable) && entryAt(path)?.isDirectory(),
  );
  const reserved = tops
    .filter((top) => basename(top) !== '.git')
    .flatMap((top) => [...RESERVED.map((name) => join(top, name)), ...inGit(join(top, '.git'), userHome)]);
  const found = await Promise.all(tops.map((top) => foundIn(top, DEPTH, userHome)));
  const paths = [...new Set([...reserved, ...found.flat(), ...placesOn(machine)])];
  return paths.map((path) => routeTo(path).real).filter((path) => isInAny(path, writable));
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
