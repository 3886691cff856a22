import { mysqlTable, primaryKey } from 'drizzle-orm/mysql-core';
import { exactText, jsonText, reference } from '../columns.ts';
import { dataSources } from './data-sources.ts';

/** Values that row filters read from access tables. Access snapshots refer to them by digest. */
export const accessValueChunks = mysqlTable(
  'access_value_chunks',
  {
    dataSourceId: reference()
      .notNull()
      .references(() => dataSources.id, { onDelete: 'cascade' }),
    digest: exactText({ length: 22 }).notNull(),
    accessValues: jsonText().$type<string[]>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.dataSourceId, table.digest] })],
);
