import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { guardQuery } from '../../guard/guard.ts';

const createTable = (name, columns) => [
  name,
  {
    name,
    columns: columns.split(' ').map((column) => ({ name: column, type: 'int' })),
    primaryKey: ['id'],
    hidesColumns: false,
  },
];
const tables = new Map([createTable('sales', 'id k v shop_id'), createTable('shops', 'id k')]);

async function analyze(sql, dialect = 'postgres') {
  const access = { dialect, schema: 'public', tables, foldsTableCase: false };
  return (await guardQuery({ sql, ...access })).lineage;
}
const isLastAdditive = async (sql, dialect?) =>
  (await analyze(sql, dialect)).additiveColumns.at(-1) ?? false;
const groupBy = (expression) => `SELECT k, ${expression} AS m FROM sales GROUP BY k`;
const sums = groupBy('SUM(v)');
const shopSums = '(SELECT shop_id, SUM(v) m FROM sales GROUP BY 1) t';

const additiveExpressions = [
  'SUM(v * id)',
  'COUNT(*) FILTER (WHERE v > 1)',
  'SUM(CASE WHEN v > 1 THEN 1 ELSE 0 END)',
  'ROUND(COALESCE(SUM(v), 0) / 100.0, 2)::numeric',
  '-SUM(v) + 2 * (COUNT(*) - SUM(id))',
  'CASE WHEN COUNT(*) > 0 THEN COUNT(v) END',
  '100.0 * SUM(v) / NULLIF((SUM(SUM(v)) OVER ()), 0)',
  'SUM(v) / (SELECT SUM(s.v) FROM sales s)',
];
const nonadditiveExpressions = [
  'AVG(v)',
  'MAX(v)',
  '(COUNT(DISTINCT v))',
  'SUM(DISTINCT v)',
  'SUM(v) / COUNT(*)',
  'SUM(v) * SUM(id)',
  '1 / SUM(v)',
  'SUM(v) + 1',
  'SUM(v) % 7',
  'ABS(SUM(v))',
  'COALESCE(SUM(v), 5)',
  'SUM(SUM(v)) OVER ()',
  'SUM(SUM(v)) OVER (ORDER BY k)',
  'SUM(v) / SUM(SUM(v)) OVER (PARTITION BY k)',
  'SUM(v) / ROW_NUMBER() OVER ()',
  'SUM(v) / (SELECT COUNT(*) FROM shops WHERE shops.k = sales.k)',
  'SUM(v) / CASE WHEN k = 1 THEN 2 ELSE 3 END',
];

test.each([
  ...additiveExpressions.map((expression) => [groupBy(expression), true]),
  ...nonadditiveExpressions.map((expression) => [groupBy(expression), false]),
  ['SELECT k, v FROM sales', false],
  [`WITH t(a, b) AS (${sums}) SELECT a, b FROM t`, true],
  [`SELECT s.k, t.m FROM shops s LEFT JOIN ${shopSums} ON t.shop_id = s.id`, true],
  [`SELECT s.k, t.m FROM sales s JOIN ${shopSums} ON t.shop_id = s.shop_id`, false],
  [`SELECT a.m - b.m FROM (${sums}) a JOIN (${sums}) b USING (k)`, true],
  [`SELECT k, m / total FROM (${sums}) a, (SELECT SUM(v) total FROM sales) b`, true],
  [`SELECT k, total FROM (${sums}) a, (SELECT SUM(v) total FROM sales) b`, false],
  [`SELECT DISTINCT m FROM (${sums}) t`, false],
  [`SELECT COUNT(*), m FROM (${sums}) t GROUP BY m`, false],
  [`${sums} UNION ALL SELECT 0, SUM(v) FROM sales`, false],
  [`SELECT k, SUM(m) FROM (${sums} UNION ALL ${sums}) t GROUP BY k`, true],
  ['SELECT k, SUM(v) FROM sales GROUP BY ROLLUP (k)', false],
  ['WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t) SELECT n FROM t', false],
])('the last column of %s is additive: %s', async (sql, expected) => {
  expect(await isLastAdditive(sql)).toBe(expected);
});

test('CTEs and subqueries preserve additivity at any depth', async () => {
  const wrappers = [
    (sql) => `SELECT * FROM (${sql}) t`,
    (sql) => `WITH t AS (${sql}) SELECT t.k, t.m FROM t`,
    (sql) => `SELECT k, SUM(m) m FROM (${sql}) t GROUP BY k`,
    (sql) => `SELECT a k, ROUND(b * 2, 1) m FROM (${sql}) t(a, b)`,
  ];
  const property = fc.asyncProperty(
    fc.constantFrom(...additiveExpressions, 'AVG(v)', 'COUNT(DISTINCT v)', 'SUM(v) / COUNT(*)'),
    fc.array(fc.constantFrom(...wrappers), { maxLength: 5 }),
    async (expression, layers) => {
      const sql = layers.reduce((inner, wrap) => wrap(inner), groupBy(expression));
      expect(await isLastAdditive(sql)).toBe(additiveExpressions.includes(expression));
    },
  );
  await fc.assert(property, { seed: 1 });
});

const ranked = 'SELECT k, SUM(v) m, RANK() OVER (ORDER BY SUM(v)) r FROM sales GROUP BY k';

test.each([
  [sums, Infinity],
  [`${sums} LIMIT 5`, 5],
  [`${sums} LIMIT ALL OFFSET 0`, Infinity],
  [`${sums} FETCH FIRST 3 ROWS WITH TIES`, 3],
  [`${sums} LIMIT 2 + 3`, 0],
  [`${sums} OFFSET 1`, 0],
  [`${sums} HAVING SUM(v) > 9`, 0],
  [`WITH t AS (${sums} LIMIT 5) SELECT k, SUM(m) FROM t GROUP BY k`, 0],
  [`WITH unused AS (${sums} LIMIT 5) ${sums}`, Infinity],
  [`SELECT * FROM (${ranked}) t WHERE r <= 5`, 0],
  [`SELECT * FROM (${sums}) t WHERE m > 9`, 0],
  [`SELECT * FROM (${sums}) t WHERE k > 9`, Infinity],
  ['SELECT k, SUM(v) FROM sales WHERE k IN (SELECT k FROM shops LIMIT 5) GROUP BY k', 0],
  ['SELECT k, SUM(v) FROM sales WHERE v = (SELECT k FROM shops LIMIT 1) GROUP BY k', Infinity],
])('%s is partial from %d rows', async (sql, expected) => {
  expect((await analyze(sql)).partialFromRowCount).toBe(expected);
});

test("MySQL's LIMIT with an offset, and WITH ROLLUP", async () => {
  expect((await analyze(`${sums} LIMIT 0, 5`, 'mysql')).partialFromRowCount).toBe(5);
  expect((await analyze(`${sums} LIMIT 5, 5`, 'mysql')).partialFromRowCount).toBe(0);
  expect(await isLastAdditive(`${sums} WITH ROLLUP`, 'mysql')).toBe(false);
});

test.each([
  ['SELECT k, v FROM sales', undefined],
  ['SELECT k, ROUND(v / id, 2) FROM sales', false],
  ['SELECT k, SUM(v / id) FROM sales GROUP BY k', true],
])('only a derived column has a known additivity: %s', async (sql, expected) => {
  expect((await analyze(sql)).additiveColumns.at(-1)).toBe(expected);
});
