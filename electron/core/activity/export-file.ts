import { rm, writeFile } from 'node:fs/promises';
import { messageOf, TalariaError } from '#shared/errors';
import type { HistoryFilter, HistoryFormat } from '#shared/history';
import { say } from '#shared/message';
import { FORMATS, pagesOf } from './export';
import type { History } from './history';

interface ExportJob {
  path: string;
  filter: HistoryFilter;
  format: HistoryFormat;
  signal: AbortSignal;
  report: (count: number) => void;
}

/** Streams the matches to a file, and returns how many there were. */
export async function exportToFile(
  history: History,
  { path, filter, format, signal, report }: ExportJob,
): Promise<number> {
  const { revision } = history.view;
  let count = 0;
  async function* chunks(): AsyncGenerator<string> {
    yield FORMATS[format].head;
    for await (const { events } of pagesOf((query) => history.page(query, signal), filter)) {
      if (history.view.revision !== revision)
        throw new TalariaError('conflict', say('history:changedMidway'));
      yield FORMATS[format].body(events);
      report((count += events.length));
    }
  }

  try {
    await writeFile(path, chunks(), { signal });
    return count;
  } catch (error) {
    // Half an export would pass for a whole one.
    await rm(path, { force: true });
    throw new TalariaError('failed', say('desktop:errors.cannotSave', { path, reason: messageOf(error) }));
  }
}
