import { createWriteStream, existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { TallybusError } from '@tallybus/contracts/errors';
import type { PoolConnection } from 'mysql2/promise';
import { countAppliedMigrations, journalTable, readMigrations } from '../migrate.ts';
import type { Store } from '../store.ts';
import { type BackupSummary, formatBackupEntry, verifyBackupFile } from './backup-file.ts';
import { TableChecksum } from './table-checksum.ts';
import { listTableColumns, streamTableRows, withBulkConnection } from './table-rows.ts';

/** Writes one snapshot of the control database. `path` appears only after it has been verified. */
export async function writeBackup(store: Store, path: string): Promise<BackupSummary> {
  if (existsSync(path)) {
    throw new TallybusError('conflict', `${path} already exists. Choose another file name.`);
  }
  const migrationCount = await countAppliedMigrations(store);
  if (migrationCount === 0) {
    const message =
      'The control database has no Tallybus tables. Check TALLYBUS_DATABASE_URL or TALLYBUS_DATA_DIR.';
    throw new TallybusError('not_found', message);
  }
  if (migrationCount > readMigrations().length) {
    const message = 'A later release has migrated the control database. Back it up with that one.';
    throw new TallybusError('conflict', message);
  }
  const partialPath = `${path}.${process.pid}.partial`;
  try {
    await withBulkConnection(store, (connection) =>
      pipeline(
        generateLines(connection, migrationCount),
        createGzip(),
        createWriteStream(partialPath, { mode: 0o600, flush: true }),
      ),
    );
    const summary = await verifyBackupFile(partialPath);
    await rename(partialPath, path);
    return summary;
  } catch (cause) {
    await rm(partialPath, { force: true }).catch(() => {});
    const message = `The backup to ${path} failed, and no file was kept: ${(cause as Error).message}`;
    throw new TallybusError('service_unavailable', message, { cause });
  }
}

async function* generateLines(
  connection: PoolConnection,
  migrationCount: number,
): AsyncGenerator<string> {
  await connection.query('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ');
  await connection.query('START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY');
  yield formatBackupEntry({ type: 'header', format: 1, migrationCount });
  const schemaSql = readMigrations()
    .flatMap(({ sql }) => sql)
    .join('\n');
  const checksums: Record<string, string> = {};
  for (const [name, columns] of await listTableColumns(connection)) {
    // Restoring creates tables from the migrations, so another program's table cannot be included.
    if (name !== journalTable && !schemaSql.includes(`TABLE \`${name}\``)) continue;
    yield formatBackupEntry({ type: 'table', name, columns });
    const checksum = new TableChecksum();
    for await (const cells of streamTableRows(connection, name, columns)) {
      checksum.add(cells);
      yield formatBackupEntry({ type: 'row', cells });
    }
    checksums[name] = checksum.toString();
  }
  yield formatBackupEntry({ type: 'trailer', checksums });
}
