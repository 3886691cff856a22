import { boolean, char, index, mediumtext, mysqlTable, varchar } from 'drizzle-orm/mysql-core';
import { jsonText, reference, status, tenantRecord } from '../columns.ts';

export const agents = mysqlTable(
  'agents',
  {
    ...tenantRecord,
    agentName: varchar({ length: 200 }).notNull(),
    agentDescribe: varchar({ length: 500 }),
    agentShow: varchar({ length: 255 }),
    systemPrompt: mediumtext(),
    modelId: reference(),
    /** Called when the agent's model fails. */
    fallbackModelId: reference(),
    enableThinking: char({ length: 1, enum: ['0', '1'] })
      .notNull()
      .default('0'),
    /** Null means that the agent has no data source. */
    dataSourceId: reference(),
    /** Narrows the source's allowlist. Null leaves it as it is; an empty list allows nothing. */
    allowedTables: jsonText().$type<string[]>(),
    reportIds: jsonText()
      .$type<string[]>()
      .notNull()
      .$default(() => []),
    readerFirst: boolean().notNull().default(false),
    /** The model may run the agent's reports, but writes no SQL. */
    reportsOnly: boolean().notNull().default(false),
    mcpToolIds: jsonText()
      .$type<string[]>()
      .notNull()
      .$default(() => []),
    /** By record id, the only functions that the agent may use. Other records give it all theirs. */
    mcpFunctions: jsonText().$type<Record<string, string[]>>(),
    skillNames: jsonText()
      .$type<string[]>()
      .notNull()
      .$default(() => []),
    knowledgeIds: jsonText()
      .$type<string[]>()
      .notNull()
      .$default(() => []),
    /** A failed search of its knowledge bases ends the run. */
    requireGrounding: boolean().notNull().default(false),
    /** Only users with one of these may use the agent. Empty means everyone. */
    roles: jsonText()
      .$type<string[]>()
      .notNull()
      .$default(() => []),
    suggestedQuestions: jsonText()
      .$type<string[]>()
      .notNull()
      .$default(() => []),
    status: status(),
    remark: varchar({ length: 500 }),
  },
  (table) => [
    index('agents_recent').on(table.tenantId, table.updateTime),
    index('agents_name').on(table.tenantId, table.agentName),
    index('agents_created').on(table.tenantId, table.createTime),
  ],
);
export type Agent = typeof agents.$inferSelect;
