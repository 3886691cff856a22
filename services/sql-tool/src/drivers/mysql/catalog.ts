import { assembleTables, type Table } from '@tallybus/sql/analysis/table';
import { quoteLiteral } from '@tallybus/sql/dialects/quoting';
import type { Select, ServerFeatures } from '../driver.ts';
import { readsOfView } from './view-reads.ts';

/** Lifts the session's row limit. */
const all = 'LIMIT 18446744073709551615';

export async function readTables(
  select: Select,
  name: string,
  server: ServerFeatures,
): Promise<Table[]> {
  const schema = quoteLiteral(name, server.dialect);
  const tables = await select(`
    SELECT table_name, IF(table_type = 'VIEW', 'view', 'table'),
      IF(table_type = 'VIEW', '', table_comment)
    FROM information_schema.tables WHERE table_schema = ${schema} ${all}`);
  const columns = await select(`
    SELECT table_name, column_name, CAST(column_type AS CHAR), CAST(column_comment AS CHAR),
      CAST(generation_expression AS CHAR), collation_name
    FROM information_schema.columns WHERE table_schema = ${schema}
    ORDER BY ordinal_position ${all}`);
  const keys = await select(`
    SELECT table_name, constraint_name, column_name, referenced_table_name, referenced_column_name
    FROM information_schema.key_column_usage
    WHERE table_schema = ${schema}
      AND (referenced_table_schema IS NULL OR referenced_table_schema = ${schema})
    ORDER BY ordinal_position, constraint_name ${all}`);
  return assembleTables({ tables, columns, keys, viewReads: await readViews(select, schema) });
}

/** The server shows a definition only to an account with SHOW VIEW. */
async function readViews(select: Select, schema: string): Promise<string[][]> {
  const views = await select(`
    SELECT table_name, CAST(view_definition AS CHAR), table_schema
    FROM information_schema.views WHERE table_schema = ${schema} AND view_definition <> '' ${all}`);
  return views.flatMap(([view = '', definition = '', owner = '']) =>
    readsOfView(definition, owner).map((name) => [view, name]),
  );
}

const readingPrivileges = new Set(['USAGE', 'SELECT', 'SHOW VIEW', 'SHOW DATABASES', 'PROCESS']);

/** Whether any grant, a role's included, goes beyond reading. */
export async function canWrite(select: Select): Promise<boolean> {
  await select('SET sql_select_limit = DEFAULT');
  const grants = await select('SHOW GRANTS');
  return grants.some(([grant = '']) => {
    const privileges = /^GRANT (.+?) ON /.exec(grant)?.[1]?.replace(/ \(.*?\)/g, '');
    return privileges?.split(/, ?/).some((privilege) => !readingPrivileges.has(privilege));
  });
}
