import { readResult } from '@tallybus/authorization/results';
import { describeTable, listTables } from '@tallybus/contracts/sql';
import { openExport } from '@tallybus/contracts/sql-export';
import { auditEntries } from '@tallybus/store/tables/audit';
import { createPrivateDatabase } from '@tallybus/testing/private-database';
import { eq } from 'drizzle-orm';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { TestTool } from './test-tool.ts';

const [tool, database] = await Promise.all([TestTool.start(), createPrivateDatabase()]);
await database.connection.query(`
    CREATE TABLE orders (id BIGINT PRIMARY KEY, region VARCHAR(8) COMMENT '地区', amount DECIMAL(8,2));
    INSERT INTO orders VALUES (1, '华东', 0.10), (2, '华东', 1200.50), (3, '华南', 0.20);
    CREATE TABLE notes (id INT); CREATE TABLE secrets (id INT)`);
const login = { url: database.url, ...(await database.createReader()) };
const access = await tool.grant(login, { allowedTables: ['orders', 'notes'] });
afterAll(() => Promise.all([tool.stop(), database.drop()]));

test('a query is run, and its result is stored before the reply', async () => {
  const sql = 'SELECT region, SUM(amount) total FROM orders WHERE id < 9 GROUP BY 1 ORDER BY 2';
  const result = await tool.query(access, sql);
  expect(result).toMatchObject({
    sql,
    columns: [
      { name: 'region', type: 'text' },
      { name: 'total', type: 'decimal' },
    ],
    rows: [
      ['华南', '0.20'],
      ['华东', '1200.60'],
    ],
    truncated: false,
    filters: ['id < 9'],
  });
  expect((await readResult(tool.platform.store, access, result.id)).data).toEqual(result);
});

test('only allowed tables are listed and described', async () => {
  const { bus } = tool.platform;
  const { tables } = await bus.request(listTables, { access });
  expect(tables.map(({ name }) => name)).toEqual(['orders', 'notes']);
  await expect
    .poll(() => tool.schema(access))
    .toBe(
      `orders(id int PK, region text "地区" ['华东','华南'], amount decimal [0.10..1200.50]) ~3 rows\nnotes(id int) ~0 rows`,
    );
  const { definition } = await bus.request(describeTable, { access, table: 'orders' });
  expect(definition).toContain('amount decimal(8,2)');
  await expect(bus.request(describeTable, { access, table: 'secrets' })).rejects.toMatchObject({
    code: 'table_not_allowed',
  });
});

test("an agent narrows the source's allowlist, and cannot widen it", async () => {
  const narrowed = await tool.throughAgent(access, { allowedTables: ['notes', 'secrets'] });
  expect(await tool.schema(narrowed)).toMatch(/^notes\(id int\)( ~0 rows)?$/);
  for (const table of ['orders', 'secrets']) {
    await expect(tool.query(narrowed, `SELECT * FROM ${table}`)).rejects.toMatchObject({
      code: 'table_not_allowed',
    });
  }
});

test('after a long idle time, neither old columns nor old values are shown', async () => {
  await database.connection.query(
    "CREATE TABLE idle (a TEXT); INSERT INTO idle VALUES ('x'), ('x')",
  );
  const own = await tool.grant(login, { allowedTables: ['idle'] });
  await expect.poll(() => tool.schema(own)).toBe("idle(a text ['x']) ~2 rows");
  const later = (hours) => vi.setSystemTime(vi.getRealSystemTime() + hours * 3_600_000);
  onTestFinished(() => void vi.useRealTimers());

  await database.connection.query("UPDATE idle SET a = 'y'");
  later(1);
  expect(await tool.schema(own)).not.toContain("'x'");
  await database.connection.query('ALTER TABLE idle ADD b INT');
  later(2);
  expect(await tool.schema(own)).toContain('b int');
});

