import { StoreError } from '#core/activity/history-store';
import type { Database } from './database';

/** Each step leads from the version that is its index to the next. Add steps; never change one that was released. */
const MIGRATIONS = [
  `CREATE TABLE events (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     time INTEGER NOT NULL,
     server TEXT NOT NULL,
     kind TEXT NOT NULL,
     level TEXT NOT NULL,
     agent TEXT,
     tool TEXT,
     outcome TEXT,
     ms REAL,
     text TEXT,
     detail TEXT, -- JSON, for the kinds that the columns above do not hold in full
     arguments TEXT,
     result TEXT
   );
   -- Finds rare events among many calls, and costs a call nothing.
   CREATE INDEX other_kinds ON events (kind) WHERE kind <> 'call';
   -- Turns a time into a range of ids, even if the clock was set back.
   CREATE TABLE hours (hour INTEGER PRIMARY KEY, first_id INTEGER NOT NULL, last_id INTEGER NOT NULL);
   -- The servers and agents to choose from in a filter.
   CREATE TABLE names (role TEXT, name TEXT, last_id INTEGER NOT NULL, PRIMARY KEY (role, name)) WITHOUT ROWID;`,
  `ALTER TABLE events ADD COLUMN project TEXT;
   ALTER TABLE events ADD COLUMN waited_ms REAL;`,
  `-- The totals below hold the events in this range of ids. One row at most.
   CREATE TABLE counted (after_id INTEGER PRIMARY KEY, through_id INTEGER NOT NULL);
   CREATE TABLE daily_calls (
     server TEXT, day INTEGER, tool TEXT,
     calls INTEGER NOT NULL, errors INTEGER NOT NULL, latest INTEGER NOT NULL,
     PRIMARY KEY (server, day, tool)
   ) WITHOUT ROWID;
   CREATE TABLE daily_durations (
     server TEXT, day INTEGER, band INTEGER,
     calls INTEGER NOT NULL, longest REAL NOT NULL,
     PRIMARY KEY (server, day, band)
   ) WITHOUT ROWID;
   CREATE TABLE added_tools (server TEXT, tool TEXT, time INTEGER NOT NULL, PRIMARY KEY (server, tool)) WITHOUT ROWID;
   -- Since when each has been on, and the memory that it was last seen to take.
   CREATE TABLE servers (server TEXT PRIMARY KEY, on_since INTEGER, bytes INTEGER) WITHOUT ROWID;`,
];

function versionOf(database: Database, known: number): number {
  const version = database.number('PRAGMA user_version') ?? 0;
  if (version > known) throw new StoreError({ kind: 'newer', version });
  return version;
}

/** Brings a database up to date, all the way or not at all. One from a newer Talaria is left as it is. */
export function migrate(database: Database, migrations = MIGRATIONS): void {
  if (versionOf(database, migrations.length) === migrations.length) return;
  // `auto_vacuum` can only be chosen while the file is empty.
  database.exec('PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL');
  database.transaction(() => {
    // Another process may have got there first.
    for (const step of migrations.slice(versionOf(database, migrations.length))) database.exec(step);
    database.exec(`PRAGMA user_version = ${migrations.length}`);
  });
}
