import { join } from 'node:path';
import rcompare from 'semver/functions/rcompare.js';
import satisfies from 'semver/functions/satisfies.js';
import { messageOf } from '#shared/errors';
import { say } from '#shared/message';
import { sleep } from '#core/base/clock';
import { Copies, isOwnedBy, packagesIn, versionIn, type Copy } from './copies';
import { carriable, dataIn } from './data-files';
import { Installer } from './installer';
import type { StartOrder, StoreServices } from './orders';
import { Switches } from './switches';
import { Uses, type Use } from './uses';

/** Servers that are starting come first. */
const LOOK_AFTER_MS = 5000;
const LOOK_EVERY_MS = 60 * 60_000;
/** A server may be missing only because another config is open, or because its project's disk is away. */
const FORGET_AFTER_MS = 14 * 24 * 60 * 60_000;

/** npm packages, installed once in Talaria's home. It chooses the copy that a server starts from, and brings its data. */
export class PackageStore {
  readonly installer: Installer;
  private readonly folder: string;
  private readonly uses: Uses;
  private readonly switches: Switches;
  private readonly lookedAt = new Map<string, number>();
  private readonly background = new Set<Promise<void>>();
  private readonly closed = new AbortController();

  constructor(private readonly services: StoreServices) {
    this.folder = join(services.home, 'packages');
    this.uses = new Uses(services.home);
    this.installer = new Installer(services.clock);
    this.switches = new Switches(services, this.uses, this.installer);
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
    const { clock } = this.services;
    this.inBackground(async (signal) => {
      await sleep(clock, 12 * LOOK_AFTER_MS, signal);
      if (signal.aborted || this.uses.all.length + packagesIn(this.folder).length === 0) return;
      const seen = (use: Use): Use =>
        this.switches.isConfigured(use) ? { ...use, seenAt: clock.now() } : use;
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
    // A server that is new or renamed runs what others of the same line do, and not a release that was only tried.
    const use =
      this.uses.of(server, line.name) ??
      this.uses.all.findLast(
        ({ name, wanted, current }) =>
          name === line.name && wanted === line.wanted && isOwnedBy(current, owner),
      );
    const range = line.wanted === 'latest' ? '*' : line.wanted;
    const fitting = copies.ids
      .filter((id) => satisfies(versionIn(id), range) || (id === use?.current && use.wanted === line.wanted))
      .filter((id) => isOwnedBy(id, owner))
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
    if (!isOwnedBy(use.next, order.owner)) return null;
    const copies = this.copiesOf(order);
    const isBusy = this.switches
      .runningFrom(use.name, use.current)
      .some(({ server, line }) => server === use.server || line.wanted === use.wanted);
    const old = isBusy && copies.read(use.current);
    if (old && carriable(await dataIn(old)).files.size > 0) return null;
    return copies.read(use.next);
  }

  private async take(order: StartOrder, copy: Copy): Promise<Copy> {
    const copies = this.copiesOf(order);
    if (await this.switches.take(order, copies, copy)) this.inBackground(() => this.removeUnused(copies));
    return copy;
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
        await this.uses.set(...this.uses.alike(use).map((one) => ({ ...one, next: release.id })));
    });
  }

  private removeUnused(copies: Copies): Promise<void> {
    const { name } = copies;
    const isWanted = (id: string): boolean =>
      this.uses.all.some((use) => use.name === name && [use.current, use.previous, use.next].includes(id)) ||
      this.switches.runningFrom(name, id).length > 0 ||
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
