export const DAY_MS = 86_400_000;

export const KEPT_DAYS = 30;

/** With less history than this, no calls does not mean no use. A week holds weekly work. */
export const DAYS_TO_JUDGE = 7;

export interface ServerUsage {
  server: string;
  /** Since when it has been on, under this name, as far as the period goes back. */
  since: number;
  calls: number;
  errors: number;
  /** The duration of a real call, at most 5% above the exact one. */
  p95: number | null;
  /** Its memory when that was last measured. */
  bytes: number | null;
}

export interface ToolUsage {
  /** Its original name. */
  tool: string;
  calls: number;
  lastCall: number | null;
  /** Set if its server began to offer it within the period. */
  added: number | null;
}

/** What the history says of each configured server, from `since` to `until`. */
export interface Usage {
  /** The start of the period that is kept, or else the time of the oldest event. */
  since: number;
  until: number;
  servers: (ServerUsage & { tools: ToolUsage[] })[];
}

/** An hour short counts as a whole day, because old events are removed by the hour. */
export const daysBetween = (since: number, until: number): number =>
  Math.floor((until - since) / DAY_MS + 1 / 24);

/** The figures that Servers shows for each server, and sorts by. */
export const COST_COLUMNS = ['tokens', 'calls', 'errors', 'p95', 'memory'] as const;
export type CostColumn = (typeof COST_COLUMNS)[number];
