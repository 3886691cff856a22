import type { ChartSpec } from '@tallybus/contracts/chart';
import { boolean, index, mediumtext, mysqlTable, varchar } from 'drizzle-orm/mysql-core';
import { jsonText, reference, tenantRecord } from '../columns.ts';

/** A query on someone's dashboard. It holds no rows, and outlasts the conversation it came from. */
export const pins = mysqlTable(
  'pins',
  {
    ...tenantRecord,
    userId: reference().notNull(),
    title: varchar({ length: 255 }).notNull(),
    dataSourceId: reference().notNull(),
    agentId: reference(),
    sql: mediumtext().notNull(),
    /** A governed report wrote the SQL. */
    fromReport: boolean().notNull(),
    /** Column name and unit, which a report knows and its SQL does not. */
    units: jsonText().$type<[string, string][]>().notNull(),
    spec: jsonText().$type<ChartSpec>(),
  },
  (table) => [index('pins_owner').on(table.userId)],
);
export type Pin = typeof pins.$inferSelect;
