import pLimit, { type LimitFunction } from 'p-limit';
import { say } from '#shared/message';
import { within } from '#core/base/waiting';
import type { Copies, Copy } from './copies';
import { carriable, carryOver, dataIn, type Data } from './data-files';
import { earlierData } from './earlier-data';
import type { Installer } from './installer';
import type { StartOrder, StoreServices } from './orders';
import type { Use, Uses } from './uses';

/** A server that closes may still write its data. */
const LAST_WRITE_MS = 10_000;

interface Running {
  order: StartOrder;
  copy: Copy;
}

/** Knows which copies are running, and moves a server from one to another with its data. */
export class Switches {
  private readonly running = new Set<Running>();
  private readonly turns = new Map<string, LimitFunction>();

  constructor(
    private readonly services: StoreServices,
    private readonly uses: Uses,
    private readonly installer: Installer,
  ) {}

  runningFrom(name: string, id: string): StartOrder[] {
    return [...this.running].flatMap(({ order, copy }) =>
      order.line.name === name && copy.id === id ? order : [],
    );
  }

  isConfigured(use: Use): boolean {
    return this.services.configured().some(({ server, name }) => server === use.server && name === use.name);
  }

  /** Admits the copy, and makes it the server's own unless this is a trial. Gives whether the server left another. */
  async take(order: StartOrder, copies: Copies, copy: Copy): Promise<boolean> {
    const running = { order, copy };
    this.running.add(running);
    void order.ended.then(() => this.running.delete(running));
    await order.admit(copy);
    const inTurn = this.turns.get(copies.name) ?? pLimit(1);
    this.turns.set(copies.name, inTurn);
    // Another start may have had its turn first, and served from this copy.
    const asItIs = (): Copy => (copy.hasServed ? copy : (copies.read(copy.id) ?? copy));
    return !order.isTrial && inTurn(() => this.makeCurrent(order, copies, asItIs()));
  }

  private async makeCurrent(order: StartOrder, copies: Copies, copy: Copy): Promise<boolean> {
    const { clock, activity } = this.services;
    const { server, line } = order;
    const { name, wanted } = line;
    const use = this.uses.of(server, name);
    if (use?.current === copy.id && copy.hasServed) {
      if (use.wanted !== wanted) await this.uses.set({ ...use, wanted, next: null });
      return false;
    }
    const old = use && use.current !== copy.id ? copies.read(use.current) : null;
    await this.bringData(order, copies, old, copy);
    if (!copy.hasServed) await copies.write({ ...copy, hasServed: true });

    const previous = old?.id ?? use?.previous ?? null;
    const moved = { name, wanted, current: copy.id, previous, next: null };
    const followers = use?.next === copy.id && use.wanted === wanted ? this.followersOf(use) : [];
    await this.uses.set(
      { ...moved, server, seenAt: clock.now() },
      ...followers.map((follower) => ({ ...follower, ...moved })),
    );
    if (old && old.version !== copy.version) {
      const change = {
        versions: { from: old.version, to: copy.version },
        added: [],
        removed: [],
        changed: [],
      };
      for (const id of [
        server,
        ...followers.filter((one) => this.isConfigured(one)).map((one) => one.server),
      ])
        activity.record(id, { kind: 'refresh', reason: 'new-version', ...change });
    }
    return old !== null;
  }

  /** One that is running may yet write there, so it moves at its own next start. */
  private followersOf(use: Use): Use[] {
    const busy = this.runningFrom(use.name, use.current).map(({ server }) => server);
    return this.uses.alike(use).filter(({ server }) => server !== use.server && !busy.includes(server));
  }

  private async bringData(order: StartOrder, copies: Copies, old: Copy | null, copy: Copy): Promise<void> {
    const { clock, activity } = this.services;
    const { server, line } = order;
    const others = this.uses.all.filter((use) => use.name === line.name && use.server !== server);
    const own = this.uses.of(server, line.name);
    // A name that has left the config counts only if it came after this one, as when a rename is taken back.
    const counts = (use: Use): boolean => this.isConfigured(use) || use.seenAt > (own?.seenAt ?? Infinity);
    const isShared = copy.hasServed && others.some((use) => use.current === copy.id && counts(use));
    // A server that joins another takes the data as it is. One that replaces another was most likely renamed.
    const forerunners = own ? [own] : others.filter((use) => !this.isConfigured(use));
    const likely = isShared ? [copy.id] : forerunners.map(({ current }) => current);
    const npmCache = async (): Promise<string> => (await this.installer.settings(order)).cache;
    const data = old
      ? await this.lastData(order, old)
      : await earlierData(line, copy, copies, likely, npmCache);
    if (!data) return;
    const folder = copies.setAsideFolder(copy.id, clock.now());
    if ((await carryOver(data, copy, folder, isShared)) > 0 && isShared)
      activity.record(server, { kind: 'protocol', text: say('calls:dataSetAside', { folder }).message });
  }

  private async lastData({ server, line }: StartOrder, old: Copy): Promise<Data> {
    const ending = this.runningFrom(line.name, old.id).filter((order) => order.server === server);
    if (ending.length > 0 && (await dataIn(old)).files.size > 0)
      await within(this.services.clock, LAST_WRITE_MS, Promise.all(ending.map(({ ended }) => ended)));
    return carriable(await dataIn(old));
  }
}
