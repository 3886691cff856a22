import { and, eq, sql } from 'drizzle-orm';
import type { MySqlColumn, MySqlTable } from 'drizzle-orm/mysql-core';
import { getTableName } from 'drizzle-orm/table';
import { LRUCache } from 'lru-cache';
import type { Database } from './database.ts';
import { tenants } from './tables/tenants.ts';

export type TenantTable = MySqlTable & { id: MySqlColumn; tenantId: MySqlColumn };

/** A tenant's configuration at one version. Whatever is derived from it can be cached in it. */
export class Configuration {
  readonly db: Database;
  readonly tenantId: string;
  readonly version: number;
  readonly #loaded = new LRUCache<string, Promise<unknown>>({ max: 2000 });

  constructor(db: Database, tenantId: string, version: number) {
    this.db = db;
    this.tenantId = tenantId;
    this.version = version;
  }

  /** A failure is never kept. Callers share the value, so they must not change it. */
  cached<Value>(key: string, load: () => Promise<Value>): Promise<Value> {
    const known = this.#loaded.get(key);
    if (known) return known as Promise<Value>;
    const loading = load();
    this.#loaded.set(key, loading);
    loading.catch(() => this.#loaded.delete(key));
    return loading;
  }

  /** One of this tenant's records. */
  record<Table extends TenantTable>(
    table: Table,
    id: string,
  ): Promise<Table['$inferSelect'] | undefined> {
    return this.cached(`${getTableName(table)}:${id}`, async () => {
      const [record] = await this.db
        .select()
        .from(table as MySqlTable)
        .where(and(eq(table.id, id), eq(table.tenantId, this.tenantId)));
      return record as Table['$inferSelect'] | undefined;
    });
  }
}

/** Every write to a tenant's configuration goes through here, so that no replica keeps a copy. */
export function changeConfiguration<Result>(
  db: Database,
  tenantId: string,
  change: (transaction: Database) => Promise<Result>,
): Promise<Result> {
  return db.transaction(async (transaction) => {
    // First, because the row's lock also makes a tenant's changes take turns.
    await transaction
      .update(tenants)
      .set({ version: sql`${tenants.version} + 1` })
      .where(eq(tenants.id, tenantId));
    return change(transaction);
  });
}
