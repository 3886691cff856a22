import type { ReportDefinition } from '@tallybus/contracts/report-definition';
import { mysqlTable, uniqueIndex, varchar } from 'drizzle-orm/mysql-core';
import { jsonText, reference, tenantRecord } from '../columns.ts';

export const reports = mysqlTable(
  'reports',
  {
    ...tenantRecord,
    name: varchar({ length: 200 }).notNull(),
    dataSourceId: reference().notNull(),
    definition: jsonText().$type<ReportDefinition>().notNull(),
  },
  (table) => [uniqueIndex('reports_name').on(table.tenantId, table.name)],
);
export type Report = typeof reports.$inferSelect;
