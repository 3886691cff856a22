import { describeTable, executeSql, listTables } from '@tallybus/contracts/sql';
import { z } from 'zod';
import { defineBuiltInTool } from './built-in-tool.ts';

export const queryAllTables = defineBuiltInTool({
  name: 'query_all_tables',
  functionName: 'queryAllTables',
  description: "Lists the tables of the agent's data source that the user may read.",
  parameters: z.object({}),
  readOnly: true,
  exposesSql: true,
  async run(_input, { bus, dataAccess, signal }) {
    const { tables } = await bus.request(listTables, { access: dataAccess() }, { signal });
    return { text: JSON.stringify(tables) };
  },
});

export const queryTableSchema = defineBuiltInTool({
  name: 'query_table_schema',
  functionName: 'queryTableSchema',
  description: "Gives one table's columns, with their types and comments.",
  parameters: z.object({ table: z.string() }),
  readOnly: true,
  exposesSql: true,
  async run({ table }, { bus, dataAccess, signal }) {
    const reply = await bus.request(describeTable, { access: dataAccess(), table }, { signal });
    return { text: reply.definition };
  },
});

export const executeSqlQuery = defineBuiltInTool({
  name: 'execute_sql_query',
  functionName: 'executeSql',
  description: "Runs one SELECT on the agent's data source, with the user's own access.",
  parameters: z.object({ sql: z.string() }),
  readOnly: true,
  exposesSql: true,
  async run({ sql }, { bus, dataAccess, runId, signal }) {
    const query = await bus.request(executeSql, { access: dataAccess(), sql, runId }, { signal });
    return { text: `The query returned ${query.result.rowCount} rows.`, query };
  },
});
