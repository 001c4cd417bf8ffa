import type { ActivityKind } from '#shared/activity';
import type { Database } from './database';
import { checkpoint, type DatabaseFile } from './database-file';
import { scan, type Selection } from './scan';

const OUTPUT: ActivityKind[] = ['stderr', 'protocol'];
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

async function outputBytes(file: DatabaseFile, signal: AbortSignal): Promise<number> {
  let bytes = 0;
  await scan(
    file,
    { kinds: OUTPUT, order: 'oldest' },
    (database, { clause, values }) => {
      bytes += database.number(`SELECT sum(${ROW_BYTES} + octet_length(text)) ${clause}`, ...values) ?? 0;
      return false;
    },
    signal,
  );
  return bytes;
}

export async function prune(
  file: DatabaseFile,
  { until, bytes }: { until: number; bytes: number },
  signal: AbortSignal,
): Promise<void> {
  await remove(file, { until }, 0, signal);
  if ((await file.use(bytesIn)) <= bytes) return;
  // A server that floods its log loses its own lines, and not everyone's calls.
  const kinds = (await outputBytes(file, signal)) > bytes / 2 ? OUTPUT : undefined;
  await remove(file, { kinds }, bytes * FILL_AFTER_PRUNING, signal);
}

export function erase(file: DatabaseFile, throughId: number): Promise<void> {
  return remove(file, { before: throughId + 1 }, 0);
}
