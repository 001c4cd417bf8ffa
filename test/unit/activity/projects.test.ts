import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import { matches } from '#core/activity/search';
import { recordOf } from '#core/activity/export';
import { callDetail, openHistory } from '../../support/history';

const FORMAT_1 = `
  PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;
  CREATE TABLE events (id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, server TEXT NOT NULL,
    kind TEXT NOT NULL, level TEXT NOT NULL, agent TEXT, tool TEXT, outcome TEXT, ms REAL, text TEXT, detail TEXT,
    arguments TEXT, result TEXT);
  CREATE INDEX other_kinds ON events (kind) WHERE kind <> 'call';
  CREATE TABLE hours (hour INTEGER PRIMARY KEY, first_id INTEGER NOT NULL, last_id INTEGER NOT NULL);
  CREATE TABLE names (role TEXT, name TEXT, last_id INTEGER NOT NULL, PRIMARY KEY (role, name)) WITHOUT ROWID;
  PRAGMA user_version = 1;`;

test('a history from before projects opens whole, and goes on', async () => {
  const { path, clock, activity, list } = openHistory();
  const old = new DatabaseSync(path);
  old.exec(`${FORMAT_1}
    INSERT INTO events VALUES (1, ${clock.time}, 'db', 'call', 'info', 'cursor', 'echo', 'ok', 4, NULL, NULL, '{}', '{}');
    INSERT INTO hours VALUES (${Math.floor(clock.time / 3_600_000)}, 1, 1)`);
  old.close();

  activity.record('db', callDetail({ project: '/shop', waitedMs: 7 }));
  expect(await list({ name: 'db', withPayloads: true })).toMatchObject([
    { id: 1, tool: 'echo', ms: 4, project: null, payloads: { arguments: '{}' } },
    { id: 2, project: '/shop', waitedMs: 7 },
  ]);
});

test('a name finds the user’s server and each project’s own, and an id finds one', async () => {
  const { activity, log, list } = openHistory();
  activity.record('db', callDetail({ project: '/shop' }));
  for (const server of ['db', 'db@/shop', 'db@/blog', 'db@home']) log('up', server);
  const all = await list();
  for (const [filter, ids] of [
    [{ name: 'db' }, [1, 2, 3, 4]],
    [{ name: 'db@/blog' }, [4]],
    [{ server: 'db' }, [1, 2]],
    [{ project: '/shop' }, [1, 3]],
  ]) {
    const found = await list(filter);
    expect(found.map(({ id }) => id)).toEqual(ids);
    expect(all.filter((event) => matches(event, filter))).toEqual(found);
  }
  expect(recordOf(all[2])).toMatchObject({ server: 'db', project: '/shop' });
});
