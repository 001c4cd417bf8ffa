import { join } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import rcompare from 'semver/functions/rcompare.js';
import satisfies from 'semver/functions/satisfies.js';
import { messageOf } from '#shared/errors';
import { say } from '#shared/message';
import type { ActivityLog } from '#core/activity/activity-log';
import { sleep, type Clock } from '#core/base/clock';
import { within } from '#core/base/waiting';
import { copyId, Copies, packagesIn, versionIn, type Copy } from './copies';
import { carriable, carryOver, dataIn } from './data-files';
import { earlierData } from './earlier-data';
import { Installer, type PackageOrder } from './installer';
import { Uses, type Use } from './uses';

/** A server that closes may still write its data. */
const LAST_WRITE_MS = 10_000;
/** Servers that are starting come first. */
const LOOK_AFTER_MS = 5000;
const LOOK_EVERY_MS = 60 * 60_000;
/** A server may be missing only because another config is open, or because its project's disk is away. */
const FORGET_AFTER_MS = 14 * 24 * 60 * 60_000;

/** An entry of a config, and the package that it names, if any. */
interface Configured {
  server: string;
  name?: string;
  version?: string | null;
}

export interface StoreServices {
  home: string;
  clock: Clock;
  activity: Pick<ActivityLog, 'record'>;
  /** `false` for a command that runs once, and so fetches nothing in the background. */
  resident: boolean;
  configured: () => Configured[];
}

export interface StartOrder extends PackageOrder {
  server: string;
  isTrial: boolean;
  /** Resolves when this start has no process any more, and will have none. */
  ended: Promise<void>;
  /** Rejects if the copy may not run. */
  admit: (copy: Copy) => Promise<void>;
}

interface Running {
  order: StartOrder;
  copy: Copy;
}

/** npm packages, installed once in Talaria's home. It chooses the copy that a server starts from, and brings its data. */
export class PackageStore {
  readonly installer: Installer;
  private readonly folder: string;
  private readonly uses: Uses;
  private readonly running = new Set<Running>();
  private readonly switching = new Map<string, LimitFunction>();
  private readonly lookedAt = new Map<string, number>();
  private readonly background = new Set<Promise<void>>();
  private readonly closed = new AbortController();

  constructor(private readonly services: StoreServices) {
    this.folder = join(services.home, 'packages');
    this.uses = new Uses(services.home);
    this.installer = new Installer(services.clock);
  }

  /** The version that a server last ran from the store. */
  versionOf(server: string, name: string): string | null {
    try {
      const use = this.uses.of(server, name);
      return use ? versionIn(use.current) : null;
    } catch {
      return null; // Its start says why the file cannot be read.
    }
  }

  /** Whether `obtain` would need no registry. */
  has(order: StartOrder): boolean {
    return this.installed(order) !== undefined;
  }

  /** The copy to start from, checked and with the server's data in it. */
  async obtain(order: StartOrder): Promise<Copy> {
    const waiting = await this.waitingRelease(order);
    // A release that nobody asked for must not keep the server from starting.
    const upgraded =
      waiting && (await this.take(order, waiting).catch((error: unknown) => this.note(order, error)));
    order.signal.throwIfAborted();
    if (upgraded) return upgraded;

    const present = this.installed(order);
    const copy =
      present ?? (await this.installer.install(this.copiesOf(order), order, () => this.installed(order)));
    await this.take(order, copy);
    if (present) this.lookForRelease(order);
    return copy;
  }

  /** Forgets servers that are long gone, and removes the versions that nothing uses. */
  tidyLater(): void {
    const { clock, configured } = this.services;
    this.inBackground(async (signal) => {
      await sleep(clock, 12 * LOOK_AFTER_MS, signal);
      if (signal.aborted || this.uses.all.length + packagesIn(this.folder).length === 0) return;
      const present = configured();
      const seen = (use: Use): Use =>
        present.some(({ server, name }) => server === use.server && name === use.name)
          ? { ...use, seenAt: clock.now() }
          : use;
      await this.uses.change((all) =>
        all.map(seen).filter(({ seenAt }) => clock.now() - seenAt < FORGET_AFTER_MS),
      );
      for (const name of packagesIn(this.folder)) await this.removeUnused(new Copies(this.folder, name));
    });
  }

  async close(): Promise<void> {
    this.closed.abort();
    await Promise.all(this.background);
  }

  private copiesOf({ line }: StartOrder): Copies {
    return new Copies(this.folder, line.name);
  }

  /** The copy that it last ran from if that still fits its entry, or else the newest that does. */
  private installed(order: StartOrder): Copy | undefined {
    const { server, owner, line } = order;
    const copies = this.copiesOf(order);
    const use = this.uses.of(server, line.name);
    const range = line.wanted === 'latest' ? '*' : line.wanted;
    const fitting = copies.ids
      .filter((id) => satisfies(versionIn(id), range) || (id === use?.current && use.wanted === line.wanted))
      .filter((id) => id === copyId(versionIn(id), owner))
      .sort(
        (a, b) =>
          Number(b === use?.current) - Number(a === use?.current) || rcompare(versionIn(a), versionIn(b)),
      );
    for (const id of fitting) {
      const copy = copies.read(id);
      if (copy) return copy;
    }
    return undefined;
  }

