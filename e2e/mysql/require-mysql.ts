import { createConnection } from 'mysql2/promise';

/** MariaDB also installs a `mysqld`, so only the server's own version tells them apart. */
export default async function requireMysql(): Promise<void> {
  const connection = await createConnection({ uri: process.env.TALLYBUS_TEST_DATABASE_URL });
  const [[{ version }]] = await connection
    .query('SELECT VERSION() AS version')
    .finally(() => connection.end());
  if (!version.startsWith('8.4.')) {
    throw new Error(
      `test:mysql requires MySQL 8.4, but the server's version is ${version}. Put the directory of MySQL's mysqld first on PATH, or set TALLYBUS_TEST_DATABASE_URL.`,
    );
  }
  console.info(`Testing on MySQL ${version}`);
}
