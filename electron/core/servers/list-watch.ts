import type { RefreshReason } from '#shared/activity';
import type { Offering } from '#shared/catalog';
import { say } from '#shared/message';
import { discover, type Discovery, type ListNote } from '#core/catalog/listing/discover';
import type { Clock } from '#core/base/clock';
import type { Connection } from '#core/connections/connection';
import { listChangedMethod, LISTS, type ListName } from '#core/protocol/methods';
import { offers } from '#core/connections/eras/greeting';
import type { Established } from './attempt';
import { failureIn } from '#core/connections/failures';
import { Refresher } from './refresher';

const CHANGED_LIST = new Map(LISTS.map((list) => [listChangedMethod(list), list]));
const MOST_RETRIES = 3;

export interface Lists {
  offering: Offering;
  notes: ListNote[];
}

export interface ListWatchOptions {
  clock: Clock;
  onListed: (lists: Lists, reason: RefreshReason) => void;
  timeoutSeconds: () => number;
  log: (text: string) => void;
}

/** Follows what the connections of one instance list and announce. */
export class ListWatch {
  private latest: Lists | undefined;
  private refresher: Refresher | undefined;
  private current: { connection: Connection; signal: AbortSignal } | undefined;
  private readonly expiries = new Map<ListName, number>();
  private readonly renewing = new Map<ListName, Promise<void>>();
  private retries = 0;
  /** Changes announced while a connection was still reading its first lists. */
  private readonly missed = new Set<ListName>();

  constructor(private readonly options: ListWatchOptions) {}

  connected({ connection, offering, notes, ttls, unread }: Established, signal: AbortSignal): void {
    const { clock, onListed } = this.options;
    onListed((this.latest = { offering, notes }), 'reconnected');
    this.current = { connection, signal };
    this.noteExpiries(connection, LISTS, ttls);
    const refresher = new Refresher(clock, (lists) => this.refetch(connection, lists, signal), signal);
    this.refresher = refresher;
    signal.addEventListener('abort', () => (this.refresher = undefined));
    for (const list of [...unread, ...this.missed]) refresher.markStale(list);
    this.missed.clear();
  }

  notified(method: string): void {
    const list = CHANGED_LIST.get(method);
    if (list && this.refresher) this.refresher.markStale(list);
    else if (list) this.missed.add(list);
  }

  /** Reads a list again if the time that its server gave it has passed. `undefined` if there is no need. */
  renew(list: ListName): Promise<void> | undefined {
    const { current, renewing } = this;
    if (
      !current ||
      current.signal.aborted ||
      this.options.clock.elapsed() < (this.expiries.get(list) ?? Infinity)
    )
      return undefined;
    const reading =
      renewing.get(list) ??
      this.refetch(current.connection, [list], current.signal).finally(() => renewing.delete(list));
    renewing.set(list, reading);
    return reading;
  }

  private noteExpiries(connection: Connection, lists: readonly ListName[], ttls: Discovery['ttls']): void {
    for (const list of lists) {
      const ms = ttls[list];
      // 0 is what SDKs send unless told otherwise, and a server that announces its changes needs no asking.
      if (ms === undefined || (ms === 0 && offers(connection.capabilities, list, 'listChanged')))
        this.expiries.delete(list);
      else this.expiries.set(list, this.options.clock.elapsed() + ms);
    }
  }

  private async refetch(connection: Connection, names: ListName[], ended: AbortSignal): Promise<void> {
    const { clock, onListed, timeoutSeconds, log } = this.options;
    const seconds = timeoutSeconds();
    const late = new AbortController();
    const cancel = clock.after(seconds * 1000, () =>
      late.abort(new Error(say('calls:noAnswer', { seconds }).message)),
    );
    try {
      const { lists, notes, ttls } = await discover(connection, late.signal, names);
      if (ended.aborted || !this.latest) return;
      this.retries = 0;
      this.noteExpiries(connection, names, ttls);
      this.latest = {
        offering: { ...this.latest.offering, ...lists },
        notes: [...this.latest.notes.filter(({ list }) => !names.includes(list)), ...notes],
      };
      onListed(this.latest, 'list-changed');
    } catch (error) {
      if (ended.aborted) return;
      log(say('calls:refreshFailed', { reason: failureIn(error).summary.message }).message);
      // The server will not announce the same change again.
      if (this.retries++ < MOST_RETRIES) for (const name of names) this.refresher?.markStale(name);
      else this.retries = 0;
    } finally {
      cancel();
    }
  }
}
