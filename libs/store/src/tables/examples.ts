import { index, mysqlTable, text, varchar } from 'drizzle-orm/mysql-core';
import { reference, tenantRecord } from '../columns.ts';

/** Questions with SQL that an administrator vouches for. */
export const examples = mysqlTable(
  'examples',
  {
    ...tenantRecord,
    dataSourceId: reference().notNull(),
    question: varchar({ length: 1000 }).notNull(),
    sql: text().notNull(),
  },
  (table) => [index('examples_source').on(table.tenantId, table.dataSourceId)],
);
export type Example = typeof examples.$inferSelect;