test.each([
  ['no_allowed_tables', () => tool.grant(login, {})],
  ['no_allowed_tables', () => tool.throughAgent(access, { allowedTables: [] })],
  ['no_data_source', () => ({ ...access, dataSourceId: '999999' })],
  ['forbidden', () => tool.asNewUser(access, { status: '1' })],
  ['agent_disabled', () => tool.throughAgent(access, { status: '1' })],
  ['address_refused', () => tool.grant(login, { allowedTables: ['notes'], trusted: false })],
  [
    'source_unavailable',
    () => tool.grant({ ...login, password: 'x' }, { allowedTables: ['notes'] }),
  ],
])('a query is refused as %s', async (code, arrange) => {
  await expect(tool.query(await arrange(), 'SELECT 1')).rejects.toMatchObject({ code });
});

describe('the audit entry is committed before rows are released', () => {
  const { bus, store } = tool.platform;
  const listEntries = ({ userId }) =>
    store.db.select().from(auditEntries).where(eq(auditEntries.actorId, userId));

  test('for each of many concurrent queries, and for an export', async () => {
    const user = await tool.asNewUser(access);
    const queryAndCheck = async () => {
      const { id } = await tool.query(user, 'SELECT 1');
      expect((await listEntries(user)).map(({ detail }) => detail.resultId)).toContain(id);
      return id;
    };
    const [resultId] = await Promise.all(Array.from({ length: 20 }, queryAndCheck));
    await bus.request(openExport, { identity: user, resultId, format: 'csv', whole: false });
    const entries = await listEntries(user);
    expect(entries).toHaveLength(21);
    expect(entries.filter(({ action }) => action === 'result.export')).toMatchObject([
      { target: `result:${resultId}`, detail: { format: 'csv' } },
    ]);
  });

  test('so a refused entry fails its own query or export, and no other', async () => {
    const user = await tool.asNewUser(access);
    const { id: resultId } = await tool.query(user, 'SELECT 1');
    await store.db.delete(auditEntries).where(eq(auditEntries.actorId, user.userId));
    await store.pool.query(
      `ALTER TABLE audit_entries ADD CONSTRAINT storable CHECK (actor_id <> ${user.userId})`,
    );
    onTestFinished(() => store.pool.query('ALTER TABLE audit_entries DROP CONSTRAINT storable'));
    const outcomes = await Promise.allSettled([
      tool.query(user, 'SELECT 1'),
      tool.query(access, 'SELECT 1'),
      bus.request(openExport, { identity: user, resultId, format: 'csv', whole: false }),
    ]);
    expect(outcomes.map(({ status }) => status)).toEqual(['rejected', 'fulfilled', 'rejected']);
  });

  test('so a lost connection fails the query, whose entry is inserted later', async () => {
    const user = await tool.asNewUser(access);
    const lockHolder = await store.pool.getConnection();
    onTestFinished(() => lockHolder.destroy());
    await lockHolder.query('LOCK TABLES audit_entries WRITE');
    const outcome = tool.query(user, 'SELECT 1').catch((error) => error);
    const blockedInsert = await vi.waitUntil(async () => {
      const [[process]] = await store.pool.query(`SELECT id FROM information_schema.processlist
        WHERE db = DATABASE() AND info LIKE 'INSERT INTO audit_entries%'`);
      return process;
    }, 20_000);
    await store.pool.query(`KILL ${blockedInsert.id}`);
    expect(await outcome).toMatchObject({ code: 'service_unavailable' });
    await lockHolder.query('UNLOCK TABLES');
    await vi.waitFor(async () => expect(await listEntries(user)).toHaveLength(1), 20_000);
  });
});

test('every query is audited, also those just before the service stops', async () => {
  const user = await tool.asNewUser(access);
  const queries = ['SELECT 1', 'DELETE FROM orders', 'SELECT nope FROM orders'];
  for (const sql of queries) await tool.query(user, sql).catch(() => {});
  await tool.stopService();
  const entries = await tool.platform.store.db
    .select()
    .from(auditEntries)
    .where(eq(auditEntries.actorId, user.userId))
    .orderBy(auditEntries.id);
  expect(entries.map(({ detail }) => detail.sql)).toEqual(queries);
  expect(entries.map(({ outcome }) => outcome)).toEqual(['ok', 'refused', 'failed']);
});
