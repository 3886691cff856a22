import { index, mysqlTable, varchar } from 'drizzle-orm/mysql-core';
import { instant, jsonText, reference, tenantId, tenantRecord } from '../columns.ts';

export const auditEntries = mysqlTable(
  'audit_entries',
  {
    id: tenantRecord.id,
    tenantId: tenantId(),
    /** The user who acted. Null where nobody is known, as in a failed login. */
    actorId: reference(),
    /** `<thing>.<verb>`, such as `sql.query` or `agent.update`. */
    action: varchar({ length: 64 }).notNull(),
    /** `<thing>:<id>`, such as `datasource:3`. */
    target: varchar({ length: 255 }).notNull(),
    outcome: varchar({ length: 16, enum: ['ok', 'refused', 'failed'] }).notNull(),
    /** Never holds secrets or rows. */
    detail: jsonText().$type<Record<string, unknown>>().notNull(),
    createTime: instant().notNull(),
  },
  (table) => [
    index('audit_recent').on(table.tenantId, table.createTime),
    index('audit_actor').on(table.tenantId, table.actorId, table.createTime),
  ],
);
export type AuditEntry = typeof auditEntries.$inferSelect;
