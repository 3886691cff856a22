import { defaultTenantId } from '@tallybus/contracts/identity';
import { createPrivateDatabase } from '@tallybus/testing/private-database';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { migrate } from './migrate.ts';
import { reseal, sealedColumns } from './reseal.ts';
import { Secrets } from './secrets.ts';
import { Store } from './store.ts';
import { dataSources } from './tables/data-sources.ts';
import { mcpTools } from './tables/mcp-tools.ts';
import { models } from './tables/models.ts';
import { runs } from './tables/runs.ts';
import { tenants } from './tables/tenants.ts';

const [oldKey, newKey, lostKey] = ['a', 'b', 'c'].map((letter) => letter.repeat(32));
const database = await createPrivateDatabase();
const store = new Store({
  TALLYBUS_DATABASE_URL: database.url,
  TALLYBUS_SECRET_KEY: newKey,
  TALLYBUS_FALLBACK_SECRET_KEY: oldKey,
});
const { db } = store;
await migrate(store);
afterAll(async () => {
  await store.close();
  await database.drop();
});

test('no sealed column is forgotten', async () => {
  const [columns] = await store.pool.query(
    "SELECT column_name FROM information_schema.columns WHERE table_schema = DATABASE() AND column_name LIKE 'sealed%'",
  );
  expect(columns).toHaveLength(sealedColumns.length);
});

test("every tenant's secrets move to the new key, and what cannot is reported", async () => {
  const old = new Secrets(oldKey);
  const tenantId = '000002';
  await db.insert(tenants).values({ id: tenantId, companyName: 'Second' });
  const connection = await store.pool.getConnection();
  onTestFinished(() => connection.release());
  // Only the secrets matter here, so the other columns take whatever their types give.
  await connection.query("SET sql_mode = '', foreign_key_checks = 0");
  const insert = (table, row) => connection.query(`INSERT IGNORE INTO ${table} SET ?`, [row]);
  await insert('data_sources', { tenant_id: defaultTenantId, sealed_password: old.seal('') });
  await insert('models', { tenant_id: tenantId, sealed_key: old.seal('钥匙') });
  const lost = new Secrets(lostKey).seal('lost');
  await insert('mcp_tools', { tenant_id: tenantId, name: 'a', sealed_config: old.seal('{}') });
  await insert('mcp_tools', { tenant_id: tenantId, name: 'b', sealed_config: lost });
  const job = JSON.stringify({ model: { sealedKey: old.seal('key') } });
  await insert('runs', { id: 'r', tenant_id: tenantId, active_session_id: 1, job });

  const unreadable = [`mcp_tools 2 of tenant ${tenantId}`];
  expect(await reseal(store)).toEqual({ resealed: 3, unreadable, olderRuns: 1 });
  const renewed = new Secrets(newKey);
  const read = async (column) =>
    (await db.select({ sealed: column }).from(column.table).orderBy(column.table.id)).map(
      ({ sealed }) => (sealed === lost ? 'untouched' : renewed.open(sealed)),
    );
  expect(await read(dataSources.sealedPassword)).toEqual(['']);
  expect(await read(models.sealedKey)).toEqual(['钥匙']);
  expect(await read(mcpTools.sealedConfig)).toEqual(['{}', 'untouched']);

  await db.update(runs).set({ activeSessionId: null });
  expect(await reseal(store)).toEqual({ resealed: 0, unreadable, olderRuns: 0 });
});
