import pLimit from 'p-limit';
import type { ActivityEvent } from '#shared/activity';
import { messageOf, TalariaError } from '#shared/errors';
import {
  RETENTION,
  type CallChart,
  type ChartRange,
  type HistoryEvent,
  type HistoryPage,
  type HistoryQuery,
  type HistorySummary,
  type HistoryView,
} from '#shared/history';
import { say, type Message } from '#shared/message';
import type { Usage } from '#shared/usage';
import type { Cancel, Clock } from '#core/base/clock';
import { Emitter } from '#core/base/emitter';
import { abortsWith } from '#core/base/signal';
import type { Scrubber } from '#core/secrets/scrubber';
import type { ActivityLog } from './activity-log';
import { ChartBuilder } from './call-chart';
import { isDamage, StoreError, type HistoryStore, type UsageQuery } from './history-store';
import { HistoryWriter } from './history-writer';
import { keptPayloads } from './payloads';
import { scrubAgain } from './scrub-event';
import { matches } from './search';

const HOUR_MS = 3_600_000;
const KEPT_MS = RETENTION.days * 24 * HOUR_MS;
const UNDO_MS = 60_000;
const PRUNE_AFTER_BYTES = 2 * 2 ** 20;

export interface HistoryServices {
  clock: Clock;
  store: HistoryStore;
  activity: ActivityLog;
  scrubber: Scrubber;
  keepsPayloads: () => boolean;
}

function describe(error: unknown): Message {
  if (!(error instanceof StoreError)) return say('history:problem.other', { reason: messageOf(error) });
  const { kind, ...values } = error.fault;
  return say(`history:problem.${kind}`, values);
}

/** Every event, across restarts. When the store fails, the host runs on and reads answer from memory. */
export class History {
  readonly changed = new Emitter();
  view: HistoryView = { problem: null, notice: null, revision: 0 };
  private readonly writer: HistoryWriter;
  private readonly stopping = new AbortController();
  private hasLostEvents = false;
  /** Events up to this id are cleared, even if they are not erased yet. */
  private clearedThrough = 0;
  private undoable: { before: number; cancel: Cancel } | undefined;
  // The first write of a run prunes too.
  private unprunedBytes = PRUNE_AFTER_BYTES;
  private cancelPruning: Cancel | undefined;
  private readonly upkeep = pLimit(1);

  constructor(private readonly services: HistoryServices) {
    const { clock, store, activity, scrubber, keepsPayloads } = services;
    this.writer = new HistoryWriter(clock, store, {
      onRenumbered: (count) => (activity.lastId += count),
      onWritten: (events, bytes) => this.written(events, bytes),
      onLost: (error) => {
        this.hasLostEvents = true;
        if (error !== undefined) this.failed(error);
      },
    });
    store.onSetAside((path) => {
      this.hasLostEvents = true;
      this.update({ notice: say('history:problem.damaged', { path }), revision: this.view.revision + 1 });
    });
    activity.recorded.on((event, exchange) => {
      if (this.stopping.signal.aborted) return;
      if (event.kind === 'call') store.noteCall();
      const keeps = exchange !== undefined && keepsPayloads();
      this.writer.add(event, keeps ? keptPayloads(scrubber, exchange) : undefined);
    });
  }

  async page(asked: HistoryQuery, signal: AbortSignal): Promise<HistoryPage> {
    const query = { ...asked, after: Math.max(asked.after ?? 0, this.clearedThrough) };
    const stored = await this.read((store) => store.page(query, signal), {
      events: [],
      more: false,
      lastId: 0,
    });
    const page = this.hasLostEvents ? this.withUnsaved(stored, query) : stored;
    return { ...page, events: page.events.map((event) => scrubAgain(this.services.scrubber, event)) };
  }

  summary(): Promise<HistorySummary> {
    const nothing = { bytes: 0, oldest: null, servers: [], agents: [] };
    return this.read((store) => store.summary(this.clearedThrough), nothing);
  }

  async chart(server: string, range: ChartRange, signal: AbortSignal): Promise<CallChart> {
    const chart = new ChartBuilder(range, this.services.clock.now());
    const filter = { server, since: chart.start, after: this.clearedThrough };
    await this.read((store) => store.eachCall(filter, (call) => chart.add(call), signal), undefined);
    return chart.build();
  }

  /** `null` while the store fails: figures from part of the history would call used tools unused. */
  usage(servers: () => UsageQuery['servers'], signal: AbortSignal): Promise<Usage | null> {
    const ended = abortsWith(signal, this.stopping.signal);
    const count = (store: HistoryStore): Promise<Usage> | null => {
      if (this.view.problem) return null;
      const now = this.services.clock.now();
      const query = { servers: servers(), after: this.clearedThrough, from: now - KEPT_MS, now };
      return store.usage(query, ended.signal);
    };
    return this.read((store) => this.upkeep(() => count(store)), null).finally(() => ended.abort());
  }

