// What in a Git repository decides which programs Git runs.
import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expandHome } from '#core/config/locate';
import { flagOf } from '#core/config/scalars';
import { pointerIn } from '#core/projects/worktree';
import { lazy } from '#shared/lazy';
import { entryAt } from '../processes/find-program';
import { hostProgram, routeTo, type Machine } from './paths';

const READ_MS = 10_000;
const INCLUDE = /^include(if\..*)?\.path$/;

interface Setting {
  key: string;
  value: string;
}

/** Finds what must be kept of the repositories that one sandbox can write. */
export class Repositories {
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

  private async partsOf(folder: string): Promise<string[]> {
    const own = await this.settingsIn([join(folder, 'config')]);
    const settings = [...(await this.usersSettings()), ...own];
    const valuesOf = (name: RegExp): string[] =>
      settings.flatMap(({ key, value }) => (name.test(key) ? value : []));
    const isOn = (name: RegExp): boolean => valuesOf(name).some((value) => flagOf(value) !== false);

    const worktrees = join(folder, 'worktrees');
    const names = entryAt(worktrees)?.isDirectory() ? readdirSync(worktrees) : [];
    const records = names.map((name) => join(worktrees, name));
    const checkouts = await Promise.all(
      records.map(async (record) => dirname(resolve(record, await pointerIn(join(record, 'gitdir'))))),
    );
    const hooks = valuesOf(/^core\.hookspath$/).flatMap((path) =>
      path ? [dirname(folder), ...checkouts].map((checkout) => this.placed(path, checkout)) : [],
    );
    const named = [...hooks, ...valuesOf(INCLUDE)];
    // Beside a `commondir`, even one that only reserves the name, Git would overlook these two settings.
    if (isOn(/^core\.(bare|worktree)$/)) return [folder, ...named];

    const pointers = ['commondir', ...(isOn(/^extensions\.worktreeconfig$/) ? ['config.worktree'] : [])];
    return [
      ...['hooks', 'config', ...pointers].map((name) => join(folder, name)),
      ...[join(folder, 'modules')].filter(existsSync),
      ...records.flatMap((record) => ['gitdir', ...pointers].map((name) => join(record, name))),
      ...named,
    ];
  }

  private placed(path: string, base: string): string {
    return resolve(base, expandHome(path, this.machine.userHome));
  }

  /** With those of every file that they include, under whatever condition. An include's value is a whole path. */
  private async settingsIn(first: string[]): Promise<Setting[]> {
    const [files, read] = [[...first], new Set<string>()];
    const settings: Setting[] = [];
    for (const file of files) {
      const { real } = routeTo(file);
      if (read.has(real) || !entryAt(real)?.isFile()) continue;
      read.add(real);
      for (const { key, value } of await this.list(real)) {
        const included = INCLUDE.test(key) ? this.placed(value, dirname(file)) : null;
        if (included !== null) files.push(included);
        settings.push({ key, value: included ?? value });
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
