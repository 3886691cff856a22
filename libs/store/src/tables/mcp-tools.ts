import {
  boolean,
  int,
  mediumtext,
  mysqlEnum,
  mysqlTable,
  text,
  uniqueIndex,
  varchar,
} from 'drizzle-orm/mysql-core';
import { jsonText, tenantRecord } from '../columns.ts';

/** An MCP server, or one built-in tool. */
export const mcpTools = mysqlTable(
  'mcp_tools',
  {
    ...tenantRecord,
    name: varchar({ length: 200 }).notNull(),
    description: text(),
    type: mysqlEnum(['LOCAL', 'REMOTE', 'BUILTIN']).notNull(),
    status: mysqlEnum(['ENABLED', 'DISABLED']).notNull().default('ENABLED'),
    /** A `ServerConfig` as JSON. Null for a built-in tool. */
    sealedConfig: mediumtext(),
    /** The command or the URL's origin: the part of the configuration that may be shown. */
    address: text(),
    /** Functions that run without approval though they are not read-only; `*` means all. */
    autoApprove: jsonText()
      .$type<string[]>()
      .notNull()
      .$default(() => []),
    timeoutSeconds: int().notNull().default(60),
    /** The operator saved it, so it may start a command, read `env:` or be at a private address. */
    trusted: boolean().notNull().default(false),
  },
  (table) => [uniqueIndex('mcp_tools_name').on(table.tenantId, table.type, table.name)],
);
export type McpTool = typeof mcpTools.$inferSelect;
