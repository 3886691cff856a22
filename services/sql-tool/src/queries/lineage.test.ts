import { runReport } from '@tallybus/contracts/reports';
import { changeConfiguration } from '@tallybus/store/configuration';
import { reports } from '@tallybus/store/tables/reports';
import { createPrivateDatabase } from '@tallybus/testing/private-database';
import { afterAll, expect, test } from 'vitest';
import { TestTool } from '../test-tool.ts';

const [tool, database] = await Promise.all([TestTool.start(), createPrivateDatabase()]);
afterAll(() => Promise.all([tool.stop(), database.drop()]));
await database.connection.query(`
  CREATE TABLE sales (id INT PRIMARY KEY, region VARCHAR(8), sold_on DATE, amount INT);
  INSERT INTO sales VALUES (1, 'East', '2024-02-01', 5), (2, 'West', '2024-02-02', 4), (3, 'North', '2024-01-03', 3)`);
const login = { url: database.url, ...(await database.createReader()) };
const access = await tool.grant(login, { allowedTables: ['sales'] });

const listAdditive = ({ columns }) => columns.filter((it) => it.additive).map(({ name }) => name);

test('a result is partial if it reaches its LIMIT', async () => {
  const sql = 'SELECT region, SUM(amount) total, AVG(amount) mean FROM sales GROUP BY 1 LIMIT';
  const limited = await tool.query(access, `${sql} 2`);
  expect([listAdditive(limited), limited.partial]).toEqual([['total'], true]);
  expect((await tool.query(access, `${sql} 100`)).partial).toBe(false);
});

test("a report's metrics decide what is additive, also when a pin runs its SQL", async () => {
  const { bus, store } = tool.platform;
  const metrics = {
    revenue: { aggregate: 'sum', column: 'amount', missing: 'zero' },
    orders: { aggregate: 'count' },
    regions: { aggregate: 'countDistinct', column: 'region' },
    mean: { aggregate: 'ratio', numerator: 'revenue', denominator: 'orders' },
  };
  const dimensions = { region: { column: 'region' } };
  const definition = { table: 'sales', time: { column: 'sold_on' }, metrics, dimensions };
  const [{ insertId }] = await changeConfiguration(store.db, access.tenantId, (db) =>
    db.insert(reports).values({ ...access, name: 'Sales', definition }),
  );
  const scope = { ...access, reportIds: [String(insertId)] };
  const runRequest = async (fields) => {
    const request = { metrics: ['revenue', 'regions', 'mean'], dimensions: ['region'], ...fields };
    return (await bus.request(runReport, { scope, request, language: 'en' })).result;
  };

  const compared = await runRequest({
    dimensions: ['month', 'region'],
    period: '2024-02',
    compare: 'previous_period',
  });
  for (const result of [compared, await tool.query(access, compared.sql)]) {
    expect(listAdditive(result)).toEqual(['revenue', 'revenue_previous', 'revenue_change']);
    expect(result.partial).toBe(false);
  }
  expect((await runRequest({ top: 2 })).partial).toBe(true);
  expect((await runRequest({ top: 9 })).partial).toBe(false);
  expect((await runRequest({ filters: { revenue: 5 } })).partial).toBe(true);
});
