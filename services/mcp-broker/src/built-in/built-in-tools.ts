import type { BuiltInTool } from './built-in-tool.ts';
import { currentUser } from './current-user.ts';
import { executeSqlQuery, queryAllTables, queryTableSchema } from './sql-tools.ts';

/** Each appears as a BUILTIN record in every tenant. */
export const builtInTools: BuiltInTool[] = [
  queryAllTables,
  queryTableSchema,
  executeSqlQuery,
  currentUser,
];

export function findBuiltInTool(name: string): BuiltInTool | undefined {
  return builtInTools.find((tool) => tool.name === name);
}
