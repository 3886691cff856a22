import type { AccessSnapshot } from '@tallybus/contracts/data-access';
import type { Cell, ReportData } from '@tallybus/contracts/report-data';
import { index, int, mediumtext, mysqlTable, primaryKey } from 'drizzle-orm/mysql-core';
import { exactText, instant, jsonText, reference, tenantId } from '../columns.ts';

export const results = mysqlTable(
  'results',
  {
    id: exactText({ length: 32 }).primaryKey(),
    tenantId: tenantId(),
    userId: reference().notNull(),
    runId: exactText({ length: 32 }),
    /** Null for supplied data. */
    dataSourceId: reference(),
    agentId: reference(),
    /** The rows of a large result are in `resultParts` instead. `readResult` puts them back. */
    data: jsonText().$type<ReportData>().notNull(),
    /** For a truncated result: what to run again for the rest. */
    query: jsonText().$type<{ sql: string; parameters: Cell[] }>(),
    stamps: jsonText().$type<AccessSnapshot[]>().notNull(),
    createTime: instant().notNull(),
  },
  (table) => [index('results_run').on(table.runId)],
);
export type StoredResult = typeof results.$inferSelect;

/** Keeps each statement below the server's `max_allowed_packet`, by default 16 MB on MariaDB. */
export const resultParts = mysqlTable(
  'result_parts',
  {
    resultId: exactText({ length: 32 })
      .notNull()
      .references(() => results.id, { onDelete: 'cascade' }),
    position: int().notNull(),
    /** A piece of the rows' JSON, in base64 so that it may end inside a character. */
    text: mediumtext().notNull(),
  },
  (table) => [primaryKey({ columns: [table.resultId, table.position] })],
);
