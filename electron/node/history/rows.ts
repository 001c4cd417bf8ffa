import type { ActivityEvent, ActivityKind, CallOutcome } from '#shared/activity';
import { fieldsOf } from '#core/activity/event-fields';
import { typed } from '#shared/contract/declare';
import type { HistoryEvent } from '#shared/history';
import type { Database, SqlValue } from './database';

export const HOUR_MS = 3_600_000;
export const EVENT_COLUMNS =
  'id, time, server, kind, level, agent, tool, outcome, ms, text, detail, project, waited_ms';

export type EventRow = Pick<ActivityEvent, 'id' | 'time' | 'server' | 'level'> &
  (
    | {
        kind: 'call';
        tool: string;
        agent: string;
        project: string | null;
        ms: number;
        waited_ms: number | null;
        outcome: CallOutcome;
        text: string | null;
        arguments?: string | null;
        result?: string | null;
      }
    | { kind: 'stderr' | 'protocol'; text: string }
    | { kind: Exclude<ActivityKind, 'call' | 'stderr' | 'protocol'>; detail: string }
  );

const storedDetail = typed<ActivityEvent>();

export function eventOf(row: EventRow): HistoryEvent {
  const { id, time, server, level } = row;
  switch (row.kind) {
    case 'call': {
      const { kind, tool, agent, project, ms, outcome, text, result } = row;
      const times = { ms, waitedMs: row.waited_ms ?? undefined };
      const call = { id, time, server, level, kind, tool, agent, project, ...times, outcome, error: text };
      return row.arguments && result ? { ...call, payloads: { arguments: row.arguments, result } } : call;
    }
    case 'stderr':
    case 'protocol':
      return { id, time, server, level, kind: row.kind, text: row.text };
    default:
      return storedDetail.parse(JSON.parse(row.detail));
  }
}

export const lastIdIn = (database: Database): number =>
  database.number(`SELECT seq FROM sqlite_sequence WHERE name = 'events'`) ?? 0;

/** Each statement also rewrites the table's counter, so many rows share one. */
const ROWS_AT_ONCE = 25;
const insertOf = (rows: number): string =>
  `INSERT INTO events (${EVENT_COLUMNS}, arguments, result) VALUES ${Array(rows)
    .fill(`(${Array(15).fill('?').join()})`)
    .join()}`;
const [INSERT_ONE, INSERT_MANY] = [insertOf(1), insertOf(ROWS_AT_ONCE)];

const NOTE_HOURS = `
  INSERT INTO hours SELECT time / ${HOUR_MS}, min(id), max(id) FROM events WHERE id >= ? GROUP BY 1
  ON CONFLICT DO UPDATE SET last_id = excluded.last_id`;

const NOTE_NAMES = ['server', 'agent'].map(
  (role) => `
    INSERT INTO names SELECT '${role}', ${role}, max(id) FROM events WHERE id >= ? AND ${role} NOT NULL GROUP BY 2
    ON CONFLICT DO UPDATE SET last_id = excluded.last_id`,
);

function valuesOf(event: HistoryEvent): SqlValue[] {
  const { id, time, server, kind, level, payloads } = event;
  const { agent, tool, outcome, ms, text, project } = fieldsOf(event);
  const detail = kind === 'call' || 'text' in event ? null : JSON.stringify(event);
  const waited = kind === 'call' ? (event.waitedMs ?? null) : null;
  const [args, result] = [payloads?.arguments ?? null, payloads?.result ?? null];
  return [
    id,
    time,
    server,
    kind,
    level,
    agent,
    tool,
    outcome,
    ms,
    text,
    detail,
    project,
    waited,
    args,
    result,
  ];
}

export function insertEvents(database: Database, events: HistoryEvent[]): boolean {
  const firstId = events[0]?.id ?? Infinity;
  return database.transaction(() => {
    if (firstId <= lastIdIn(database)) return false;
    for (let at = 0; at < events.length;) {
      const rows = events.length - at >= ROWS_AT_ONCE ? ROWS_AT_ONCE : 1;
      const values: SqlValue[] = [];
      for (const event of events.slice(at, (at += rows))) values.push(...valuesOf(event));
      database.run(rows === 1 ? INSERT_ONE : INSERT_MANY, ...values);
    }
    for (const note of [NOTE_HOURS, ...NOTE_NAMES]) database.run(note, firstId);
    return true;
  });
}
