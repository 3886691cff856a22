import { mediumtext, mysqlTable } from 'drizzle-orm/mysql-core';
import { reference, tenantId } from '../columns.ts';

/** The broker's OAuth tokens for one MCP server. Not cached, because every refresh changes them. */
export const mcpCredentials = mysqlTable('mcp_credentials', {
  /** The id of the `mcp_tools` record. */
  id: reference().primaryKey(),
  tenantId: tenantId(),
  /** The tokens, the client and the addresses that they belong to, as JSON. */
  sealedCredentials: mediumtext(),
});
