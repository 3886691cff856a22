import { TallybusError } from '@tallybus/contracts/errors';
import type { Identity } from '@tallybus/contracts/identity';
import type { TenantTable } from '@tallybus/store/configuration';
import type { Database } from '@tallybus/store/database';
import { and, eq, getTableColumns, type SQL } from 'drizzle-orm';
import type { MySqlColumn, MySqlTable } from 'drizzle-orm/mysql-core';
import type { Caller } from '../auth/caller.ts';
import type { ListQuery } from './listing.ts';
import type { Resource, RowOf, Values } from './resource.ts';
import { selectPage } from './select-page.ts';
import { createSerializer } from './view.ts';

type Scoped<Table extends TenantTable> = Pick<Resource, 'name' | 'owned' | 'visibleTo'> & {
  table: Table;
};

export function getColumn(table: MySqlTable, name: string): MySqlColumn {
  const column = getTableColumns(table)[name];
  if (!column) throw new Error(`A resource names the column ${name}, which its table lacks.`);
  return column;
}

/** The SQL condition for the records that `identity` may access. */
export function buildScopeCondition(resource: Scoped<TenantTable>, identity: Identity): SQL {
  const { table, owned } = resource;
  // A user belongs to one tenant, and the owner's index alone then serves the query.
  if (owned) return eq(getColumn(table, 'userId'), identity.userId);
  return and(eq(table.tenantId, identity.tenantId), resource.visibleTo?.(identity)) as SQL;
}

/** Throws `not_found` for a missing record and for an inaccessible one alike. */
export async function findRecord<Table extends TenantTable>(
  db: Database,
  resource: Scoped<Table>,
  identity: Identity,
  id: string,
  { forUpdate = false } = {},
): Promise<RowOf<Table>> {
  const query = db
    .select()
    .from(resource.table as MySqlTable)
    .where(and(eq(resource.table.id, id), buildScopeCondition(resource, identity)));
  const [row] = await (forUpdate ? query.for('update') : query);
  if (!row) throw new TallybusError('not_found', `There is no ${resource.name} ${id}.`);
  return row as RowOf<Table>;
}

export async function listRecords(
  resource: Resource,
  { identity, configuration }: Caller,
  query: ListQuery,
): Promise<{ rows: RowOf<TenantTable>[]; total: number }> {
  const { table } = resource;
  const source = {
    ...resource,
    columns: getTableColumns(table),
    key: table.id,
    total: resource.total?.bind(resource, configuration, table.id),
  };
  const { rows, total } = await selectPage(
    configuration.db,
    source,
    buildScopeCondition(resource, identity),
    query,
  );
  return { rows: rows as RowOf<TenantTable>[], total };
}

/** A page of records, as responses show them. */
export function createLister(
  resource: Resource,
): (caller: Caller, query: ListQuery) => Promise<{ rows: Values[]; total: number }> {
  const serialize = createSerializer(resource);
  return async (caller, query) => {
    const { rows, total } = await listRecords(resource, caller, query);
    return { rows: await Promise.all(rows.map((row) => serialize(row, caller))), total };
  };
}
