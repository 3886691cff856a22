import { createPrivateDatabase, type PrivateDatabase } from '@tallybus/testing/private-database';
import { createPrivatePostgres, hasPostgres } from '@tallybus/testing/private-postgres';
import { createConnection } from 'mysql2/promise';
import pg from 'pg';
import type { Dialect } from '../dialects/quoting.ts';
import { guardSessionSettings } from '../dialects/session-settings.ts';

export interface Rows {
  columns: string[];
  rows: unknown[][];
}

export interface Server {
  dialect: Dialect;
  schema: string;
  /** Executes unguarded SQL with the test schema as the default. */
  direct(sql: string): Promise<Rows>;
  /** Executes with the guard's session settings and full privileges, so only the guard restricts it. */
  confined(sql: string): Promise<Rows>;
  drop(): Promise<void>;
}

export const testServers = [
  { server: 'MySQL or MariaDB', open: openMysql, isMissing: false },
  { server: 'PostgreSQL', open: openPostgres, isMissing: !hasPostgres },
];

async function openMysql(): Promise<Server> {
  return connectToMysql(await createPrivateDatabase());
}

export async function connectToMysql(
  database: Pick<PrivateDatabase, 'url' | 'name' | 'drop'>,
): Promise<Server> {
  const exact = { rowsAsArray: true, dateStrings: true, supportBigNumbers: true };
  const options = { ...exact, allowPublicKeyRetrieval: true, charset: 'utf8mb4_unicode_ci' };
  const [direct, confined] = await Promise.all([
    createConnection({ ...options, uri: database.url }),
    createConnection({ ...options, uri: new URL('/', database.url).href }),
  ]);
  const on =
    (connection: typeof direct) =>
    async (sql: string): Promise<Rows> => {
      const [rows, fields = []] = await connection.query(sql);
      return { rows: rows as unknown[][], columns: fields.map(({ name }) => name) };
    };
  const { rows } = await on(direct)('SELECT VERSION()');
  const dialect = String(rows).includes('MariaDB') ? 'mariadb' : 'mysql';
  // The guard's settings must undo a server that is set up to read quotes differently.
  await confined.query("SET sql_mode = CONCAT(@@sql_mode, ',ANSI_QUOTES,NO_BACKSLASH_ESCAPES')");
  for (const setting of guardSessionSettings(dialect)) await confined.query(setting);
  return {
    dialect,
    schema: database.name,
    direct: on(direct),
    confined: on(confined),
    async drop() {
      await Promise.all([direct.end(), confined.end()]);
      await database.drop();
    },
  };
}

async function openPostgres(): Promise<Server> {
  const schema = 'public';
  const database = await createPrivatePostgres();
  const confined = new pg.Client(database.url);
  await confined.connect();
  const on =
    (client: pg.Client) =>
    async (text: string): Promise<Rows> => {
      const { rows, fields = [] } = await client.query({ text, rowMode: 'array' });
      return { rows, columns: fields.map(({ name }) => name) };
    };
  await confined.query('SET standard_conforming_strings = off');
  for (const setting of guardSessionSettings('postgres')) await confined.query(setting);
  return {
    dialect: 'postgres',
    schema,
    direct: on(database.connection),
    confined: on(confined),
    async drop() {
      await confined.end();
      await database.drop();
    },
  };
}
