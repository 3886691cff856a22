import { z } from 'zod';

/** The arguments of the three SQL tools, for subagents and MCP clients alike. */
export const sqlToolInputs = {
  queryAllTables: { search: z.string().optional().describe('Part of a name or a comment') },
  queryTableSchema: { tableName: z.string() },
  executeSql: { sql: z.string() },
};
