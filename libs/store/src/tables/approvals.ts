import { index, mysqlTable, varchar } from 'drizzle-orm/mysql-core';
import { exactText, instant, jsonText } from '../columns.ts';

/** A run's wait for its user's consent. What is to be approved is in the run's log. */
export const approvals = mysqlTable(
  'approvals',
  {
    callId: exactText({ length: 32 }).primaryKey(),
    runId: exactText({ length: 32 }).notNull(),
    /** Null while the run waits. */
    verdict: varchar({ length: 10, enum: ['approved', 'declined', 'expired', 'cancelled'] }),
    /** Lets the resumed run continue the same trace. */
    traceContext: jsonText().$type<Record<string, string>>().notNull(),
    createTime: instant().notNull(),
    expireTime: instant().notNull(),
    decideTime: instant(),
  },
  (table) => [index('approvals_run').on(table.runId), index('approvals_open').on(table.verdict)],
);
export type Approval = typeof approvals.$inferSelect;
