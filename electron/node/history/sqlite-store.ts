import { join } from 'node:path';
import { weightOf } from '#core/activity/event-fields';
import type { CallSample, HistoryStore } from '#core/activity/history-store';
import type { HistoryEvent, HistoryPage, HistoryQuery, HistorySummary } from '#shared/history';
import type { Database } from './database';
import { DatabaseFile } from './database-file';
import { bytesIn, erase, prune } from './retention';
import { EVENT_COLUMNS, eventOf, insertEvents, lastIdIn, type EventRow } from './rows';
import { scan, type Slice } from './scan';
import { noteMemory, readUsage } from './usage';

const PAGE_BYTES = 2 * 2 ** 20;

async function readPage(file: DatabaseFile, query: HistoryQuery, signal: AbortSignal): Promise<HistoryPage> {
  const columns = query.withPayloads ? `${EVENT_COLUMNS}, arguments, result` : EVENT_COLUMNS;
  const order = `ORDER BY id ${query.order === 'oldest' ? 'ASC' : 'DESC'}`;
  const events: HistoryEvent[] = [];
  let bytes = 0;
  const isFull = (): boolean => events.length >= query.limit || bytes >= PAGE_BYTES;
  const collect = (database: Database, { clause, values }: Slice): boolean => {
    for (const row of database.rows<EventRow>(`SELECT ${columns} ${clause} ${order}`, ...values)) {
      const event = eventOf(row);
      events.push(event);
      bytes += weightOf(event, event.payloads);
      if (isFull()) break;
    }
    return isFull();
  };
  const lastId = await scan(file, query, collect, signal);
  return { events, more: isFull(), lastId };
}

function summaryOf(database: Database, after: number): HistorySummary {
  const names = (role: string): string[] =>
    Array.from(
      database.rows<{ name: string }>('SELECT name FROM names WHERE role = ? AND last_id > ?', role, after),
      ({ name }) => name,
    );
  return {
    bytes: bytesIn(database),
    oldest: database.number('SELECT time FROM events WHERE id > ? ORDER BY id LIMIT 1', after),
    servers: names('server'),
    agents: names('agent'),
  };
}

/** The history in `history.db`. SQLite is loaded, and the file opened, at first use. */
export function createHistoryStore(home: string): HistoryStore {
  const file = new DatabaseFile(join(home, 'history.db'));
  return {
    lastId: () => file.use(lastIdIn),
    append: (events) => file.use((database) => insertEvents(database, events)),
    noteCall: () => file.pace.noteCall(),
    page: (query, signal) => readPage(file, query, signal),
    async eachCall(filter, visit, signal) {
      const visitSlice = (database: Database, { clause, values }: Slice): boolean => {
        for (const call of database.rows<CallSample>(`SELECT time, outcome, ms ${clause}`, ...values))
          visit(call);
        return false;
      };
      await scan(file, { ...filter, kinds: ['call'], order: 'oldest' }, visitSlice, signal);
    },
    usage: (query, signal) => readUsage(file, query, signal),
    noteMemory: (sizes) => file.use((database) => noteMemory(database, sizes)),
    summary: (after) => file.use((database) => summaryOf(database, after)),
    prune: (limits, signal) => prune(file, limits, signal),
    erase: (throughId) => erase(file, throughId),
    discard: () => file.discard(),
    onSetAside: (listener) => void file.setAside.on(listener),
    close: () => file.close(),
  };
}
