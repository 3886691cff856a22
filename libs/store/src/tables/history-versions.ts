import { bigint, mysqlTable } from 'drizzle-orm/mysql-core';
import { tenantId } from '../columns.ts';

/** Apart from `tenants`, whose row a change of configuration may keep locked for seconds. */
export const historyVersions = mysqlTable('history_versions', {
  tenantId: tenantId().primaryKey(),
  /** Raised whenever a session, run or audit entry is deleted, or a session is edited. */
  version: bigint({ mode: 'number', unsigned: true }).notNull(),
});
