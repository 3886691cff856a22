import { mysqlTable, varchar } from 'drizzle-orm/mysql-core';
import { jsonText, reference, tenantId } from '../columns.ts';

/** A deleted agent's name and last restrictions, which go on applying to its past answers. */
export const removedAgents = mysqlTable('removed_agents', {
  id: reference().primaryKey(),
  tenantId: tenantId(),
  agentName: varchar({ length: 200 }).notNull(),
  allowedTables: jsonText().$type<string[]>(),
  roles: jsonText().$type<string[]>().notNull(),
});
