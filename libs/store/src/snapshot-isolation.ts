import type { Pool } from 'mysql2/promise';

/**
 * With `innodb_snapshot_isolation`, the default since MariaDB 11.6.2, a transaction fails with
 * ER_CHECKREAD when it locks a row that changed after its first read. Transactions here expect
 * MySQL's behaviour: wait for the lock, then use the latest row.
 */
export function disableSnapshotIsolation({ pool }: Pool): void {
  pool.on('connection', (connection) => {
    // Queued ahead of the connection's first statement, which reports any connection error.
    // The error that is ignored here comes from MySQL and older MariaDB, which lack the variable.
    connection.query('SET SESSION innodb_snapshot_isolation = OFF', () => {});
  });
}
