import { existsSync, mkdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import type { z } from 'zod';
import type { SearchCandidate, IndexStore, SyncRecord } from '#core/registry/index-store';
import type { RegistryListing } from '#core/registry/listing';
import { BEST_STANDING, otherTermsOf, profileOf, type Match, type Profile } from '#core/registry/ranking';
import { PRIVATE_FILE } from '#core/storage/write';
import { typed } from '#shared/contract/declare';
import { messageOf, TalariaError } from '#shared/errors';
import type { JsonObject } from '#shared/json';
import { say } from '#shared/message';
import type { RegistryEntry } from '#shared/registry';
import { Database } from '../history/database';

/** Raise it when the tables, the words or the profiles change. An older file is fetched anew, since it is only a copy. */
const VERSION = 1;

// Words arrive ready-made, and the `ascii` tokenizer only splits them at the spaces.
const SCHEMA = `
  CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    seen_at INTEGER NOT NULL,
    description TEXT NOT NULL,
    profile TEXT NOT NULL,
    entry TEXT NOT NULL,
    server TEXT NOT NULL
  );
  CREATE VIRTUAL TABLE words USING fts5(
    brand, product, subject, other,
    content = '', contentless_delete = 1, detail = column, tokenize = ascii, prefix = '1 2 3'
  );
  CREATE TABLE record (json TEXT NOT NULL);
  INSERT INTO record VALUES ('{}');
  PRAGMA user_version = ${VERSION}`;

/** FTS5 lists its matches by id, and can stop early. So each standing has a range of ids, the best one first. */
const IDS_PER_STANDING = 2 ** 24;

const COLUMNS: Record<Match['field'], string> = {
  brand: 'brand',
  product: 'product',
  subject: 'subject',
  any: '{brand subject other}',
};

// SQLite's errors have no code when they arise among the rows of a query, so its fixed wording is read.
const DAMAGED =
  /malformed|not a database|corrupt|no such (table|column)|vtable constructor|invalid fts5 file/;

function expressionOf({ field, words, needs }: Match): string {
  const terms = words.map((word) => `"${word}"${needs === 'beginnings' ? '*' : ''}`);
  return `${COLUMNS[field]} : (${terms.join(needs === 'one' ? ' OR ' : ' AND ')})`;
}

const reader =
  <Value>(schema: z.ZodType<Value>) =>
  (json: string): Value =>
    schema.parse(JSON.parse(json));
const readRecord = reader(typed<SyncRecord>());
const readProfile = reader(typed<Profile>());
const readEntry = reader(typed<RegistryEntry>());
const readServer = reader(typed<JsonObject>());

function remove(database: Database, condition: string, ...values: (string | number)[]): void {
  database.run(`DELETE FROM words WHERE rowid IN (SELECT id FROM entries WHERE ${condition})`, ...values);
  database.run(`DELETE FROM entries WHERE ${condition}`, ...values);
}

function insert(database: Database, listings: RegistryListing[], seenAt: number): void {
  const profiled = listings.map((listing) => ({ listing, profile: profileOf(listing) }));
  // FTS5 writes a segment whenever an id is lower than the one before.
  profiled.sort((one, other) => other.profile.standing - one.profile.standing);
  for (const { listing, profile } of profiled) {
    const { entry, server } = listing;
    const first = (BEST_STANDING - profile.standing) * IDS_PER_STANDING;
    const last = 'SELECT id FROM entries WHERE id BETWEEN ? AND ? ORDER BY id DESC LIMIT 1';
    const id = (database.number(last, first, first + IDS_PER_STANDING - 1) ?? first) + 1;
    const json = [profile, entry, server].map((value) => JSON.stringify(value));
    database.run(
      'INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)',
      id,
      entry.name,
      seenAt,
      entry.description,
      ...json,
    );
    const terms = [[profile.brand], profile.products, profile.subject, otherTermsOf(listing)];
    database.run(
      'INSERT INTO words (rowid, brand, product, subject, other) VALUES (CAST(? AS INTEGER), ?, ?, ?, ?)',
      id,
      ...terms.map((list) => list.join(' ')),
    );
  }
}

/** One registry's index in a SQLite file. The file is made at the first write. */
export class SqliteStore implements IndexStore {
  private database: Database | undefined;

  constructor(private readonly path: string) {}

  record(): SyncRecord {
    const [row] = this.rows<{ json: string }>('SELECT json FROM record');
    return row ? readRecord(row.json) : {};
  }

  count(): number {
    return this.rows<{ count: number }>('SELECT count(*) AS count FROM entries')[0]?.count ?? 0;
  }

  candidates(matches: Match[], most: number): SearchCandidate[] {
    return this.rows<Record<keyof SearchCandidate, string>>(
      `SELECT name, description, profile FROM entries
       WHERE id IN (SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid LIMIT ?)`,
      matches.map(expressionOf).join(' AND '),
      most,
    ).map((row) => ({ ...row, profile: readProfile(row.profile) }));
  }

  get(name: string): { entry: RegistryEntry; profile: Profile; server: JsonObject } | undefined {
    const sql = 'SELECT entry, profile, server FROM entries WHERE name = ?';
    const [row] = this.rows<Record<'entry' | 'profile' | 'server', string>>(sql, name);
    return (
      row && {
        entry: readEntry(row.entry),
        profile: readProfile(row.profile),
        server: readServer(row.server),
      }
    );
  }

  save(record: SyncRecord, change?: Parameters<IndexStore['save']>[1]): void {
    const database = this.open();
    database.transaction(() => {
      database.run('UPDATE record SET json = ?', JSON.stringify(record));
      if (!change) return;
      const fresh = new Map<string, RegistryListing>();
      for (const listing of change.listings) {
        const { name, version } = listing.entry;
        // An earlier version matters only if it is the stored one, and has been deleted.
        if (!listing.isLatest && !(listing.isDeleted && this.get(name)?.entry.version === version)) continue;
        remove(database, 'name = ?', name);
        if (!listing.isDeleted) fresh.set(name, listing);
        else if (listing.isLatest) fresh.delete(name);
      }
      insert(database, [...fresh.values()], change.seenAt);
      if (change.dropBefore === undefined) return;
      remove(database, 'seen_at < ?', change.dropBefore);
      database.exec(`INSERT INTO words (words) VALUES ('optimize')`);
    });
  }

  async mending<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    for (let isMended = false; ; isMended = true) {
      try {
        return await work();
      } catch (error) {
        if (error instanceof TalariaError || error instanceof DOMException) throw error;
        const reason = messageOf(error);
        // A row that does not parse is damage that SQLite cannot see.
        if (isMended || !(DAMAGED.test(reason) || error instanceof SyntaxError))
          throw new TalariaError('failed', say('registry:storeFailed', { path: this.path, reason }));
        this.discard();
      }
    }
  }

  /** Moves the log into the file if that needs no waiting, so that it takes no room. */
  close(): void {
    try {
      this.database?.exec('PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)');
    } catch {
      // The log is read at the next start.
    }
    this.database?.close();
    this.database = undefined;
  }

  private rows<Row>(sql: string, ...values: (string | number)[]): Row[] {
    return this.database || existsSync(this.path) ? [...this.open().rows<Row>(sql, ...values)] : [];
  }

  private discard(): void {
    this.close();
    // Windows may refuse to delete it while it is still held, and an empty file is made anew too.
    if (existsSync(this.path)) truncateSync(this.path);
    for (const suffix of ['-wal', '-shm', '']) rmSync(this.path + suffix, { force: true });
  }

  private open(): Database {
    if (this.database) return this.database;
    const { path } = this;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    // SQLite gives its other files the mode of this one.
    if (!existsSync(path)) writeFileSync(path, '', { flag: 'a', mode: PRIVATE_FILE });
    const database = new Database(new DatabaseSync(path));
    const versionNow = (): number => database.number('PRAGMA user_version') ?? 0;
    try {
      database.exec('PRAGMA busy_timeout = 10000; PRAGMA synchronous = NORMAL');
      const version = versionNow();
      if (version > VERSION)
        throw new TalariaError('conflict', say('errors:newerFormat', { path, version, known: VERSION }));
      if (version < VERSION) {
        database.exec('PRAGMA journal_mode = WAL');
        database.transaction(() => {
          // Another process may have got there first.
          if (versionNow() === VERSION) return;
          for (const table of ['entries', 'words', 'record']) database.exec(`DROP TABLE IF EXISTS ${table}`);
          database.exec(SCHEMA);
        });
      }
    } catch (error) {
      database.close();
      throw error;
    }
    return (this.database = database);
  }
}
