import { z } from 'zod';
import { ACTIVITY_KINDS, CALL_OUTCOMES, type ActivityEvent } from './activity';
import type { Message } from './message';
import { KEPT_DAYS } from './usage';

export const RETENTION = { days: KEPT_DAYS, bytes: 200 * 2 ** 20 };

/** What is kept of one call's arguments, and of its result. */
export const KEPT_PAYLOAD_LENGTH = 16_384;

export const LONGEST_SEARCH = 500;

export const historyFilterSchema = z.object({
  /** One server, by its id. */
  server: z.string().optional(),
  /** Every server whose entry has this name: the user's, and each project's own. */
  name: z.string().optional(),
  project: z.string().optional(),
  agent: z.string().optional(),
  kinds: z.array(z.enum(ACTIVITY_KINDS)).optional(),
  outcome: z.enum(CALL_OUTCOMES).optional(),
  /** Only calls and incidents: no output, and no change of state that went well. */
  notable: z.boolean().optional(),
  /** Words that must all occur in an event's server, project, agent, tool or text. A tool also goes by its name for agents. */
  text: z.string().max(LONGEST_SEARCH).optional(),
  /**
   * A word of `text` is also found in the events with one of these tags, which the window shows with that word.
   * A tag is like `kind:call`, `outcome:timeout`, `state:failed` or `refresh:added`, or the id of a failure's or a finding's sentence.
   */
  labels: z.array(z.object({ word: z.string(), tags: z.array(z.string()) })).optional(),
  since: z.number().optional(),
  until: z.number().optional(),
});
export type HistoryFilter = z.infer<typeof historyFilterSchema>;

export const historyQuerySchema = historyFilterSchema.extend({
  /** Ids, which are themselves left out. */
  after: z.int().optional(),
  before: z.int().optional(),
  order: z.enum(['newest', 'oldest']),
  limit: z.int().min(1).max(20_000),
  withPayloads: z.boolean().optional(),
});
export type HistoryQuery = z.infer<typeof historyQuerySchema>;

/** A call's arguments and result as JSON text, because parsing would round long integers. */
export interface Payloads {
  arguments: string;
  result: string;
}

export type HistoryEvent = ActivityEvent & { payloads?: Payloads };

export interface HistoryPage {
  events: HistoryEvent[];
  /** More may match: the page ended at its limit, or because its events are large. */
  more: boolean;
  /** The last id that the history held, matching or not. Whoever follows it goes on after this one. */
  lastId: number;
}

export interface HistoryView {
  /** Why events are not being saved now. */
  problem: Message | null;
  /** Says where a damaged database was put. */
  notice: Message | null;
  /** Grows when events leave or come back, so that lists are read again. */
  revision: number;
}

export interface HistorySummary {
  bytes: number;
  oldest: number | null;
  /** Every name that occurs, including those that have left the config. */
  servers: string[];
  agents: string[];
}

export interface CallFigures {
  calls: number;
  errors: number;
  p50: number | null;
  p95: number | null;
}

export const CHART_RANGES = ['hour', 'day', 'week', 'month'] as const;
export type ChartRange = (typeof CHART_RANGES)[number];

export interface CallChart {
  stepMs: number;
  /** Oldest first, without gaps; the last one holds the present. */
  steps: (CallFigures & { start: number })[];
  total: CallFigures;
}

export const HISTORY_FORMATS = ['jsonl', 'csv'] as const;
export type HistoryFormat = (typeof HISTORY_FORMATS)[number];
