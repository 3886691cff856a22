import { randomBytes } from 'node:crypto';
import { urlOfDatabase } from '@tallybus/servers/database-url';
import { type Connection, createConnection } from 'mysql2/promise';

export interface PrivateDatabase {
  /** Holds the administrator's credentials. */
  url: string;
  name: string;
  /** Has full rights, and takes several statements at once. */
  connection: Connection;
  /** An account that can only SELECT: from these existing tables, or else the whole database. */
  createReader(tables?: string[]): Promise<{ username: string; password: string }>;
  drop(): Promise<void>;
}

/** An empty database of its own, on the server that the whole test run shares. */
export async function createPrivateDatabase(): Promise<PrivateDatabase> {
  const serverUrl = process.env.TALLYBUS_TEST_DATABASE_URL;
  if (!serverUrl) throw new Error('Run this through vitest, or set TALLYBUS_TEST_DATABASE_URL.');
  const name = `test${randomBytes(6).toString('hex')}`;
  const connection = await createConnection({
    uri: serverUrl,
    multipleStatements: true,
    charset: 'utf8mb4_unicode_ci',
  });
  await connection.query('CREATE DATABASE ?? CHARACTER SET utf8mb4; USE ??', [name, name]);
  const readers: string[] = [];

  return {
    url: urlOfDatabase(serverUrl, name),
    name,
    connection,
    async createReader(tables) {
      const username = `${name}r${readers.length}`;
      const password = randomBytes(16).toString('hex');
      readers.push(username);
      await connection.query('CREATE USER ? IDENTIFIED BY ?', [username, password]);
      for (const table of tables?.map((table) => connection.escapeId(table)) ?? ['*']) {
        await connection.query(`GRANT SELECT ON ${name}.${table} TO ${username}`);
      }
      return { username, password };
    },
    async drop() {
      for (const reader of readers) await connection.query('DROP USER IF EXISTS ?', [reader]);
      await connection.query('DROP DATABASE IF EXISTS ??', [name]);
      await connection.end();
    },
  };
}
