import { Param, type SQL, sql } from 'drizzle-orm';
import type { MySqlColumn } from 'drizzle-orm/mysql-core';
import type { MySql2Database } from 'drizzle-orm/mysql2';

/** The control database, or a transaction on it. */
export type Database = Omit<MySql2Database, '$client'>;

/** Builds a statement once per database. Building costs more than running it on the hot path. */
export function prepared<Statement>(
  build: (db: Database) => Statement,
): (db: Database) => Statement {
  const built = new WeakMap<Database, Statement>();
  return (db) => built.getOrInsertComputed(db, build);
}

/** A placeholder for each column, under the column's own name and with its encoding. */
export function placeholders<Name extends string>(
  table: Record<NoInfer<Name>, MySqlColumn>,
  names: Name[],
): Record<Name, SQL> {
  const entries = names.map((name) => {
    const column = table[name];
    // Drizzle would encode a placeholder's null too, and store JSON's `null` instead of NULL.
    const mapToDriverValue = (value: unknown): unknown =>
      value === null ? null : column.mapToDriverValue(value);
    return [name, sql`${new Param(sql.placeholder(name), { mapToDriverValue })}`];
  });
  return Object.fromEntries(entries);
}

/** The server's code for a failed statement, such as `ER_DUP_ENTRY`. */
export function serverErrorCode(error: unknown): string | undefined {
  const cause = error instanceof Error ? (error.cause ?? error) : undefined;
  return cause instanceof Error && 'code' in cause ? String(cause.code) : undefined;
}
