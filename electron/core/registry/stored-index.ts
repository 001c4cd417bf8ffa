import { TalariaError } from '#shared/errors';
import type { JsonObject } from '#shared/json';
import { say, type Message } from '#shared/message';
import type { EntryPreview, SyncOutcome, SyncProgress } from '#shared/registry';
import { onAbort, unlessAborted } from '#core/base/signal';
import { RegistryError } from './api';
import type { IndexStore } from './index-store';
import { sourcesOfServer } from './installed';
import { registryName, withStatus } from './listing';
import { previewOf } from './preview';
import { RegistryQuery } from './ranking';
import type { SearchHits, RegistryIndex } from './registry';
import { isDue, sync, type SyncParts } from './sync';

/** Of each tier. More than is shown, since the score also weighs what the standing cannot know. */
const LEAST_CANDIDATES = 60;
const MOST_SUGGESTIONS = 3;

function find(store: IndexStore, text: string, limit: number): SearchHits['hits'] {
  const query = new RegistryQuery(text);
  const scores = new Map<string, number>();
  if (store.get(text.trim())) scores.set(text.trim(), Infinity);
  for (const matches of query.tiers) {
    for (const { name, profile, description } of store.candidates(matches, Math.max(limit, LEAST_CANDIDATES)))
      if (!scores.has(name)) scores.set(name, query.score(profile, description));
  }
  return [...scores]
    .sort(([name, score], [otherName, other]) => other - score || (name < otherName ? -1 : 1))
    .slice(0, limit)
    .flatMap(([name]) => store.get(name) ?? [])
    .map(({ entry, profile, server }) => ({
      ...entry,
      sources: sourcesOfServer(server),
      isNamesake: query.isNamesake(profile),
    }));
}

interface RunningSync {
  outcome: Promise<SyncOutcome>;
  stop: AbortController;
  watchers: Set<{ report: (progress: SyncProgress) => void }>;
}

/** Answers from the store, and fills it from the registry. */
export class StoredIndex implements RegistryIndex {
  private running: RunningSync | undefined;

  constructor(private readonly parts: SyncParts) {}

  search(text: string, limit: number): Promise<SearchHits> {
    const { store, api, clock } = this.parts;
    return store.mending(() => {
      const record = store.record();
      const syncedAt = record.finished?.at ?? null;
      return {
        hits: find(store, text, limit),
        index: { source: api.source, entries: store.count(), syncedAt, isDue: isDue(record, clock.now()) },
      };
    });
  }

  async preview(name: string): Promise<EntryPreview> {
    const { store, api } = this.parts;
    const stored = await store.mending(() => store.get(name));
    if (!stored) throw new TalariaError('not-found', say('registry:unknown', { source: api.source, name }));
    return previewOf(stored.server);
  }

  async sync(signal: AbortSignal, report: (progress: SyncProgress) => void): Promise<SyncOutcome> {
    const running = (this.running ??= this.start());
    const watcher = { report };
    running.watchers.add(watcher);
    const leave = (): void => {
      running.watchers.delete(watcher);
      if (running.watchers.size > 0) return;
      running.stop.abort();
      if (this.running === running) this.running = undefined;
    };
    const stopListening = onAbort(signal, leave);
    try {
      return await unlessAborted(running.outcome, signal);
    } finally {
      stopListening();
      leave();
    }
  }

  /** An entry that is no longer fresh may have been withdrawn since, so it serves only if the registry cannot. */
  async entry(name: string, signal: AbortSignal): Promise<JsonObject> {
    const { store, api, clock } = this.parts;
    if (!registryName.safeParse(name).success)
      throw new TalariaError('invalid', await this.withClosest(name, say('registry:badName', { name })));
    const stored = await store
      .mending(() => ({ listing: store.get(name), isFresh: !isDue(store.record(), clock.now()) }))
      // The registry can answer without the store.
      .catch(() => undefined);
    if (stored?.listing && stored.isFresh) return withStatus(stored.listing);
    try {
      const listing = await api.latest(name, signal);
      if (listing) return withStatus(listing);
    } catch (error) {
      if (error instanceof RegistryError && stored?.listing) return withStatus(stored.listing);
      throw error;
    }
    const unknown = say('registry:unknown', { source: api.source, name });
    throw new TalariaError('not-found', await this.withClosest(name, unknown));
  }

  async close(): Promise<void> {
    this.running?.stop.abort(new TalariaError('cancelled', say('errors:cancelled')));
    await this.running?.outcome.catch(() => undefined);
    this.parts.store.close();
  }

  /** Only what is stored is searched, so a mistake starts no sync. */
  private async withClosest(name: string, reason: Message): Promise<Message> {
    const { store } = this.parts;
    const hits = await store.mending(() => find(store, name, MOST_SUGGESTIONS)).catch(() => []);
    const names = hits.flatMap((hit) => (hit.name === name ? [] : hit.name)).join(', ');
    return names ? say('registry:closest', { reason, names }) : reason;
  }

  private start(): RunningSync {
    const stop = new AbortController();
    const watchers: RunningSync['watchers'] = new Set();
    let progress: SyncProgress = { received: 0, skipped: 0 };
    const tell = (latest: SyncProgress): void => {
      progress = latest;
      for (const { report } of watchers) report(latest);
    };
    const outcome = this.parts.store
      .mending(() => sync(this.parts, stop.signal, tell))
      .then(
        () => ({ ...progress, failure: null }),
        (error: unknown) => {
          if (stop.signal.aborted || !(error instanceof TalariaError)) throw error;
          return { ...progress, failure: { message: error.message, phrase: error.phrase } };
        },
      );
    return { outcome, stop, watchers };
  }
}