  /** Two versions that ran side by side would each keep half of the data, so a release waits for the old one to end. */
  private async waitingRelease(order: StartOrder): Promise<Copy | null> {
    const use = this.uses.of(order.server, order.line.name);
    if (!use?.next || use.wanted !== order.line.wanted || order.isTrial) return null;
    if (use.next !== copyId(versionIn(use.next), order.owner)) return null;
    const [old] = this.runningFrom(use);
    if (old && carriable(await dataIn(old.copy)).files.size > 0) return null;
    return this.copiesOf(order).read(use.next);
  }

  private runningFrom({ server, name, current }: Use): Running[] {
    return [...this.running].filter(
      ({ order, copy }) => order.server === server && order.line.name === name && copy.id === current,
    );
  }

  private async take(order: StartOrder, copy: Copy): Promise<Copy> {
    const running = { order, copy };
    this.running.add(running);
    void order.ended.then(() => this.running.delete(running));
    await order.admit(copy);
    const { name } = order.line;
    const inTurn = this.switching.get(name) ?? pLimit(1);
    this.switching.set(name, inTurn);
    if (!order.isTrial) await inTurn(() => this.makeCurrent(order, copy));
    return copy;
  }

  private async makeCurrent(order: StartOrder, copy: Copy): Promise<void> {
    const { clock, activity } = this.services;
    const { server, line } = order;
    const { name, wanted } = line;
    const use = this.uses.of(server, name);
    if (use?.current === copy.id && copy.hasServed) {
      if (use.wanted !== wanted) await this.uses.set({ ...use, wanted, next: null });
      return;
    }
    const copies = this.copiesOf(order);
    const old = use && use.current !== copy.id ? copies.read(use.current) : null;
    if (use && old && (await dataIn(old)).files.size > 0)
      await within(clock, LAST_WRITE_MS, Promise.all(this.runningFrom(use).map((one) => one.order.ended)));
    const data = old
      ? carriable(await dataIn(old))
      : await earlierData(line, copy, copies, (await this.installer.settings(order)).cache);
    const isShared = this.uses.all.some(
      (other) => other.server !== server && other.name === name && other.current === copy.id,
    );
    if (data) await carryOver(data, copy, copies.setAsideFolder(copy.id, clock.now()), isShared);
    if (!copy.hasServed) await copies.write({ ...copy, hasServed: true });
    const previous = old?.id ?? use?.previous ?? null;
    await this.uses.set({
      server,
      name,
      wanted,
      current: copy.id,
      previous,
      next: null,
      seenAt: clock.now(),
    });

    if (!old) return;
    this.inBackground(() => this.removeUnused(copies));
    if (old.version === copy.version) return;
    const versions = { from: old.version, to: copy.version };
    activity.record(server, {
      kind: 'refresh',
      reason: 'new-version',
      versions,
      added: [],
      removed: [],
      changed: [],
    });
  }

  /** As npx would at each start, but while the server runs. */
  private lookForRelease(given: StartOrder): void {
    const { clock, resident } = this.services;
    const { server, line } = given;
    const key = `${server} ${line.written}`;
    const isDue = clock.now() - (this.lookedAt.get(key) ?? -Infinity) >= LOOK_EVERY_MS;
    if (!resident || given.isTrial || line.version !== null || !isDue) return;
    this.lookedAt.set(key, clock.now());
    this.inBackground(async (signal) => {
      await sleep(clock, LOOK_AFTER_MS, signal);
      const order = { ...given, signal };
      const current = this.versionOf(server, line.name);
      const release = await this.installer
        .installNewer(this.copiesOf(order), order, current)
        .catch((error: unknown) => this.note(order, error));
      const use = this.uses.of(server, line.name);
      if (release && use?.wanted === line.wanted && use.current !== release.id)
        await this.uses.set({ ...use, next: release.id });
    });
  }

  private removeUnused(copies: Copies): Promise<void> {
    const { name } = copies;
    const isWanted = (id: string): boolean =>
      this.uses.all.some((use) => use.name === name && [use.current, use.previous, use.next].includes(id)) ||
      [...this.running].some(({ order, copy }) => order.line.name === name && copy.id === id) ||
      // An entry that has been updated may not have started yet.
      this.services.configured().some((one) => one.name === name && one.version === versionIn(id));
    return this.installer.remove(copies, isWanted);
  }

  private note({ server, signal }: StartOrder, error: unknown): null {
    const { message } = say('calls:releaseNotUsed', { reason: messageOf(error) });
    if (!signal.aborted) this.services.activity.record(server, { kind: 'protocol', text: message });
    return null;
  }

  /** What fails here leaves only files that the next tidying finds again. */
  private inBackground(work: (signal: AbortSignal) => Promise<void>): void {
    const done = work(this.closed.signal)
      .catch(() => undefined)
      .finally(() => this.background.delete(done));
    this.background.add(done);
  }
}
