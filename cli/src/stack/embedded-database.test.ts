import { createPrivateDatabase } from '@tallybus/testing/private-database';
import { expect, onTestFinished, test } from 'vitest';
import { prepareControlDatabase } from './embedded-database.ts';

test.each([
  ['an interrupted first migration is cleared', '', 0],
  ['a migrated database is kept', 'INSERT INTO __drizzle_migrations VALUES (1)', 2],
  ['a database without a journal is kept', 'DROP TABLE __drizzle_migrations', 1],
])('%s', async (_, change, tablesLeft) => {
  const { url, name, connection, drop } = await createPrivateDatabase();
  onTestFinished(drop);
  await connection.query(
    `CREATE TABLE __drizzle_migrations (id int); CREATE TABLE agents (id int); ${change}`,
  );

  await prepareControlDatabase(url, name);

  expect((await connection.query('SHOW TABLES FROM ??', [name]))[0]).toHaveLength(tablesLeft);
});
