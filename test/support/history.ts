import { mkdirSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { ActivityLog } from '#core/activity/activity-log';
import { History } from '#core/activity/history';
import { Scrubber } from '#core/secrets/scrubber';
import { createHistoryStore } from '#node/history/sqlite-store';
import { systemClock } from '#node/host/system-clock';

export const NEVER = new AbortController().signal;

export const callDetail = (fields = {}) => ({
  kind: 'call',
  tool: 'echo',
  agent: 'cursor',
  project: null,
  ms: 1,
  outcome: 'ok',
  error: null,
  ...fields,
});

/** A history on real SQLite. `clock.time` sets the moment at which events happen. */
export function openHistory({ home = mkdtempSync(join(tmpdir(), 'h-')), keepPayloads = false } = {}) {
  const clock = { ...systemClock, time: Date.now(), now: () => clock.time };
  const scrubber = new Scrubber();
  const activity = new ActivityLog(clock, scrubber);
  const store = createHistoryStore(home);
  const history = new History({ clock, store, activity, scrubber, keepsPayloads: () => keepPayloads });
  onTestFinished(() => history.close());

  const page = (query = {}) => history.page({ order: 'oldest', limit: 20_000, ...query }, NEVER);
  const list = async (query = {}) => (await page(query)).events;
  const log = (text: string, server = 's') => activity.record(server, { kind: 'stderr', text });
  const texts = async (query = {}) => (await list(query)).map(({ text }) => text);
  return {
    home,
    path: join(home, 'history.db'),
    clock,
    scrubber,
    activity,
    store,
    history,
    page,
    list,
    log,
    texts,
  };
}

/** Writes the history of an earlier run: each entry is `[days ago, server, detail]`. */
export async function seedHistory(home: string, entries: [number, string, object][]) {
  mkdirSync(home, { recursive: true });
  const store = createHistoryStore(home);
  const now = Date.now();
  await store.append(
    entries
      .toSorted(([a], [b]) => b - a)
      .map(([days, server, detail], index) => ({
        id: index + 1,
        time: Math.round(now - days * 86_400_000),
        server,
        level: 'info',
        ...detail,
      })),
  );
  await store.close();
}
