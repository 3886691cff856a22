import { TallybusError } from '@tallybus/contracts/errors';
import { defaultTenantId } from '@tallybus/contracts/identity';
import { packagePath } from '@tallybus/runtime/package-path';
import { type MigrationMeta, readMigrationFiles } from 'drizzle-orm/migrator';
import { drizzle } from 'drizzle-orm/mysql2';
import { migrate as applyMigrations } from 'drizzle-orm/mysql2/migrator';
import type { RowDataPacket } from 'mysql2/promise';
import { serverErrorCode } from './database.ts';
import { clearSocketTimeout } from './socket-timeout.ts';
import type { Store } from './store.ts';
import { tenants } from './tables/tenants.ts';

const migrationsFolder = packagePath('libs/store/migrations');
export const journalTable = '__drizzle_migrations';
const lockName = "MD5(CONCAT('tallybus.migrate.', DATABASE()))";

/** Brings the control database up to date. Replicas that start together take turns. */
export async function migrate(store: Store): Promise<void> {
  const connection = await store.pool.getConnection();
  clearSocketTimeout(connection.connection);
  try {
    const [[lock]] = await connection.query<RowDataPacket[]>(
      `SELECT GET_LOCK(${lockName}, 300) AS held, @@character_set_database AS charset`,
    );
    if (!lock?.held) throw new TallybusError('conflict', 'Another migration is still running.');
    // Tables take the database's character set, and a narrower one cannot hold every question.
    if (lock.charset !== 'utf8mb4') await connection.query('ALTER DATABASE CHARACTER SET utf8mb4');

    const db = drizzle(connection, { casing: 'snake_case' });
    await applyMigrations(db, { migrationsFolder });
    await db.insert(tenants).ignore().values({ id: defaultTenantId, companyName: 'Default' });
  } finally {
    // Closing the connection releases the lock.
    connection.destroy();
  }
}

export function readMigrations(): MigrationMeta[] {
  return readMigrationFiles({ migrationsFolder });
}

export function countAppliedMigrations({ pool }: Store): Promise<number> {
  return pool.query<RowDataPacket[]>('SELECT id FROM ??', [journalTable]).then(
    ([rows]) => rows.length,
    (error) => (serverErrorCode(error) === 'ER_NO_SUCH_TABLE' ? 0 : Promise.reject(error)),
  );
}

/** A database that a later version has migrated passes, as it must during a rolling upgrade. */
export async function requireMigrated(store: Store): Promise<void> {
  if ((await countAppliedMigrations(store)) >= readMigrations().length) return;
  const message = 'The control database needs migrating. Run: tallybus migrate';
  throw new TallybusError('service_unavailable', message);
}
