import { stringify } from 'csv-stringify/sync';
import type { HistoryEvent, HistoryFilter, HistoryFormat, HistoryPage, HistoryQuery } from '#shared/history';
import { escapeControls, inertJson } from '#shared/inert';
import { parseServerId } from '#shared/server-id';
import { fieldsOf } from './event-fields';

const PAGE_EVENTS = 500;
// Without it, Excel reads the file in the system's legacy code page.
const BYTE_ORDER_MARK = '\ufeff';
const COLUMNS = 'id,time,kind,level,server,agent,tool,outcome,ms,text,arguments,result,project'.split(',');

/** An event as scripts read it: `text` sums up what has no field of its own. */
export function recordOf({ payloads, ...event }: HistoryEvent): object {
  const { id, time, kind, server, ...rest } = event;
  const { text, project } = fieldsOf(event);
  const more = kind === 'call' ? { project } : { text, ...(project !== null && { project }) };
  const { name } = parseServerId(server);
  return { time: new Date(time).toISOString(), kind, server: name, ...rest, ...more, ...payloads, id };
}

function csvOf(events: HistoryEvent[]): string {
  const rows = events.map((event) => ({
    ...event,
    ...fieldsOf(event),
    ...event.payloads,
    time: new Date(event.time).toISOString(),
  }));
  return stringify(rows, {
    columns: COLUMNS,
    record_delimiter: 'windows',
    escape_formulas: true,
    // Some spreadsheets split on semicolons or tabs too, which would start a cell in the middle of a text.
    quoted_string: true,
    cast: { string: escapeControls },
  });
}

export const FORMATS: Record<HistoryFormat, { head: string; body: (events: HistoryEvent[]) => string }> = {
  jsonl: { head: '', body: (events) => events.map((event) => `${inertJson(recordOf(event))}\n`).join('') },
  csv: { head: `${BYTE_ORDER_MARK}${COLUMNS.join(',')}\r\n`, body: csvOf },
};

/**
 * The matches after an id, oldest first, a page at a time, each with the id to go on after.
 * It ends with what the history held when it began, however fast new events come.
 */
export async function* pagesOf(
  read: (query: HistoryQuery) => Promise<HistoryPage>,
  filter: HistoryFilter,
  after = 0,
): AsyncGenerator<{ events: HistoryEvent[]; reached: number }> {
  for (let before: number | undefined; ;) {
    const page = await read({
      ...filter,
      after,
      before,
      order: 'oldest',
      limit: PAGE_EVENTS,
      withPayloads: true,
    });
    before ??= page.lastId + 1;
    after = Math.max(after, page.more ? (page.events.at(-1)?.id ?? 0) : before - 1);
    yield { events: page.events, reached: after };
    if (!page.more) return;
  }
}
