import { say } from '#shared/message';
import type { SyncProgress } from '#shared/registry';
import type { Clock } from '#core/base/clock';
import { askedToWait, RegistryError, type Page, type RegistryApi } from './api';
import type { IndexStore, Pass, SyncRecord } from './index-store';

const HOUR_MS = 3_600_000;
/** The registry asks its readers to come about once an hour. */
const DUE_AFTER_MS = HOUR_MS;
/** `updated_since` does not report an entry that vanished without a trace, as when a registry is reset. */
const WHOLE_AFTER_MS = 14 * 24 * HOUR_MS;
/** A page may have come from a cache, and an entry's time is set before it can be read. */
const OVERLAP_MS = HOUR_MS / 4;
const MOST_PAGES = 5000;
const MOST_ENTRIES = 200_000;
const MOST_PAGES_WITHOUT_NEWS = 20;

/** A time in the future means that the clock was wrong, then or now. */
const isWithin = (ms: number, time: number, now: number): boolean => Math.abs(now - time) < ms;

export const isDue = ({ finished, unfinished }: SyncRecord, now: number): boolean =>
  !finished || unfinished !== undefined || !isWithin(DUE_AFTER_MS, finished.at, now);

function sinceOf({ finished }: SyncRecord, now: number): number | null {
  return finished && isWithin(WHOLE_AFTER_MS, finished.wholeAt, now) ? finished.servedAt - OVERLAP_MS : null;
}

/** Tells when a registry's pages go round in a circle, or on for ever. */
class Ending {
  private readonly seen = new Set<string>();
  private readonly cursors = new Set<string | null>();
  private pagesWithoutNews = 0;

  isOutOfSight({ listings, nextCursor }: Page): boolean {
    const { seen, cursors } = this;
    const known = seen.size;
    for (const { entry } of listings) seen.add(`${entry.name} ${entry.version}`);
    this.pagesWithoutNews = seen.size > known ? 0 : this.pagesWithoutNews + 1;
    if (cursors.has(nextCursor)) return true;
    cursors.add(nextCursor);
    return (
      cursors.size >= MOST_PAGES ||
      seen.size >= MOST_ENTRIES ||
      this.pagesWithoutNews >= MOST_PAGES_WITHOUT_NEWS
    );
  }
}

export interface SyncParts {
  api: RegistryApi;
  store: IndexStore;
  clock: Clock;
}

async function readPages(
  { api, store, clock }: SyncParts,
  signal: AbortSignal,
  report: (progress: SyncProgress) => void,
): Promise<void> {
  const record = store.record();
  const { finished } = record;
  const startedAt = clock.now();
  const since = record.unfinished ? record.unfinished.since : sinceOf(record, startedAt);
  const ending = new Ending();
  let pass: Pass | undefined = record.unfinished;
  let [received, skipped] = [0, 0];
  do {
    const page: Page = await api.page(since, pass?.cursor ?? null, signal);
    signal.throwIfAborted();
    const { listings, servedAt, nextCursor } = page;
    // The first page of a whole pass that lists nothing is more likely a fault than the end of every server.
    const mayDrop = since === null && (pass !== undefined || listings.length > 0);
    pass = { startedAt, servedAt, since, ...pass, cursor: nextCursor };
    const change = { listings, seenAt: Math.max(clock.now(), pass.startedAt) };
    if (nextCursor === null) {
      const wholeAt = since === null || !finished ? pass.startedAt : finished.wholeAt;
      store.save(
        { finished: { at: clock.now(), servedAt: pass.servedAt, wholeAt } },
        { ...change, dropBefore: mayDrop ? pass.startedAt : undefined },
      );
    } else if (ending.isOutOfSight(page)) {
      store.save({ finished }, change);
      throw new RegistryError(say('registry:endless', { source: api.source }));
    } else store.save({ finished, unfinished: pass }, change);
    received += listings.length + page.skipped;
    skipped += page.skipped;
    report({ received, skipped });
  } while (pass.cursor !== null);
}

/** Brings the store up to date, page by page. Each page is stored with its cursor, so any stop can be resumed. */
export async function sync(
  parts: SyncParts,
  signal: AbortSignal,
  report: (progress: SyncProgress) => void,
): Promise<void> {
  const { api, store, clock } = parts;
  const { finished, unfinished, notBefore = 0 } = store.record();
  if (notBefore > clock.now() && isWithin(HOUR_MS, notBefore, clock.now()))
    throw askedToWait(api.source, notBefore, clock.now());
  try {
    await readPages(parts, signal, report);
  } catch (error) {
    if (!(error instanceof RegistryError)) throw error;
    const { status = 0, notBefore: asked } = error.facts;
    if (asked !== undefined) store.save({ ...store.record(), notBefore: asked });
    // A cursor that has lain here for a while may have expired.
    if (!unfinished || ![400, 404, 410, 422].includes(status)) throw error;
    store.save({ finished });
    await sync(parts, signal, report);
  }
}
