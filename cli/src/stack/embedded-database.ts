import type { Connection, RowDataPacket } from 'mysql2/promise';
import { withConnection } from './with-connection.ts';

/**
 * Creates the embedded control database. MySQL cannot roll back a table's creation, so a first
 * migration that was cut short would block every later start. It holds no data yet, and is dropped.
 */
export function prepareControlDatabase(serverUrl: string, name: string): Promise<void> {
  return withConnection(serverUrl, async (connection) => {
    if (await isHalfMade(connection, name)) await connection.query('DROP DATABASE ??', [name]);
    await connection.query('CREATE DATABASE IF NOT EXISTS ??', [name]);
  });
}

/** The migrator makes its journal first, and writes to it once a migration is complete. */
async function isHalfMade(connection: Connection, name: string): Promise<boolean> {
  try {
    const journal = 'SELECT 1 FROM ??.__drizzle_migrations LIMIT 1';
    return (await connection.query<RowDataPacket[]>(journal, [name]))[0].length === 0;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ER_NO_SUCH_TABLE' || code === 'ER_BAD_DB_ERROR') return false;
    throw error;
  }
}
