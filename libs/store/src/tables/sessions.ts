import { index, mediumtext, mysqlTable, varchar } from 'drizzle-orm/mysql-core';
import { reference, tenantRecord } from '../columns.ts';

export const sessions = mysqlTable(
  'sessions',
  {
    ...tenantRecord,
    userId: reference().notNull(),
    sessionTitle: varchar({ length: 255 }).notNull().default(''),
    sessionContent: mediumtext(),
    remark: varchar({ length: 500 }),
    conversationId: varchar({ length: 64 }),
  },
  (table) => [
    index('sessions_owner').on(table.userId, table.createTime),
    index('sessions_title').on(table.userId, table.sessionTitle),
  ],
);
export type Session = typeof sessions.$inferSelect;
