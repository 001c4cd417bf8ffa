import { z } from 'zod';
import { ACTIVITY_KINDS, type ActivityEvent } from '../activity';
import {
  CHART_RANGES,
  HISTORY_FORMATS,
  historyFilterSchema,
  historyQuerySchema,
  type CallChart,
  type HistoryPage,
  type HistorySummary,
} from '../history';
import type { Usage } from '../usage';
import { noInput, nothing, typed } from './declare';

export const historyMethods = {
  /** The newest `limit` matches, oldest first. Large events make for a shorter list. */
  'activity.list': {
    input: z.object({
      server: z.string().optional(),
      kinds: z.array(z.enum(ACTIVITY_KINDS)).optional(),
      limit: z.int().min(1).max(20_000).default(1000),
    }),
    output: typed<ActivityEvent[]>(),
  },
  'history.page': { input: historyQuerySchema, output: typed<HistoryPage>() },
  'history.summary': { input: noInput, output: typed<HistorySummary>() },
  'history.chart': {
    input: z.object({ server: z.string(), range: z.enum(CHART_RANGES) }),
    output: typed<CallChart>(),
  },
  /** `null` while the history cannot be read or saved. */
  'history.usage': { input: noInput, output: typed<Usage | null>() },
  /** Asks where to save, and reports how many events it has written. Answers `null` when the user cancels. */
  'history.export': {
    input: z.object({ filter: historyFilterSchema, format: z.enum(HISTORY_FORMATS) }),
    output: typed<{ path: string; count: number } | null>(),
    progress: typed<number>(),
  },
  /** With `undoable`, the events are hidden at once, and erased a minute later or when the host stops. */
  'history.clear': { input: z.object({ undoable: z.boolean() }), output: nothing },
  'history.undoClear': { input: noInput, output: nothing },
  /** Versions, the redacted config, states and recent events, as JSON text. */
  'support.bundle': { input: noInput, output: typed<string>() },
  /** Measures each local server's processes now. */
  'servers.memory': {
    input: noInput,
    output: typed<{ server: string; bytes: number; instances: { id: number; bytes: number }[] }[]>(),
  },
};
