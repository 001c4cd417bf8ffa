import { existsSync, renameSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { setImmediate as nextTurn, setTimeout as delay } from 'node:timers/promises';
import { StoreError, type StoreFault } from '#core/activity/history-store';
import { Emitter } from '#core/base/emitter';
import { messageOf } from '#shared/errors';
import { Database } from './database';
import { migrate } from './schema';

const REST_MS = 4;

/** Slows scans of the history while calls are coming in. They share a thread, so a scan would delay every step of a call. */
class Pace {
  private hasSeenCall = false;

  noteCall(): void {
    this.hasSeenCall = true;
  }

  async makeWay(): Promise<void> {
    const { hasSeenCall } = this;
    this.hasSeenCall = false;
    await (hasSeenCall ? delay(REST_MS) : nextTurn());
  }
}

type Sqlite = typeof import('@photostructure/sqlite');

// The library gives an error no code when it arises among the rows of a query, so SQLite's fixed wording is read.
const BUSY = /^(database is locked|locking protocol)/;
const FULL = /^(database or disk is full|ENOSPC)/;
const DAMAGED = /^(database disk image is malformed|file is not a database|malformed database schema)/;

const LOCK_WAIT_MS = 10;
const LOCK_TRIES = 300;

const SETTINGS = `
  PRAGMA synchronous = NORMAL;
  PRAGMA secure_delete = FAST;
  PRAGMA cache_size = -512;
  PRAGMA journal_size_limit = ${4 * 2 ** 20};
  PRAGMA temp_store = MEMORY`;

const inodeOf = (path: string): bigint | undefined =>
  statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;

/** The file only shrinks, and the log only forgets, at a checkpoint. */
export const checkpoint = (database: Database): void => database.exec('PRAGMA wal_checkpoint(TRUNCATE)');

/** The history's file: opened at first use, set aside when it is damaged, and opened anew when it was replaced. */
export class DatabaseFile {
  readonly setAside = new Emitter<[path: string]>();
  readonly pace = new Pace();
  private sqlite: Sqlite | undefined;
  private database: Database | undefined;
  private isReady = false;
  private inode: bigint | undefined;

  constructor(private readonly path: string) {}

  /**
   * Runs one short step, and turns whatever goes wrong into a `StoreError`. While another process holds the lock,
   * the step is tried again later: SQLite's own way of waiting would hold up every call.
   */
  async use<Result>(step: (database: Database) => Result): Promise<Result> {
    for (let tries = 1; ; tries++) {
      try {
        this.sqlite ??= await import('@photostructure/sqlite');
        return step(this.open(this.sqlite));
      } catch (error) {
        if (error instanceof StoreError) throw error;
        const fault = this.faultOf(error);
        if (fault.kind !== 'busy' || tries === LOCK_TRIES) throw new StoreError(fault);
      }
      await delay(LOCK_WAIT_MS);
    }
  }

  /** Moves the log into the file if it can, so that a copy of the file alone is whole. */
  async close(): Promise<void> {
    if (this.isReady) await this.use(checkpoint).catch(() => undefined);
    this.letGo();
  }

  /** Deletes the files. Emptying them first frees the room even while something still has them open. */
  discard(): void {
    this.letGo();
    for (const path of ['', '-wal'].map((suffix) => this.path + suffix))
      if (existsSync(path)) truncateSync(path);
    for (const suffix of ['-wal', '-shm', '']) rmSync(this.path + suffix, { force: true });
  }

  private open({ DatabaseSync }: Sqlite): Database {
    if (this.inode !== inodeOf(this.path)) this.letGo();
    if (!this.database) {
      // SQLite gives its other files the mode of this one.
      if (!existsSync(this.path)) writeFileSync(this.path, '', { flag: 'a', mode: 0o600 });
      this.inode = inodeOf(this.path);
      this.database = new Database(new DatabaseSync(this.path));
    }
    if (!this.isReady) {
      this.database.exec(SETTINGS);
      migrate(this.database);
      this.isReady = true;
    }
    return this.database;
  }

  private letGo(): void {
    this.database?.close();
    this.database = undefined;
    this.isReady = false;
  }

  private faultOf(error: unknown): StoreFault {
    const reason = messageOf(error);
    if (BUSY.test(reason)) return { kind: 'busy' };
    if (FULL.test(reason)) return { kind: 'full' };
    // A row that does not parse is damage that SQLite cannot see.
    if (DAMAGED.test(reason) || error instanceof SyntaxError) return this.moveAside();
    return { kind: 'other', reason };
  }

  private moveAside(): StoreFault {
    const path = `${this.path}.damaged-${new Date().toISOString().replace(/\D/g, '')}`;
    try {
      this.letGo();
      // Another process has done it already, and what lies here now is sound.
      if (this.inode !== inodeOf(this.path)) return { kind: 'busy' };
      for (const suffix of ['-wal', '-shm', ''])
        if (existsSync(this.path + suffix)) renameSync(this.path + suffix, path + suffix);
    } catch (error) {
      return { kind: 'other', reason: messageOf(error) };
    }
    this.setAside.emit(path);
    return { kind: 'damaged', path };
  }
}
