import { int, mysqlTable, varchar } from 'drizzle-orm/mysql-core';
import { recordRevision, status, tenantId } from '../columns.ts';

export const tenants = mysqlTable('tenants', {
  id: tenantId().primaryKey(),
  companyName: varchar({ length: 200 }).notNull(),
  remark: varchar({ length: 500 }),
  status: status(),
  recordRevision: recordRevision(),
  /** Raised with every change of configuration or access, which retires all cached copies. */
  version: int().notNull().default(1),
});
export type Tenant = typeof tenants.$inferSelect;
