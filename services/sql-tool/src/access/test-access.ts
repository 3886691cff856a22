import { Grant } from '@tallybus/authorization/grant';
import type { Policy, RelationshipSetting } from '@tallybus/contracts/data-access';
import { guardQuery } from '@tallybus/sql/guard/guard';
import type { Server as TestServer } from '@tallybus/sql/guard/test-servers';
import type { User } from '@tallybus/store/tables/users';
import { createUnexemptGrant } from '../admin/policy-warnings.ts';
import { Catalog } from '../catalog/catalog.ts';
import type { Select, Server } from '../drivers/driver.ts';
import { readTables as readMysqlTables } from '../drivers/mysql/catalog.ts';
import { readTables as readPostgresTables } from '../drivers/postgres/catalog.ts';
import { applyGrant, type WithheldTable } from './visible-tables.ts';

export interface TestAccessSettings {
  policies: (Pick<Policy, 'table'> & Partial<Policy>)[];
  relationships?: RelationshipSetting[];
  /** Every table by default. */
  allowedTables?: string[];
  user?: Partial<User>;
}

export interface TestAccess {
  withheld: WithheldTable[];
  /** The text that would run. */
  guard(sql: string): Promise<string>;
}

/** Through the drivers' own catalogue queries, with no service around them. */
export async function readTestCatalogue({ dialect, schema, direct }: TestServer): Promise<Catalog> {
  const select: Select = async (text) =>
    (await direct(text)).rows.map((row) => row.map((cell) => String(cell ?? '')));
  const server = { dialect, label: dialect, foldsTableCase: false } as Server;
  const readTables = {
    mysql: readMysqlTables,
    mariadb: readMysqlTables,
    postgres: readPostgresTables,
  }[dialect];
  return new Catalog({ server, schema, tables: await readTables(select, schema, server) });
}

export function createTestAccess(catalogue: Catalog, settings: TestAccessSettings): TestAccess {
  const { source, user } = createUnexemptGrant({
    allowedTables: settings.allowedTables ?? catalogue.tables.map(({ name }) => name),
    policies: settings.policies.map((it) => ({ hiddenColumns: [], exemptRoles: [], ...it })),
    relationships: settings.relationships ?? [],
  });
  const grant = new Grant(source, { ...user, ...settings.user }, undefined);
  const { visible, withheld } = applyGrant(catalogue, grant);
  const tables = new Map(visible.map((table) => [table.name, table]));
  const access = { ...catalogue.server, schema: catalogue.schema, tables };
  return { withheld, guard: async (sql) => (await guardQuery({ sql, ...access })).text };
}
