import type { DatabaseSyncInstance, StatementSyncInstance } from '@photostructure/sqlite';

export type SqlValue = string | number | null;

// A filter's words shape its statement, so their number has no end.
const MOST_STATEMENTS = 64;

// The library would end a text at its first NUL.
const bindable = (value: SqlValue): SqlValue =>
  typeof value === 'string' && value.includes('\0') ? value.replaceAll('\0', '␀') : value;

/** An open database, with typed rows and statements that are prepared once. */
export class Database {
  private readonly statements = new Map<string, StatementSyncInstance>();

  constructor(private readonly connection: DatabaseSyncInstance) {}

  exec(sql: string): void {
    this.connection.exec(sql);
  }

  /** Returns how many rows it changed. */
  run(sql: string, ...values: SqlValue[]): number {
    return this.prepared(sql).run(...values.map(bindable)).changes;
  }

  /** Rows are read as the loop asks for them. End the loop before anything is awaited. */
  rows<Row>(sql: string, ...values: SqlValue[]): Iterable<Row> {
    return this.prepared(sql).iterate(...values.map(bindable));
  }

  /** The first column of the first row. */
  number(sql: string, ...values: SqlValue[]): number | null {
    const [row] = this.rows<Record<string, number | null>>(sql, ...values);
    return (row && Object.values(row)[0]) ?? null;
  }

  transaction<Result>(work: () => Result): Result {
    this.exec('BEGIN IMMEDIATE');
    try {
      const result = work();
      this.exec('COMMIT');
      return result;
    } finally {
      if (this.connection.isTransaction) this.exec('ROLLBACK');
    }
  }

  /** The library cannot close a statement, so the file stays open until the statements are garbage-collected. */
  close(): void {
    this.statements.clear();
    this.connection.close();
  }

  private prepared(sql: string): StatementSyncInstance {
    let statement = this.statements.get(sql);
    if (statement) return statement;
    if (this.statements.size === MOST_STATEMENTS) this.statements.clear();
    this.statements.set(sql, (statement = this.connection.prepare(sql)));
    return statement;
  }
}
