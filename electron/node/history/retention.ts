import type { ActivityKind } from '#shared/activity';
import { RETENTION } from '#shared/history';
import type { Database } from './database';
import { checkpoint, type DatabaseFile } from './database-file';
import { scan, type Selection } from './scan';
import { forgetTotals, forgetTotalsBefore } from './usage';

const HOUR_MS = 3_600_000;
const OUTPUT: ActivityKind[] = ['stderr', 'protocol'];
// The kinds of which a server can cause as many as it likes.
const SERVERS_OWN: ActivityKind[] = [...OUTPUT, 'sampling', 'refresh', 'finding', 'sandbox'];
// About what a row takes besides its text.
const ROW_BYTES = 60;
// Making more room than is needed spares most later checks the work.
const FILL_AFTER_PRUNING = 0.9;

export const bytesIn = (database: Database): number =>
  database.number('SELECT page_count * page_size FROM pragma_page_count, pragma_page_size') ?? 0;

/** Deletes the selection, oldest first, until the file is down to `bytes`. */
async function remove(
  file: DatabaseFile,
  selection: Omit<Selection, 'order'>,
  bytes: number,
  signal?: AbortSignal,
): Promise<void> {
  let removed = 0;
  await scan(
    file,
    { ...selection, order: 'oldest' },
    (database, { clause, values }) => {
      database.transaction(() => {
        removed += database.run(`DELETE ${clause}`, ...values);
        database.exec('PRAGMA incremental_vacuum');
      });
      return bytesIn(database) <= bytes;
    },
    signal,
  );
  if (removed > 0) await file.use(tidy);
}

function tidy(database: Database): void {
  const isGone = 'last_id < coalesce((SELECT min(id) FROM events), last_id + 1)';
  for (const table of ['hours', 'names']) database.exec(`DELETE FROM ${table} WHERE ${isGone}`);
  checkpoint(database);
}

interface Source {
  server: string;
  kind: ActivityKind;
  bytes: number;
}

/** What each server's events of each kind take, the largest first. */
async function sourcesIn(file: DatabaseFile, signal: AbortSignal): Promise<Source[]> {
  const sources = new Map<string, Source>();
  const size = `${ROW_BYTES} + coalesce(octet_length(text), 0) + coalesce(octet_length(detail), 0)`;
  await scan(
    file,
    { kinds: SERVERS_OWN, order: 'oldest' },
    (database, { clause, values }) => {
      const sql = `SELECT server, kind, sum(${size}) AS bytes ${clause} GROUP BY 1, 2`;
      for (const { server, kind, bytes } of database.rows<Source>(sql, ...values)) {
        const key = `${kind} ${server}`;
        sources.set(key, { server, kind, bytes: bytes + (sources.get(key)?.bytes ?? 0) });
      }
      return false;
    },
    signal,
  );
  return [...sources.values()].sort((a, b) => b.bytes - a.bytes);
}

/** A server that floods loses its own events, and not everyone's calls. */
function expendable(sources: Source[], limit: number): Omit<Selection, 'order'> {
  const [largest] = sources;
  if (largest && largest.bytes > limit / 4) return { server: largest.server, kinds: [largest.kind] };
  const output = sources.reduce((sum, { kind, bytes }) => sum + (OUTPUT.includes(kind) ? bytes : 0), 0);
  return output > limit / 2 ? { kinds: OUTPUT } : {};
}

/**
 * A clock that is a year ahead would make everything old. So when nothing was recorded between `until` and
 * yesterday, the time is believed only once it has lasted for a day.
 */
function isBelievable(database: Database, until: number): boolean {
  const yesterday = until + (RETENTION.days - 1) * 24 * HOUR_MS;
  const sql = 'SELECT count(*) FROM hours WHERE hour BETWEEN ? AND ?';
  return Boolean(database.number(sql, Math.floor(until / HOUR_MS), Math.floor(yesterday / HOUR_MS)));
}

export async function prune(
  file: DatabaseFile,
  { until, bytes }: { until: number; bytes: number },
  signal: AbortSignal,
): Promise<void> {
  if (await file.use((database) => isBelievable(database, until))) {
    await remove(file, { until }, 0, signal);
    await file.use((database) => forgetTotalsBefore(database, until));
  }
  if ((await file.use(bytesIn)) <= bytes) return;
  const selection = expendable(await sourcesIn(file, signal), bytes);
  // Totals must not hold calls that the history no longer has.
  if (!selection.kinds) await file.use(forgetTotals);
  await remove(file, selection, bytes * FILL_AFTER_PRUNING, signal);
}

export async function erase(file: DatabaseFile, throughId: number): Promise<void> {
  await remove(file, { before: throughId + 1 }, 0);
  await file.use((database) => {
    database.transaction(() => {
      forgetTotals(database);
      database.exec('DELETE FROM servers; PRAGMA incremental_vacuum');
    });
    checkpoint(database);
  });
}
