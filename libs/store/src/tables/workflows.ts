import type { WorkflowDefinition } from '@tallybus/contracts/workflow/definition';
import { mysqlTable, uniqueIndex, varchar } from 'drizzle-orm/mysql-core';
import { jsonText, reference, status, tenantRecord } from '../columns.ts';

export const workflows = mysqlTable(
  'workflows',
  {
    ...tenantRecord,
    name: varchar({ length: 200 }).notNull(),
    description: varchar({ length: 500 }),
    /** Its steps use this agent's model, source, reports, knowledge and tools, and no others. */
    agentId: reference().notNull(),
    definition: jsonText().$type<WorkflowDefinition>().notNull(),
    /** Only users with one of these may run it. Empty means all who may use the agent. */
    roles: jsonText()
      .$type<string[]>()
      .notNull()
      .$default(() => []),
    suggestedQuestions: jsonText()
      .$type<string[]>()
      .notNull()
      .$default(() => []),
    status: status(),
  },
  (table) => [uniqueIndex('workflows_name').on(table.tenantId, table.name)],
);
export type Workflow = typeof workflows.$inferSelect;
