import type { Dialect } from '../dialects/quoting.ts';
import { dialects } from '../dialects/registry.ts';
import type { Access } from './allowed-tables.ts';
import { type GuardedTable, guardQuery } from './guard.ts';
import { bindRowFilter } from './row-filter.ts';
import type { Rows, Server } from './test-servers.ts';

export type TestPolicies = Record<string, { rowFilter?: string; hidden?: string[] }>;

export interface TestDatabase extends Server {
  tableNames: string[];
  /** The access of a user who may read the tables named in the policies. */
  getAccess(policies: TestPolicies): Access;
  getText(sql: string, policies: TestPolicies): Promise<string>;
  guarded(sql: string, policies: TestPolicies): Promise<Rows>;
}

type ColumnRow = [table: string, name: string, type: string, collation: string | null];

const user = { id: '1', name: 'ann', attributes: { regions: ['华东'] } };

export async function createTestDatabase(
  open: () => Promise<Server>,
  setUp: (dialect: Dialect) => string[],
): Promise<TestDatabase> {
  const server = await open();
  const { dialect, schema } = server;
  for (const statement of setUp(dialect)) await server.direct(statement);
  const stored = (await server.direct(buildColumnsQuery(server))).rows as ColumnRow[];
  const keys = (await server.direct(buildPrimaryKeysQuery(server))).rows as [string, string][];
  const foldsTableCase =
    !dialects[dialect].hasCaseSensitiveNames &&
    String((await server.direct('SELECT @@lower_case_table_names')).rows) !== '0';

  function getTable(
    name: string,
    { rowFilter: filter, hidden = [] }: TestPolicies[string],
  ): GuardedTable {
    const columns = stored
      .filter(([table, column]) => table === name && !hidden.includes(column))
      .map(([, name, type, collation]) => ({
        name,
        type: String(type),
        collation: collation ?? undefined,
      }));
    return {
      name,
      columns,
      primaryKey: keys.filter(([table]) => table === name).map(([, column]) => column),
      hidesColumns: hidden.length > 0,
      rowFilter: filter && bindRowFilter({ filter, dialect, schema, user }),
    };
  }

  function getAccess(policies: TestPolicies): Access {
    const entries = Object.entries(policies);
    const tables = new Map(entries.map(([name, policy]) => [name, getTable(name, policy)]));
    return { dialect, schema, tables, foldsTableCase };
  }

  async function getText(sql: string, policies: TestPolicies): Promise<string> {
    return (await guardQuery({ sql, ...getAccess(policies) })).text;
  }

  return {
    ...server,
    tableNames: [...new Set(stored.map(([table]) => table))],
    getAccess: getAccess,
    getText,
    guarded: async (sql, policies) => server.confined(await getText(sql, policies)),
  };
}

function buildColumnsQuery({ dialect, schema }: Server): string {
  const typeColumn = { mysql: 'column_type', mariadb: 'column_type', postgres: 'udt_name' }[
    dialect
  ];
  return `SELECT table_name, column_name, ${typeColumn},
    collation_name
    FROM information_schema.columns WHERE table_schema = '${schema}' ORDER BY ordinal_position`;
}

function buildPrimaryKeysQuery({ schema }: Server): string {
  return `SELECT table_name, column_name FROM information_schema.key_column_usage
    WHERE table_schema = '${schema}' AND (constraint_name = 'PRIMARY' OR constraint_name LIKE '%_pkey')`;
}
