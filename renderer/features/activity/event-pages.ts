import { createStore } from 'zustand';
import type { ActivityEvent } from '#shared/activity';
import type { HistoryFilter, HistoryPage } from '#shared/history';
import { client } from '../../stores/client';

const PAGE_EVENTS = 200;
const NEWS_EVERY_MS = 400;
/** Placing rows takes longer the more there are, so a list this long goes on as a new one. */
export const MOST_ROWS = 10_000;

export interface EventPagesView {
  state: 'loading' | 'ready' | 'failed';
  error?: unknown;
  /** Newest first. While a new filter is loading, these are still the old one's. */
  events: ActivityEvent[];
  hasOlder: boolean;
  /** Newer events match, which the list leaves out so as to hold still. */
  hasNewer: boolean;
  /** Changes when the list starts afresh. */
  run: number;
}

/** A stretch of the history, which grows at its old end on demand and at its new end as events happen. */
export class EventPages {
  readonly store = createStore<EventPagesView>(() => ({
    state: 'loading',
    events: [],
    hasOlder: false,
    hasNewer: false,
    run: 0,
  }));

  private filter: HistoryFilter = {};
  private controller = new AbortController();
  private lastId = 0;
  private isHeld = false;
  private readingPast: ActivityEvent | undefined;
  private isReadingNewer = false;
  private hasUnreadNews = false;

  /** Starts afresh, with the newest events or with those before an id. */
  open(filter: HistoryFilter, before?: number): void {
    this.close();
    this.filter = filter;
    this.controller = new AbortController();
    this.store.setState({ state: 'loading' });
    void this.read({ before }, ({ events, more, lastId }) => {
      this.lastId = lastId;
      this.isHeld = false;
      const hasNewer = before !== undefined;
      this.store.setState(({ run }) => ({ state: 'ready', events, hasOlder: more, hasNewer, run: run + 1 }));
      if (this.hasUnreadNews) void this.readNewer();
    });
  }

  close(): void {
    this.controller.abort();
  }

  /** While it is held, new events do not move the rows. */
  hold(isHeld: boolean): void {
    this.isHeld = isHeld;
  }

  async readOlder(): Promise<void> {
    const { state, events, hasOlder } = this.store.getState();
    const oldest = events.at(-1);
    if (state !== 'ready' || !hasOlder || events.length >= MOST_ROWS || oldest === this.readingPast) return;
    this.readingPast = oldest;
    await this.read({ before: oldest?.id }, (page) => {
      this.readingPast = undefined;
      this.store.setState((view) =>
        // A flood may have replaced the rows meanwhile.
        view.events.at(-1) === oldest
          ? { events: [...view.events, ...page.events], hasOlder: page.more }
          : view,
      );
    });
  }

  /** Call it whenever something happened. It reads at a calm pace, however often that is. */
  async readNewer(): Promise<void> {
    const { state, hasNewer } = this.store.getState();
    this.hasUnreadNews = true;
    if (state !== 'ready' || hasNewer || this.isReadingNewer) return;
    this.hasUnreadNews = false;
    this.isReadingNewer = true;
    await this.read({ after: this.lastId }, (page) => this.addNewer(page));
    setTimeout(() => {
      this.isReadingNewer = false;
      if (this.hasUnreadNews) void this.readNewer();
    }, NEWS_EVERY_MS);
  }

  private addNewer({ events: fresh, more, lastId }: HistoryPage): void {
    if (fresh.length > 0 && this.isHeld) {
      this.store.setState({ hasNewer: true });
      return;
    }
    this.lastId = Math.max(this.lastId, lastId);
    if (fresh.length === 0) return;
    this.store.setState(({ events, hasOlder }) => {
      // A full page may not reach back to the rows on show, so it takes their place.
      const all = more ? fresh : [...fresh, ...events];
      return { events: all.slice(0, PAGE_EVENTS), hasOlder: hasOlder || more || all.length > PAGE_EVENTS };
    });
  }

  private async read(
    ids: { before?: number; after?: number },
    take: (page: HistoryPage) => void,
  ): Promise<void> {
    const { signal } = this.controller;
    try {
      take(
        await client.call(
          'history.page',
          { ...this.filter, ...ids, order: 'newest', limit: PAGE_EVENTS },
          { signal },
        ),
      );
    } catch (error) {
      if (!signal.aborted) this.store.setState({ state: 'failed', error });
    }
  }
}
