import { index, mysqlTable, uniqueIndex, varchar } from 'drizzle-orm/mysql-core';
import { exactText, instant, reference, tenantRecord } from '../columns.ts';

/** A key acts as its user. Revoking one deletes its row. */
export const apiKeys = mysqlTable(
  'api_keys',
  {
    ...tenantRecord,
    userId: reference().notNull(),
    name: varchar({ length: 200 }).notNull(),
    digest: exactText({ length: 43 }).notNull(),
    /** The key's first characters, by which its owner can tell it from others. */
    prefix: varchar({ length: 16 }).notNull(),
    expireTime: instant(),
  },
  (table) => [
    uniqueIndex('api_keys_digest').on(table.digest),
    index('api_keys_owner').on(table.tenantId, table.userId),
  ],
);
export type ApiKey = typeof apiKeys.$inferSelect;
