// What in a Git repository decides which programs Git runs.
import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expandHome } from '#core/config/locate';
import { flagOf } from '#core/config/scalars';
import { pointerIn } from '#core/projects/worktree';
import { lazy } from '#shared/lazy';
import { entryAt } from '../processes/find-program';
import { hostProgram, ownEntryAt, resolvePath, type Machine } from './paths';

const READ_MS = 10_000;
const INCLUDE = /^include(if\..*)?\.path$/;

interface Setting {
  key: string;
  value: string;
}

const valuesOf = (settings: Setting[], name: RegExp): string[] =>
  settings.flatMap(({ key, value }) => (name.test(key) ? value : []));

const pathsIn = (folder: string): string[] =>
  entryAt(folder)?.isDirectory() ? readdirSync(folder).map((name) => join(folder, name)) : [];

const isLink = (path: string): boolean => ownEntryAt(path)?.isSymbolicLink() === true;

/** A hook is often a link to a script of the project. One that leads nowhere is left, as Git stops at a stand-in. */
const withLinkedHooks = (folder: string): string[] => [
  folder,
  ...pathsIn(folder).filter((hook) => isLink(hook) && existsSync(hook)),
];

/** Where a checkout's settings are. In a worktree or a submodule, `.git` is a file that points the way. */
async function gitFolderOf(checkout: string): Promise<string> {
  const entry = join(checkout, '.git');
  const own = entryAt(entry)?.isDirectory() ? entry : resolve(checkout, await pointerIn(entry));
  return resolve(own, await pointerIn(join(own, 'commondir')));
}

/** Finds what must be kept of the repositories that one sandbox can write. */
export class Repositories {
  /** The files that the settings include. Git stops at a folder in the place of one. */
  readonly included = new Set<string>();
  private readonly lists = new Map<string, Promise<Setting[]>>();
  private readonly usersSettings = lazy(() => {
    const { env, userHome } = this.machine;
    const configs = env.XDG_CONFIG_HOME ?? join(userHome, '.config');
    return this.settingsIn([join(userHome, '.gitconfig'), join(configs, 'git/config')]);
  });

  constructor(private readonly machine: Machine) {}

  /** Git can still commit without writing any of it. Where the settings cannot be read, it is all of `folder`. */
  keptOf(folder: string): Promise<string[]> {
    return this.partsOf(folder).catch(() => [folder]);
  }

  /** What Git obeys in a checkout, or outside any. A server may reach that even if it cannot reach `.git`. */
  async obeyedIn(checkout: string | undefined): Promise<string[]> {
    try {
      if (checkout === undefined) return this.namedBy(await this.usersSettings(), []);
      const folder = await gitFolderOf(checkout);
      const named = this.namedBy(await this.settingsOf(folder), [checkout]);
      return [...withLinkedHooks(join(folder, 'hooks')), ...named];
    } catch {
      // Git cannot read these settings either.
      return [];
    }
  }

  private async partsOf(folder: string): Promise<string[]> {
    const settings = await this.settingsOf(folder);
    const isOn = (name: RegExp): boolean => valuesOf(settings, name).some((value) => flagOf(value) !== false);

    const records = pathsIn(join(folder, 'worktrees'));
    const checkouts = await Promise.all(
      records.map(async (record) => dirname(resolve(record, await pointerIn(join(record, 'gitdir'))))),
    );
    const named = this.namedBy(settings, [dirname(folder), ...checkouts]);
    // Beside a `commondir`, even one that only reserves the name, Git would overlook these two settings.
    if (isOn(/^core\.(bare|worktree)$/)) return [folder, ...named];

    const pointers = ['commondir', ...(isOn(/^extensions\.worktreeconfig$/) ? ['config.worktree'] : [])];
    const parts = ['hooks', 'config', 'modules', ...pointers].map((name) => join(folder, name));
    return [
      // Only a folder that is read-only holds a link in its place.
      ...(parts.some(isLink) ? [folder] : []),
      ...parts.flatMap((part) => (part === join(folder, 'hooks') ? withLinkedHooks(part) : part)),
      ...records.flatMap((record) => ['gitdir', ...pointers].map((name) => join(record, name))),
      ...named,
    ];
  }

  /** The folders of hooks and the further settings. */
  private namedBy(settings: Setting[], checkouts: string[]): string[] {
    const hooks = valuesOf(settings, /^core\.hookspath$/)
      .filter(Boolean)
      .map((path) => expandHome(path, this.machine.userHome))
      .flatMap((path) => (isAbsolute(path) ? path : checkouts.map((checkout) => resolve(checkout, path))));
    return [...hooks.flatMap(withLinkedHooks), ...valuesOf(settings, INCLUDE)];
  }

  private async settingsOf(folder: string): Promise<Setting[]> {
    return [...(await this.usersSettings()), ...(await this.settingsIn([join(folder, 'config')]))];
  }

  /** With those of every file that they include, under whatever condition. An include's value is a whole path. */
  private async settingsIn(first: string[]): Promise<Setting[]> {
    const [files, read] = [[...first], new Set<string>()];
    const settings: Setting[] = [];
    for (const file of files) {
      const { real } = resolvePath(file);
      if (read.has(real) || !entryAt(real)?.isFile()) continue;
      read.add(real);
      const list = this.lists.get(real) ?? this.list(real);
      this.lists.set(real, list);
      for (const { key, value } of await list) {
        if (!INCLUDE.test(key)) {
          settings.push({ key, value });
          continue;
        }
        const included = resolve(dirname(file), expandHome(value, this.machine.userHome));
        files.push(included);
        this.included.add(included);
        settings.push({ key, value: included });
      }
    }
    return settings;
  }

  /** Git reads the one file, and obeys nothing in it. */
  private async list(file: string): Promise<Setting[]> {
    const git = hostProgram('git', this.machine);
    if (git === null) throw new Error('Git is not installed');
    const options = { cwd: '/', env: { GIT_CONFIG_NOSYSTEM: '1' }, timeout: READ_MS };
    const { stdout } = await promisify(execFile)(git, ['config', '--file', file, '--list', '-z'], options);
    return stdout.split('\0').map((setting) => {
      const [key = '', ...lines] = setting.split('\n');
      return { key, value: lines.join('\n') };
    });
  }
}
