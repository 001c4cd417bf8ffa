import type { UsageQuery } from '#core/activity/history-store';
import { CALL_OUTCOMES, countsAsError, isTimed, type CallOutcome } from '#shared/activity';
import { DAY_MS, type ServerUsage, type ToolUsage, type Usage } from '#shared/usage';
import type { Database } from './database';
import type { DatabaseFile } from './database-file';
import { lastIdIn } from './rows';

// Daily totals are a cache of the events. Whoever reads them adds what has happened since the last
// reading, so a call pays nothing for them, and a long history is gone through only once.

const SLICE_IDS = 250;
/** Durations that differ by less than this factor may share a row. */
const BAND = 1.05;

const outcomes = (test: (outcome: CallOutcome) => boolean): string =>
  `outcome IN ('${CALL_OUTCOMES.filter(test).join(`', '`)}')`;
const SLICE = 'id BETWEEN ? AND ?';
const RARE_EVENTS = `events INDEXED BY other_kinds`;

const COUNTS = [
  `INSERT INTO daily_calls
   SELECT server, time / ${DAY_MS}, tool, count(*), sum(${outcomes(countsAsError)}), max(time)
   FROM events WHERE kind = 'call' AND ${SLICE} GROUP BY 1, 2, 3
   ON CONFLICT DO UPDATE SET
     calls = calls + excluded.calls, errors = errors + excluded.errors, latest = max(latest, excluded.latest)`,
  `INSERT INTO daily_durations
   SELECT server, time / ${DAY_MS}, floor(log(${BAND}, max(ms, 0.1))), count(*), max(ms)
   FROM events WHERE kind = 'call' AND ${outcomes(isTimed)} AND ${SLICE} GROUP BY 1, 2, 3
   ON CONFLICT DO UPDATE SET calls = calls + excluded.calls, longest = max(longest, excluded.longest)`,
  `INSERT OR IGNORE INTO added_tools
   SELECT server, tool.value ->> 'name', time FROM ${RARE_EVENTS}, json_each(detail, '$.added') AS tool
   WHERE kind <> 'call' AND kind = 'refresh' AND events.${SLICE}`,
  `INSERT OR IGNORE INTO servers (server, on_since) SELECT server, min(time) FROM events WHERE ${SLICE} GROUP BY 1`,
];

const STATES = `SELECT server, time, text FROM ${RARE_EVENTS} WHERE kind <> 'call' AND kind = 'state' AND ${SLICE} ORDER BY id`;

/** Empties the totals, which the next reading counts again from the events that are left. */
export function forgetTotals(database: Database): void {
  for (const table of ['counted', 'daily_calls', 'daily_durations', 'added_tools'])
    database.exec(`DELETE FROM ${table}`);
}

export function forgetTotalsBefore(database: Database, until: number): void {
  // Naming the servers lets the key find the old days.
  for (const table of ['daily_calls', 'daily_durations'])
    database.run(
      `DELETE FROM ${table} WHERE server IN (SELECT server FROM servers) AND day < ?`,
      Math.floor(until / DAY_MS),
    );
  database.run('DELETE FROM added_tools WHERE time < ?', until);
  database.exec(
    `DELETE FROM servers WHERE on_since IS NULL AND NOT EXISTS (SELECT 1 FROM daily_calls WHERE server = servers.server)`,
  );
}

/** A server that is off cannot be used, so its time starts again when it comes back. */
function noteSwitch(database: Database, server: string, onSince: number | null): void {
  database.run(
    `INSERT INTO servers (server, on_since) VALUES (?, ?) ON CONFLICT DO UPDATE
     SET on_since = excluded.on_since WHERE (on_since IS NULL) <> (excluded.on_since IS NULL)`,
    server,
    onSince,
  );
}

/** Adds one slice of the events after `after` to the totals. Returns whether they now reach `lastId`. */
function countSlice(database: Database, after: number, lastId: number): boolean {
  return database.transaction(() => {
    const through = database.number('SELECT through_id FROM counted WHERE after_id = ?', after);
    // The history was cleared, or that was undone.
    if (through === null) forgetTotals(database);
    const first = database.number('SELECT min(id) FROM events WHERE id > ?', through ?? after);
    if (first === null || first > lastId) return true;
    const last = Math.min(first + SLICE_IDS - 1, lastId);
    for (const count of COUNTS) database.run(count, first, last);
    for (const { server, time, text } of [
      ...database.rows<{ server: string; time: number; text: string }>(STATES, first, last),
    ])
      noteSwitch(database, server, text === 'disabled' ? null : time);
    database.run('INSERT OR REPLACE INTO counted VALUES (?, ?)', after, last);
    return last === lastId;
  });
}

