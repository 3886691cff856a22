import { packagePath } from '@tallybus/runtime/package-path';
import { createPrivateDatabase } from '@tallybus/testing/private-database';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import { expect, onTestFinished, test } from 'vitest';

const migrationsFolder = packagePath('libs/store/migrations');

test("agents that used their tenant's source named agent keep it after the upgrade", async () => {
  const { connection, drop } = await createPrivateDatabase();
  onTestFinished(drop);
  const [released, ...later] = readMigrationFiles({ migrationsFolder });
  for (const statement of released.sql) await connection.query(statement);
  // Without strict mode, the columns that do not matter here get empty values.
  await connection.query(`
    SET SESSION sql_mode = '';
    INSERT INTO data_sources (id, tenant_id, name) VALUES (1, 'a', 'Agent'), (2, 'a', 'shop'), (3, 'b', 'shop');
    INSERT INTO agents (id, tenant_id, data_source_id) VALUES (1, 'a', NULL), (2, 'a', 2), (3, 'b', NULL)`);

  for (const statement of later.flatMap(({ sql }) => sql)) await connection.query(statement);

  const [rows] = await connection.query(
    'SELECT data_source_id AS id FROM agents ORDER BY agents.id',
  );
  expect(rows.map(({ id }) => id)).toEqual([1, 2, null]);
});
