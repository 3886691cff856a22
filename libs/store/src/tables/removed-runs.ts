import { index, int, mysqlTable } from 'drizzle-orm/mysql-core';
import { exactText, instant, reference, tenantId } from '../columns.ts';

/** What a deleted run had cost. Nothing of its content is kept. */
export const removedRuns = mysqlTable(
  'removed_runs',
  {
    id: exactText({ length: 32 }).primaryKey(),
    tenantId: tenantId(),
    userId: reference().notNull(),
    agentId: reference(),
    modelCalls: int().notNull(),
    inputTokens: int().notNull(),
    outputTokens: int().notNull(),
    cachedInputTokens: int().notNull().default(0),
    createTime: instant().notNull(),
  },
  (table) => [index('removed_runs_recent').on(table.tenantId, table.createTime)],
);
