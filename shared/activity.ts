import type { AuthEvent } from './auth';
import type { Finding, ToolChanges } from './catalog';
import type { Failure } from './failure';
import type { SamplingRecord } from './sampling';
import type { BreakerView, ServerState } from './server';

export const ACTIVITY_KINDS = [
  'call',
  'state',
  'breaker',
  'refresh',
  'auth',
  'sampling',
  'finding',
  'sandbox',
  'stderr',
  'protocol',
] as const;
export type ActivityKind = (typeof ACTIVITY_KINDS)[number];

export const CALL_OUTCOMES = [
  // The server answered.
  'ok',
  'error',
  // It did not, which counts against its breaker.
  'timeout',
  'unreachable',
  // Talaria answered in its place, or the caller left.
  'refused',
  'cancelled',
] as const;
export type CallOutcome = (typeof CALL_OUTCOMES)[number];

export const countsAsError = (outcome: CallOutcome): boolean => outcome !== 'ok' && outcome !== 'cancelled';

/** A refusal takes no time, and would make a broken server look fast. */
export const isTimed = (outcome: CallOutcome): boolean => outcome !== 'refused' && outcome !== 'cancelled';

/** `while-closed` is found at a server's first connection of a run, which for a lazy one may be long after the start. */
export type RefreshReason = 'list-changed' | 'reconnected' | 'while-closed' | 'new-version';

export interface CallRecord {
  tool: string;
  agent: string;
  /** Absent in what release 1 recorded, like `waitedMs`. */
  project?: string | null;
  /** From when it was sent. Of a call that never was, the whole time. */
  ms: number;
  /** Before it was sent: for approval, a connection or the calls ahead. */
  waitedMs?: number;
  outcome: CallOutcome;
  error: string | null;
}

export type ActivityDetail =
  | ({ kind: 'call' } & CallRecord)
  | { kind: 'state'; state: ServerState; failure: Failure | null }
  | { kind: 'breaker'; state: BreakerView['state']; failures: number; project?: string | null }
  | ({
      kind: 'refresh';
      reason: RefreshReason;
      project?: string | null;
      versions?: { from: string; to: string };
    } & ToolChanges)
  | { kind: 'auth'; event: AuthEvent; failure: Failure | null }
  | ({ kind: 'sampling' } & SamplingRecord)
  | { kind: 'finding'; tool: string; finding: Finding }
  /** A connection that the server's sandbox has blocked. */
  | { kind: 'sandbox'; host: string; port: number; project: string | null }
  | { kind: 'stderr'; text: string }
  /** The handshake, a server's log messages, and output that was not JSON-RPC. */
  | { kind: 'protocol'; text: string };

/** Something that happened to one server. Its text is already scrubbed, and ids only grow. */
export type ActivityEvent = ActivityDetail & {
  id: number;
  time: number;
  server: string;
  level: 'info' | 'warning' | 'error';
};
