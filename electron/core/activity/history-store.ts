import type { CallOutcome } from '#shared/activity';
import type { HistoryEvent, HistoryFilter, HistoryPage, HistoryQuery, HistorySummary } from '#shared/history';
import type { Usage } from '#shared/usage';

export interface CallSample {
  time: number;
  outcome: CallOutcome;
  ms: number;
}

export interface UsageQuery {
  /** Every configured server. */
  servers: { id: string; isOn: boolean }[];
  /** Events up to this id are left out. */
  after: number;
  /** Calls count from the start of this moment's day, in UTC. */
  from: number;
  now: number;
}

export type StoreFault =
  /** Another process has held the lock for seconds. */
  | { kind: 'busy' }
  | { kind: 'full' }
  /** The file has been moved to `path`, and the next use starts a new one. */
  | { kind: 'damaged'; path: string }
  | { kind: 'newer'; version: number }
  | { kind: 'other'; reason: string };

export class StoreError extends Error {
  constructor(readonly fault: StoreFault) {
    super(fault.kind);
  }
}

export const isDamage = (error: unknown): boolean =>
  error instanceof StoreError && error.fault.kind === 'damaged';

/**
 * Where events are kept, which several processes may use at once. Ids follow the order of writing.
 * Whatever is asynchronous works in short steps, so that calls go on meanwhile. Failures are `StoreError`s.
 */
export interface HistoryStore {
  /** The highest id that was ever stored. */
  lastId: () => Promise<number>;
  /** Stores all or none. Returns `false` if another process has used the ids meanwhile. */
  append: (events: HistoryEvent[]) => Promise<boolean>;
  /** A call has just ended, so more are likely: long work should slow down for them. */
  noteCall: () => void;
  page: (query: HistoryQuery, signal: AbortSignal) => Promise<HistoryPage>;
  eachCall: (
    filter: HistoryFilter & { after: number },
    visit: (call: CallSample) => void,
    signal: AbortSignal,
  ) => Promise<void>;
  /** Run one at a time, and not while events are being removed. */
  usage: (query: UsageQuery, signal: AbortSignal) => Promise<Usage>;
  noteMemory: (sizes: { server: string; bytes: number }[]) => Promise<void>;
  summary: (after: number) => Promise<HistorySummary>;
  /** Removes what is older than `until`, and then what takes more than `bytes`. */
  prune: (limits: { until: number; bytes: number }, signal: AbortSignal) => Promise<void>;
  /** Removes every event up to this id, and leaves no trace of them in the files. */
  erase: (throughId: number) => Promise<void>;
  /** Deletes everything at once, which needs no room on the disk. */
  discard: () => void;
  /** Hears where a damaged file was moved to. */
  onSetAside: (listener: (path: string) => void) => void;
  close: () => Promise<void>;
}
