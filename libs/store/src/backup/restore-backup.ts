import { TallybusError } from '@tallybus/contracts/errors';
import type { PoolConnection } from 'mysql2/promise';
import { journalTable, migrate, readMigrations } from '../migrate.ts';
import type { Store } from '../store.ts';
import { type BackupSummary, type Cell, readBackupEntries } from './backup-file.ts';
import { TableChecksum } from './table-checksum.ts';
import { listTableColumns, streamTableRows, withBulkConnection } from './table-rows.ts';

const maxBatchRows = 200;
const maxBatchLength = 250_000;

interface RestoreOptions {
  path: string;
  /** From `verifyBackupFile`. */
  summary: BackupSummary;
  /** The last step, on the migrated database. If it throws, the restore is undone. */
  finalize(): Promise<void>;
}

/** Loads a backup into an empty database and migrates it. A failure leaves the database empty. */
export async function restoreBackup(store: Store, options: RestoreOptions): Promise<void> {
  const { path, summary, finalize } = options;
  if (summary.migrationCount > readMigrations().length) {
    throw new TallybusError('conflict', `A later release wrote ${path}. Restore it with that one.`);
  }
  await withBulkConnection(store, async (connection) => {
    if ((await listTableColumns(connection)).size > 0) {
      const message =
        'The control database is not empty, and a restore never overwrites data. Set TALLYBUS_DATABASE_URL to an empty database, or TALLYBUS_DATA_DIR to a new directory.';
      throw new TallybusError('conflict', message);
    }
    await connection.query('ALTER DATABASE CHARACTER SET utf8mb4');
    // Of two concurrent restores one fails here, before it can drop the other's tables.
    await connection.query(
      'CREATE TABLE ?? (id serial PRIMARY KEY, hash text NOT NULL, created_at bigint)',
      [journalTable],
    );
  });
  try {
    await withBulkConnection(store, (connection) => loadTables(connection, path, summary));
    await migrate(store);
    await finalize();
  } catch (cause) {
    await withBulkConnection(store, dropTables);
    const message = `Nothing was restored. ${(cause as Error).message}`;
    throw new TallybusError('conflict', message, { cause });
  }
}

/** The schema comes from this release's migrations, so the file holds no SQL and suits any server. */
async function loadTables(
  connection: PoolConnection,
  path: string,
  { migrationCount, tables }: BackupSummary,
): Promise<void> {
  for (const { sql } of readMigrations().slice(0, migrationCount)) {
    for (const statement of sql) await connection.query(statement);
  }
  await connection.query(
    "SET foreign_key_checks = 0, sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO'",
  );
  // The journal's rows commit with the data, so a killed restore never passes for a migrated one.
  await connection.beginTransaction();
  await insertRows(connection, path);
  for (const [name, { columns, checksum: expectedChecksum }] of tables) {
    const checksum = new TableChecksum();
    for await (const cells of streamTableRows(connection, name, columns)) checksum.add(cells);
    if (checksum.toString() === expectedChecksum.toString()) continue;
    throw new Error(`After loading, table ${name} does not match its checksum in ${path}.`);
  }
  await connection.commit();
}

async function insertRows(connection: PoolConnection, path: string): Promise<void> {
  let insertPrefix = '';
  let batch: Cell[][] = [];
  let batchLength = 0;
  const flushBatch = async (): Promise<void> => {
    if (batch.length === 0) return;
    const sql = insertPrefix + batch.map((cells) => `(${cells.map(() => '?')})`).join();
    // Bound values are not escaped, which could double a row and exceed `max_allowed_packet`.
    await connection.execute(sql, batch.flat().map(decodeCell));
    connection.unprepare(sql);
    [batch, batchLength] = [[], 0];
  };
  for await (const entry of readBackupEntries(path)) {
    const rowLength = entry.type === 'row' ? JSON.stringify(entry.cells).length : Infinity;
    if (batch.length >= maxBatchRows || batchLength + rowLength > maxBatchLength)
      await flushBatch();
    if (entry.type === 'row') {
      batch.push(entry.cells);
      batchLength += rowLength;
    } else if (entry.type === 'table') {
      // A migration may have inserted rows.
      await connection.query('DELETE FROM ??', [entry.name]);
      insertPrefix = connection.format('INSERT INTO ?? (??) VALUES ', [entry.name, entry.columns]);
    }
  }
}

function decodeCell(cell: Cell): string | number | Buffer | null {
  return cell !== null && typeof cell === 'object' ? Buffer.from(cell.base64, 'base64') : cell;
}

async function dropTables(connection: PoolConnection): Promise<void> {
  await connection.query('SET foreign_key_checks = 0');
  await connection.query('DROP TABLE ??', [[...(await listTableColumns(connection)).keys()]]);
}