/** Leaving the config is no event, and nor is a lazy server's waiting. */
function noteConfig(database: Database, { servers, now }: UsageQuery): void {
  const on = servers.filter(({ isOn }) => isOn).map(({ id }) => id);
  database.transaction(() => {
    database.run(
      'UPDATE servers SET on_since = NULL WHERE on_since NOT NULL AND server NOT IN (SELECT value FROM json_each(?))',
      JSON.stringify(on),
    );
    for (const server of on) noteSwitch(database, server, now);
  });
}

function p95Of(database: Database, server: string, firstDay: number): number | null {
  return database.number(
    `SELECT ms FROM (
       SELECT max(longest) AS ms, sum(sum(calls)) OVER (ORDER BY band) AS seen, sum(sum(calls)) OVER () AS total
       FROM daily_durations WHERE server = ? AND day >= ? GROUP BY band
     ) WHERE seen * 100 >= total * 95 ORDER BY seen LIMIT 1`,
    server,
    firstDay,
  );
}

function usageOf(
  database: Database,
  server: string,
  since: number,
  { from, now }: UsageQuery,
): Usage['servers'][number] {
  const firstDay = Math.floor(from / DAY_MS);
  const rows = [
    ...database.rows<ToolUsage & { errors: number }>(
      `SELECT tool, sum(calls) AS calls, sum(errors) AS errors, max(latest) AS lastCall, max(added) AS added FROM (
         SELECT tool, calls, errors, latest, NULL AS added FROM daily_calls WHERE server = ? AND day >= ?
         UNION ALL SELECT tool, 0, 0, NULL, time FROM added_tools WHERE server = ? AND time >= ?
       ) GROUP BY tool`,
      ...[server, firstDay, server, from],
    ),
  ];
  const [known] = database.rows<Pick<ServerUsage, 'bytes'> & { onSince: number | null }>(
    'SELECT on_since AS onSince, bytes FROM servers WHERE server = ?',
    server,
  );
  return {
    server,
    since: Math.min(now, Math.max(since, known?.onSince ?? now)),
    calls: rows.reduce((sum, { calls }) => sum + calls, 0),
    errors: rows.reduce((sum, { errors }) => sum + errors, 0),
    p95: p95Of(database, server, firstDay),
    bytes: known?.bytes ?? null,
    tools: rows.map(({ tool, calls, lastCall, added }) => ({ tool, calls, lastCall, added })),
  };
}

export async function readUsage(file: DatabaseFile, query: UsageQuery, signal: AbortSignal): Promise<Usage> {
  const { after, from, now } = query;
  const inTurn = async <Result>(step: (database: Database) => Result): Promise<Result> => {
    await file.pace.makeWay();
    signal.throwIfAborted();
    return file.use(step);
  };
  const lastId = await file.use(lastIdIn);
  for (let isCounted = false; !isCounted;)
    isCounted = await inTurn((database) => countSlice(database, after, lastId));
  const oldest = await inTurn((database) => {
    noteConfig(database, query);
    return database.number('SELECT time FROM events WHERE id > ? ORDER BY id LIMIT 1', after);
  });
  const since = Math.min(now, Math.max(from, oldest ?? now));
  const servers: Usage['servers'] = [];
  for (const { id } of query.servers)
    servers.push(await inTurn((database) => usageOf(database, id, since, query)));
  return { since, until: now, servers };
}

/** Memory never holds still, so a change of under a tenth is not worth a write. */
export function noteMemory(database: Database, sizes: { server: string; bytes: number }[]): void {
  database.transaction(() => {
    for (const { server, bytes } of sizes)
      database.run(
        `INSERT INTO servers (server, bytes) VALUES (?, ?) ON CONFLICT DO UPDATE
         SET bytes = excluded.bytes WHERE bytes IS NULL OR abs(bytes - excluded.bytes) > bytes / 10`,
        server,
        bytes,
      );
  });
}
