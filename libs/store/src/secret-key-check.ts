import { TallybusError } from '@tallybus/contracts/errors';
import { isNotNull, sum } from 'drizzle-orm';
import { getTableName } from 'drizzle-orm/table';
import { serverErrorCode } from './database.ts';
import { sealedColumns } from './reseal.ts';
import type { Store } from './store.ts';
import { tenants } from './tables/tenants.ts';

/** The names of the tables that hold a secret which neither of the store's keys opens. */
export async function listUnreadableTables({ db, secrets }: Store): Promise<string[]> {
  const tableNames: string[] = [];
  for (const { table, column } of sealedColumns) {
    const rows = await db
      .select({ sealed: column })
      .from(table)
      .where(isNotNull(column))
      .catch((error) =>
        serverErrorCode(error) === 'ER_NO_SUCH_TABLE' ? [] : Promise.reject(error),
      );
    if (rows.some(({ sealed }) => !secrets.getKey(sealed as string))) {
      tableNames.push(getTableName(table));
    }
  }
  return tableNames;
}

/** A readiness check. It reads the secrets again only after a tenant's configuration changes. */
export function createSecretKeyCheck(store: Store): () => Promise<void> {
  let checked: { versionSum: string | null | undefined; tableNames: string[] } | undefined;
  return async () => {
    const [row] = await store.db.select({ versionSum: sum(tenants.version) }).from(tenants);
    if (!checked || checked.versionSum !== row?.versionSum) {
      checked = { versionSum: row?.versionSum, tableNames: await listUnreadableTables(store) };
    }
    if (checked.tableNames.length === 0) return;
    throw new TallybusError(
      'service_unavailable',
      `TALLYBUS_SECRET_KEY is not the key that sealed the secrets in ${checked.tableNames.join(', ')}. Set the original key, or, if it is lost, run: tallybus reseal --discard-unreadable`,
    );
  };
}
