import type { Connection } from 'mysql2';
import type { PoolConnection, RowDataPacket } from 'mysql2/promise';
import { clearSocketTimeout } from '../socket-timeout.ts';
import type { Store } from '../store.ts';
import type { Cell } from './backup-file.ts';

/** Lends a connection with no socket timeout. Closing it rolls back an open transaction. */
export async function withBulkConnection<Result>(
  { pool }: Store,
  work: (connection: PoolConnection) => Promise<Result>,
): Promise<Result> {
  const connection = await pool.getConnection();
  clearSocketTimeout(connection.connection);
  try {
    await connection.query("SET time_zone = '+00:00'");
    return await work(connection);
  } finally {
    connection.destroy();
  }
}

/** Each table of the current database, with its columns other than generated ones. */
export async function listTableColumns(connection: PoolConnection): Promise<Map<string, string[]>> {
  const [rows] = await connection.query<RowDataPacket[]>(
    `SELECT table_name AS tableName, column_name AS columnName FROM information_schema.columns
     WHERE table_schema = DATABASE() AND COALESCE(generation_expression, '') = ''
     ORDER BY table_name, ordinal_position`,
  );
  const tables = new Map<string, string[]>();
  for (const { tableName, columnName } of rows) tables.getOrInsert(tableName, []).push(columnName);
  return tables;
}

/** Streams a table. Dates and large numbers stay text, so that no value is rounded. */
export async function* streamTableRows(
  connection: PoolConnection,
  name: string,
  columns: string[],
): AsyncGenerator<Cell[]> {
  const options = { rowsAsArray: true, dateStrings: true, bigNumberStrings: true };
  const coreConnection = connection.connection as unknown as Connection;
  const sql = connection.format('SELECT ?? FROM ??', [columns, name]);
  const rows = coreConnection.query({ sql, ...options }).stream({ highWaterMark: 1 });
  // mysql2 reports a lost connection on the connection, and would leave the stream open.
  const failStream = (error: Error): void => void rows.destroy(error);
  coreConnection.once('error', failStream);
  try {
    for await (const row of rows as AsyncIterable<(Cell | Buffer)[]>) {
      yield row.map((cell) => (Buffer.isBuffer(cell) ? { base64: cell.toString('base64') } : cell));
    }
  } finally {
    coreConnection.off('error', failStream);
  }
}
