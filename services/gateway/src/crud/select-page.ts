import type { Database } from '@tallybus/store/database';
import { and, type InferModelFromColumns, type SQL } from 'drizzle-orm';
import type { MySqlColumn, MySqlTable } from 'drizzle-orm/mysql-core';
import { buildConditions, buildOrder, type Listing, type ListQuery, readPage } from './listing.ts';

interface Source<Columns> extends Listing {
  table: MySqlTable;
  columns: Columns;
  /** The primary key. */
  key: MySqlColumn;
  /** An optimized count of the rows that match `where`. */
  total?(where: SQL): Promise<number>;
}

/** The rows within `scope` that a list's query asks for. */
export function selectPage<Columns extends Record<string, MySqlColumn>>(
  db: Database,
  source: Source<Columns>,
  scope: SQL,
  query: ListQuery,
): Promise<{ rows: InferModelFromColumns<Columns>[]; total: number }> {
  const { table, key, total } = source;
  const columns: Record<string, MySqlColumn> = source.columns;
  const where = and(scope, ...buildConditions(source, query)) as SQL;
  const ordered = db
    .select(columns)
    .from(table)
    .where(where)
    .orderBy(...buildOrder(source, query, key));
  return readPage(
    query,
    async (limit, offset) =>
      (await ordered.limit(limit).offset(offset)) as InferModelFromColumns<Columns>[],
    async () => total?.(where) ?? db.$count(table, where),
  );
}
