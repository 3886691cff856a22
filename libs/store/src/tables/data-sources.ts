import type { Description, Policy, RelationshipSetting } from '@tallybus/contracts/data-access';
import { sql } from 'drizzle-orm';
import { boolean, int, mysqlTable, text, uniqueIndex, varchar } from 'drizzle-orm/mysql-core';
import { jsonText, tenantRecord } from '../columns.ts';

export const dataSources = mysqlTable(
  'data_sources',
  {
    ...tenantRecord,
    name: varchar({ length: 200 }).notNull(),
    /** Never holds credentials. */
    url: varchar({ length: 1000 }).notNull(),
    username: varchar({ length: 200 }).notNull(),
    sealedPassword: text(),
    allowedTables: jsonText().$type<string[]>().notNull(),
    policies: jsonText().$type<Policy[]>().notNull(),
    /** Additions to, and overrides of, the relationships that the catalogue gives. */
    relationships: jsonText().$type<RelationshipSetting[]>().notNull().default(sql`('[]')`),
    /** NULL means the URL's `serverTimezone`, else the server's own time zone. */
    timezone: varchar({ length: 64 }),
    maxRows: int().notNull().default(1000),
    exportMaxRows: int().notNull().default(1_000_000),
    timeoutSeconds: int().notNull().default(30),
    /** Whether prompts may list the values of columns that have few. */
    sampleValues: boolean().notNull().default(true),
    /** Credential columns that users may read, as `table.column`. */
    allowedCredentialColumns: jsonText().$type<string[]>().notNull().default(sql`('[]')`),
    descriptions: jsonText()
      .$type<Description[]>()
      .notNull()
      .$default(() => []),
    /** Raised to make every replica read the catalogue again. */
    catalogueVersion: int().notNull().default(0),
    /** The operator saved its address, which may therefore be a private one. */
    trusted: boolean().notNull().default(false),
  },
  (table) => [uniqueIndex('data_sources_name').on(table.tenantId, table.name)],
);
export type DataSource = typeof dataSources.$inferSelect;
