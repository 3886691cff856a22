import { boolean, int, mysqlTable, uniqueIndex, varchar } from 'drizzle-orm/mysql-core';
import { status, tenantRecord } from '../columns.ts';

/** Names a provider code, gives its models a default address, and can turn them all off. */
export const providers = mysqlTable(
  'providers',
  {
    ...tenantRecord,
    providerName: varchar({ length: 200 }).notNull(),
    providerCode: varchar({ length: 50 }).notNull(),
    providerIcon: varchar({ length: 255 }),
    providerDesc: varchar({ length: 500 }),
    apiHost: varchar({ length: 500 }),
    /** The operator saved its address, which may therefore be a private one. */
    trusted: boolean().notNull().default(false),
    status: status(),
    sortOrder: int().notNull().default(0),
    remark: varchar({ length: 500 }),
  },
  (table) => [uniqueIndex('providers_code').on(table.tenantId, table.providerCode)],
);
export type Provider = typeof providers.$inferSelect;