  /** Keeps a measurement for when the server is not running. It is not worth a complaint if it cannot. */
  noteMemory(sizes: { server: string; bytes: number }[]): void {
    if (sizes.length === 0 || this.stopping.signal.aborted) return;
    this.upkeep(() => this.services.store.noteMemory(sizes)).catch(() => undefined);
  }

  async clear(undoable: boolean): Promise<void> {
    const { clock, store, activity } = this.services;
    await this.writer.flush();
    const stored = await this.orRefuse(store.lastId().catch((error: unknown) => this.discardAfter(error)));
    this.undoable?.cancel();
    const cancel = clock.after(
      UNDO_MS,
      () => void this.erase().catch((error: unknown) => this.failed(error)),
    );
    this.undoable = { before: this.undoable?.before ?? this.clearedThrough, cancel };
    this.hideThrough(Math.max(stored, this.hasLostEvents ? activity.lastId : 0));
    if (!undoable) await this.orRefuse(this.erase());
  }

  undoClear(): void {
    if (!this.undoable) throw new TalariaError('conflict', say('history:alreadyErased'));
    this.undoable.cancel();
    this.hideThrough(this.undoable.before);
    this.undoable = undefined;
  }

  async close(): Promise<void> {
    this.stopping.abort();
    await this.writer.flush();
    this.cancelPruning?.();
    if (this.undoable) await this.erase().catch((error: unknown) => this.failed(error));
    await this.upkeep(() => undefined);
    await this.services.store.close();
  }

  private async read<Result>(
    work: (store: HistoryStore) => Promise<Result>,
    fallback: Result,
  ): Promise<Result> {
    await this.writer.flush();
    try {
      return await work(this.services.store);
    } catch (error) {
      if (!(error instanceof StoreError)) throw error;
      this.failed(error);
      return fallback;
    }
  }

  /** Adds what the store missed, as far as memory still has it. */
  private withUnsaved({ events, more, lastId }: HistoryPage, query: HistoryQuery): HistoryPage {
    const direction = query.order === 'oldest' ? 1 : -1;
    const end = more ? events.at(-1)?.id : undefined;
    const unsaved = this.services.activity.recent
      .list({ ...query, limit: Infinity })
      .filter((event) => matches(event, query) && (end === undefined || (end - event.id) * direction > 0));
    const byId = new Map([...unsaved, ...events].map((event): [number, HistoryEvent] => [event.id, event]));
    const all = [...byId.values()].sort((a, b) => (a.id - b.id) * direction);
    return {
      events: all.slice(0, query.limit),
      more: more || all.length > query.limit,
      lastId: Math.max(lastId, ...[all[0], all.at(-1)].map((event) => event?.id ?? 0)),
    };
  }

  private written(events: ActivityEvent[], bytes: number): void {
    if (!this.hasLostEvents) for (const event of events) this.services.activity.recent.savedThrough(event);
    if (this.view.problem) this.update({ problem: null });
    this.unprunedBytes += bytes;
    if (this.unprunedBytes >= PRUNE_AFTER_BYTES) this.prune();
  }

  private prune(): void {
    const { clock, store } = this.services;
    this.unprunedBytes = 0;
    this.cancelPruning?.();
    this.cancelPruning = clock.after(HOUR_MS, () => this.prune());
    const limits = { until: clock.now() - KEPT_MS, bytes: RETENTION.bytes };
    void this.upkeep(() => store.prune(limits, this.stopping.signal)).catch((error: unknown) =>
      this.failed(error),
    );
  }

  private erase(): Promise<void> {
    this.undoable?.cancel();
    this.undoable = undefined;
    const through = this.clearedThrough;
    return this.upkeep(async () => {
      await this.services.store.erase(through).catch((error: unknown) => this.discardAfter(error));
    });
  }

  /** Even opening the file and deleting rows take room, and a full disk is when people clear the history. */
  private discardAfter(error: unknown): number {
    if (!(error instanceof StoreError) || !['full', 'other'].includes(error.fault.kind)) throw error;
    this.services.store.discard();
    return this.services.activity.lastId;
  }

  private hideThrough(id: number): void {
    this.clearedThrough = id;
    this.update({ revision: this.view.revision + 1 });
  }

  private orRefuse<Result>(work: Promise<Result>): Promise<Result> {
    return work.catch((error: unknown) => Promise.reject(new TalariaError('failed', describe(error))));
  }

  private failed(error: unknown): void {
    // Damage has a notice of its own, and a new database follows it.
    if (isDamage(error)) return;
    const problem = describe(error);
    if (problem.message !== this.view.problem?.message) this.update({ problem });
  }

  private update(changes: Partial<HistoryView>): void {
    this.view = { ...this.view, ...changes };
    this.changed.emit();
  }
}
