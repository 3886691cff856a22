import { createPrivateDatabase } from '@tallybus/testing/private-database';
import { createPrivatePostgres, hasPostgres } from '@tallybus/testing/private-postgres';
import type { Login } from './test-tool.ts';

export interface TestDatabase {
  reader: Login;
  owner: Login;
  /** Runs statements with full rights, and gives the rows of a single one. */
  run(sql: string): Promise<Record<string, unknown>[]>;
  drop(): Promise<void>;
}

/** The kinds of server on which the same tests run. */
export const testServers = [
  { kind: 'mysql', available: true, create: createMysql },
  { kind: 'postgres', available: hasPostgres, create: createPostgres },
] as const;

async function createMysql(): Promise<TestDatabase> {
  const { url, connection, createReader, drop } = await createPrivateDatabase();
  return {
    reader: { url, ...(await createReader()) },
    owner: loginIn(url),
    run: async (sql) => (await connection.query(sql))[0] as Record<string, unknown>[],
    drop,
  };
}

async function createPostgres(): Promise<TestDatabase> {
  const { url, connection, createReader, drop } = await createPrivatePostgres();
  return {
    reader: { url, ...(await createReader()) },
    owner: loginIn(url),
    run: async (sql) => (await connection.query(sql)).rows,
    drop,
  };
}

function loginIn(url: string): Login {
  const { username, password } = new URL(url);
  return { url, username, password };
}
