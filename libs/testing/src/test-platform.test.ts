import { tenants } from '@tallybus/store/tables/tenants';
import { createConnection } from 'mysql2/promise';
import { expect, onTestFinished, test } from 'vitest';
import { createPrivateDatabase } from './private-database.ts';
import { startTestPlatform } from './test-platform.ts';

test('a platform has a migrated control database and JetStream', async () => {
  const { store, bus, stop } = await startTestPlatform();
  onTestFinished(stop);
  expect(await store.db.select().from(tenants)).toMatchObject([{ id: '000000' }]);
  await expect(bus.openRunLogs()).resolves.toBeDefined();
});

test('a reader can only read, and only its tables', async () => {
  const database = await createPrivateDatabase();
  onTestFinished(database.drop);
  await database.connection.query(
    "CREATE TABLE 订单 (地区 text); CREATE TABLE pay (n int); INSERT INTO 订单 VALUES ('华东😀')",
  );
  const account = await database.createReader(['订单']);
  const reader = await createConnection(Object.assign(new URL(database.url), account).href);
  onTestFinished(() => reader.end());

  expect((await reader.query('SELECT * FROM 订单'))[0]).toEqual([{ 地区: '华东😀' }]);
  await expect(reader.query('SELECT * FROM pay')).rejects.toThrow(/denied/);
  await expect(reader.query('DELETE FROM 订单')).rejects.toThrow(/denied/);
});
