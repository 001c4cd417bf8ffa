import type { SamplingPolicy } from './config';
import type { Message } from './message';

export const REFUSAL_REASONS = [
  'rate',
  'daily-tokens',
  'tool-rounds',
  'model-not-allowed',
  'disabled',
  'no-model',
  'invalid',
] as const;
export type RefusalReason = (typeof REFUSAL_REASONS)[number];

/** One sampling request as it is recorded. What was asked and answered never is. */
export interface SamplingRecord {
  outcome: 'ok' | 'refused' | 'error' | 'timeout' | 'cancelled';
  reason: RefusalReason | null;
  /** Who was asked: the user's model or the calling agent. `null` when nobody was. */
  via: 'model' | 'agent' | null;
  model: string | null;
  /** Input and output together. An estimate where none was reported. */
  tokens: number;
  ms: number;
  error: string | null;
  /** The error, where the words are Talaria's own. Release 1 recorded none. */
  problem?: Message;
  /** The first request of this server that was ever passed on. */
  first: boolean;
}

/** A server's limits and how much of them it has used. `talaria status` prints it as it is. */
export interface SamplingView extends SamplingPolicy {
  /** Requests in the last 60 s. */
  used: number;
  /** When `used` next falls, or for a full window when it next admits a request. */
  next_slot_at: number | null;
  requests_today: number;
  tokens_today: number;
  refusals_today: Partial<Record<RefusalReason, number>>;
}

/** For an entry that could not be read. */
export const NO_SAMPLING: SamplingView = {
  enabled: false,
  model: null,
  allowed_models: [],
  max_tokens_cap: 0,
  timeout: 0,
  max_rpm: 0,
  max_tool_rounds: 0,
  max_tokens_per_day: 0,
  used: 0,
  next_slot_at: null,
  requests_today: 0,
  tokens_today: 0,
  refusals_today: {},
};
