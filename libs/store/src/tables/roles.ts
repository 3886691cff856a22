import { mysqlTable, uniqueIndex, varchar } from 'drizzle-orm/mysql-core';
import { jsonText, tenantRecord } from '../columns.ts';

/** The roles that a tenant defines. `admin` and `user` are built in, and have no row. */
export const roles = mysqlTable(
  'roles',
  {
    ...tenantRecord,
    /** What users, agents and policies call the role. It never changes. */
    roleKey: varchar({ length: 64 }).notNull(),
    roleName: varchar({ length: 200 }).notNull(),
    permissions: jsonText().$type<string[]>().notNull(),
    remark: varchar({ length: 500 }),
  },
  (table) => [uniqueIndex('roles_key').on(table.tenantId, table.roleKey)],
);
export type Role = typeof roles.$inferSelect;
