import { eq, type SQL, sql } from 'drizzle-orm';
import type { Database } from './database.ts';
import { historyVersions } from './tables/history-versions.ts';

const { tenantId, version } = historyVersions;

/**
 * Retires every remembered count of these tenants' sessions, runs and audit entries. Call it last
 * in the transaction that deletes or edits them, so that all take their locks in one order.
 */
export async function raiseHistoryVersion(
  db: Database,
  changed: { tenantId: string }[],
): Promise<void> {
  const tenantIds = [...new Set(changed.map((row) => row.tenantId))].sort();
  await db
    .insert(historyVersions)
    .values(tenantIds.map((id) => ({ tenantId: id, version: 1 })))
    .onDuplicateKeyUpdate({ set: { version: sql`${version} + 1` } });
}

/** As a value to select, so that it is read in one snapshot with what it vouches for. */
export function getHistoryVersion(id: string): SQL<number> {
  const stored = sql`select ${version} from ${historyVersions} where ${eq(tenantId, id)}`;
  return sql`coalesce((${stored}), 0)`.mapWith(Number);
}
