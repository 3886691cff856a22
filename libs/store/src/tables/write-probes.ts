import { int, mysqlTable } from 'drizzle-orm/mysql-core';
import { instant } from '../columns.ts';

/** One row, which the readiness check rewrites to verify that the server accepts writes. */
export const writeProbes = mysqlTable('write_probes', {
  id: int().primaryKey(),
  updateTime: instant().notNull(),
});
