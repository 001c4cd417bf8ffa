import { join } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import maxSatisfying from 'semver/ranges/max-satisfying.js';
import { messageOf, systemCodeOf } from '#shared/errors';
import { failure, FailureError } from '#shared/failure';
import type { Clock } from '#core/base/clock';
import { abortsWith, unlessAborted } from '#core/base/signal';
import { withLock } from '#core/storage/lock';
import type { Copies, Copy } from './copies';
import { clearUnfinished, install, type InstallOrder } from './install';
import { installFailure, type Npm, type NpmSettings } from './npm';

const DEADLINE_MINUTES = 10;
/** Each is a process of 100 MB or more, and a first start may have thirty packages to install. */
const INSTALLS_AT_ONCE = 3;

export interface PackageOrder extends Pick<InstallOrder, 'line' | 'owner' | 'npm' | 'isConfined' | 'signal'> {
  scripts: (folder: string) => Npm;
  /** Rejects if any of it is malware. */
  check: (tree: Copy['tree'], signal: AbortSignal) => Promise<void>;
}

/** Runs the user's npm for the store: a few at once, one to a package, and each within a deadline. */
export class Installer {
  private readonly slots = pLimit(INSTALLS_AT_ONCE);
  private readonly turns = new Map<string, LimitFunction>();
  private readonly knownSettings = new Map<string, Promise<NpmSettings>>();

  constructor(private readonly clock: Clock) {}

  /** Asked once of each npm, since that takes as long as starting a server. */
  settings({ npm, line, signal }: PackageOrder): Promise<NpmSettings> {
    const { command, env } = npm.start;
    const key = JSON.stringify([
      command,
      Object.entries(env).filter(([name]) => /^(npm_config_|HOME$)/i.test(name)),
    ]);
    let settings = this.knownSettings.get(key);
    if (!settings) {
      settings = this.inTime(line.name, new AbortController().signal, (limited) => npm.settings(limited));
      this.knownSettings.set(key, settings);
      settings.catch(() => this.knownSettings.delete(key));
    }
    return unlessAborted(settings, signal);
  }

  /** `meanwhile` finds what another instance installed while this one waited its turn. */
  async install(copies: Copies, order: PackageOrder, meanwhile?: () => Copy | undefined): Promise<Copy> {
    const { line, signal } = order;
    const { ignoresScripts } = await this.settings(order);
    const run = (limited: AbortSignal): Promise<Copy> =>
      install(copies, {
        ...order,
        scripts: ignoresScripts ? null : order.scripts,
        check: (tree) => order.check(tree, limited),
        now: this.clock.now(),
        signal: limited,
      });
    const installed = this.alone(
      copies,
      async () => meanwhile?.() ?? this.slots(() => this.inTime(line.name, signal, run)),
    ).catch((error: unknown) => {
      if (error instanceof FailureError) throw error;
      const code = systemCodeOf(error) ?? (error instanceof Error ? systemCodeOf(error.cause) : undefined);
      throw installFailure(line.name, code ?? '', [messageOf(error)]);
    });
    return unlessAborted(installed, signal);
  }

  /** `null` if the line still means `current`. Asking first is cheaper than resolving the whole tree. */
  async installNewer(copies: Copies, order: PackageOrder, current: string | null): Promise<Copy | null> {
    const { npm, line, signal } = order;
    const { tags, versions } = await this.slots(() =>
      this.inTime(line.name, signal, (limited) => npm.releases(line.name, limited)),
    );
    const meant = tags[line.wanted === '*' ? 'latest' : line.wanted] ?? maxSatisfying(versions, line.wanted);
    return meant === current ? null : this.install(copies, order);
  }

  remove(copies: Copies, isWanted: (id: string) => boolean): Promise<void> {
    return this.alone(copies, async () => {
      await clearUnfinished(copies);
      for (const id of copies.ids) {
        const copy = isWanted(id) ? null : copies.read(id);
        if (copy) await copies.remove(copy, this.clock.now(), () => isWanted(id));
      }
    });
  }

  private alone<Result>({ name, folder }: Copies, work: () => Promise<Result>): Promise<Result> {
    const inTurn = this.turns.get(name) ?? pLimit(1);
    this.turns.set(name, inTurn);
    return inTurn(() => withLock(join(folder, 'install'), this.clock, work));
  }

  /** Waits for `work` to end even when time is up, so that nothing still writes once the lock is released. */
  private async inTime<Result>(
    name: string,
    signal: AbortSignal,
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const deadline = abortsWith(signal);
    const cancel = this.clock.after(DEADLINE_MINUTES * 60_000, () =>
      deadline.abort(new FailureError(failure('install-timeout', { name, minutes: DEADLINE_MINUTES }))),
    );
    try {
      return await work(deadline.signal);
    } finally {
      cancel();
      deadline.abort();
    }
  }
}
