import * as fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { createTestDatabase, type TestDatabase } from './test-database.ts';
import { testServers } from './test-servers.ts';

const policies = {
  orders: { rowFilter: 'region IN (:user.regions)', hidden: ['salary'] },
  items: { rowFilter: 'k IN (SELECT k FROM grants WHERE owner = :user.id)' },
  notes: {},
};

function setUp(): string[] {
  const rows = (seed: number) =>
    [...Array(12).keys()].map((id) => {
      const k = (id * seed) % 7 || 'NULL';
      const v = (id * 3 + seed) % 5 || 'NULL';
      return `(${id}, ${k}, ${v}, '${(id + seed) % 3 ? '华东' : '华南'}', ${id})`;
    });
  return [
    ...Object.keys(policies).flatMap((table, index) => [
      `CREATE TABLE ${table} (id INT PRIMARY KEY, k INT, v INT, region VARCHAR(9), salary INT)`,
      `INSERT INTO ${table} VALUES ${rows(index + 2)}`,
    ]),
    'CREATE TABLE grants (owner INT, k INT)',
    'INSERT INTO grants VALUES (1, 1), (1, 2), (1, 3), (1, 5), (2, 4)',
  ];
}

const removeForbidden = [
  "DELETE FROM orders WHERE region <> '华东'",
  'ALTER TABLE orders DROP COLUMN salary',
  'DELETE FROM items WHERE k IS NULL OR k NOT IN (1, 2, 3, 5)',
];

/** Fills a template's `%` marks with generated parts. */
const template = (text: string, ...parts: fc.Arbitrary<unknown>[]) =>
  fc
    .tuple(...parts)
    .map((values) => values.reduce<string>((sql, value) => sql.replace('%', String(value)), text));

const table = fc.constantFrom(...Object.keys(policies));
const number = fc.integer({ min: 0, max: 6 });
const comparison = fc.constantFrom('=', '<>', '<', '>=');

function condition(...aliases: string[]): fc.Arbitrary<string> {
  const column = template('%%', fc.constantFrom(...aliases), fc.constantFrom('id', 'k', 'v'));
  const simple = fc.oneof(
    template('% % %', column, comparison, fc.oneof(number, number, column)),
    template(
      '% %',
      column,
      fc.constantFrom('IS NULL', 'IS NOT NULL', 'NOT IN (1, 2)', 'IN (1, 3, 4)'),
    ),
    template('% NOT BETWEEN % AND %', fc.oneof(column, number), column, number),
    template('COALESCE(%, 0) + 1 > %', column, number),
  );
  return fc.oneof(
    simple,
    template('% AND %', simple, simple),
    template('% OR % AND %', simple, simple, simple),
    template('(% OR %) AND NOT (%)', simple, simple, simple),
  );
}

/** Every generated query has the columns id, k and v, so each can be the source of another. */
const { query } = fc.letrec<{ query: string; source: string }>((tie) => {
  const [inner, source] = [tie('query'), tie('source')];
  const join = fc.constantFrom('JOIN', 'LEFT JOIN', 'RIGHT JOIN');
  const [bare, a, ab] = [condition(''), condition('a.'), condition('a.', 'b.')];
  const pair = 'SELECT a.id, b.k, b.v FROM';
  return {
    source: fc.oneof({ maxDepth: 2 }, table, table, template('(%)', inner)),
    query: fc.oneof(
      { maxDepth: 2 },
      template('SELECT id, k, v FROM % WHERE %', table, bare),
      template(`${pair} % a % % b ON a.k = b.k AND % WHERE %`, source, join, source, ab, ab),
      template(`${pair} % a % % b ON a.k = b.k AND % ORDER BY a.id + 1`, table, join, table, ab),
      template(`${pair} % a % % b USING (k) WHERE k > % AND %`, table, join, table, number, ab),
      template(
        `${pair} % a % (% b % % c ON b.v = c.v AND %) ON a.k = c.k WHERE %`,
        table,
        join,
        table,
        join,
        table,
        condition('b.', 'c.'),
        condition('a.', 'b.', 'c.'),
      ),
      template(
        `${pair} % a % % b ON a.k = b.k % % c ON c.v = b.k WHERE %.k = % AND COALESCE(c.id, 1) > 0`,
        table,
        join,
        table,
        join,
        table,
        fc.constantFrom('a', 'b'),
        number,
      ),
      template(
        'SELECT a.id, a.k, MAX(b.v) AS v FROM % a % % b ON a.k = b.v GROUP BY a.id',
        table,
        join,
        table,
      ),
      template(
        'WITH orders AS (SELECT id, k, v FROM % a WHERE %) SELECT id, k, v FROM % a',
        table,
        a,
        table,
      ),
      template('SELECT MIN(id) AS id, k, MAX(v) AS v FROM % a WHERE % GROUP BY k', source, bare),
      template(
        'SELECT id, k, v FROM % a WHERE % AND k % (SELECT k FROM % b WHERE %)',
        source,
        a,
        fc.constantFrom('IN', 'NOT IN'),
        source,
        bare,
      ),
      template(
        'SELECT id, k, (SELECT MAX(b.v) FROM % b WHERE b.k = a.k AND %) AS v FROM % a',
        table,
        ab,
        source,
      ),
      template(
        'SELECT id, k, v FROM % a WHERE NOT EXISTS (SELECT 1 FROM % b WHERE b.id = a.k AND %)',
        source,
        table,
        ab,
      ),
      template('SELECT id, k, MAX(v) OVER (PARTITION BY k) AS v FROM % a WHERE %', source, a),
      template(
        'SELECT id, k, v FROM % a % SELECT id, k, v FROM % a WHERE %',
        source,
        fc.constantFrom('UNION', 'UNION ALL', 'EXCEPT', 'INTERSECT'),
        source,
        a,
      ),
      template(
        'WITH w AS (SELECT id, k, v FROM % a WHERE %) SELECT a.id, a.k, b.v FROM w a % % b ON a.k = b.k',
        source,
        a,
        join,
        table,
      ),
    ),
  };
});

for (const { server, open, isMissing } of testServers) {
  describe.skipIf(isMissing)(server, () => {
    let full: TestDatabase;
    let permitted: TestDatabase;
    const getRows = async (sql: string) => (await full.guarded(sql, policies)).rows.toSorted();
    const getPermittedRows = async (sql: string) => (await permitted.direct(sql)).rows.toSorted();

    beforeAll(async () => {
      [full, permitted] = await Promise.all([
        createTestDatabase(open, setUp),
        createTestDatabase(open, () => [...setUp(), ...removeForbidden]),
      ]);
    });
    afterAll(() => Promise.all([full.drop(), permitted.drop()]));

    it('gives any query the rows that it has on a copy with only the permitted data', async () => {
      let changedByPolicy = 0;
      const property = fc.property(query, async (sql) => {
        const expected = await getPermittedRows(sql);
        expect(await getRows(sql)).toEqual(expected);
        if ((await full.direct(sql)).rows.length !== expected.length) changedByPolicy++;
      });
      await fc.assert(property, { seed: 1, numRuns: 400 });
      expect(changedByPolicy).toBeGreaterThan(100);
    });

    it.each([
      'SELECT * FROM orders',
      'SELECT id FROM orders a WHERE k NOT IN (SELECT k FROM orders b WHERE COALESCE(v, 0) > 2)',
      'WITH totals AS (SELECT SUM(v) AS total FROM orders) SELECT total FROM totals',
      "SELECT id FROM orders WHERE region = '华南' OR 1 = 1",
      'WITH orders AS (SELECT * FROM orders) SELECT * FROM orders',
      'WITH ORDERS AS (SELECT id FROM orders) SELECT * FROM ORDERS',
      'WITH table_1 AS (SELECT * FROM orders), orders AS (SELECT 1) SELECT * FROM table_1',
      'WITH grants AS (SELECT 1 AS owner, 4 AS k) SELECT id FROM items',
      'WITH RECURSIVE grants AS (SELECT 1 AS owner, 4 AS k) SELECT id FROM items',
      'SELECT * FROM (WITH grants AS (SELECT 1 AS owner, 4 AS k) SELECT id FROM items) x',
    ])('shows only permitted data to %s', async (sql) => {
      expect(await getRows(sql)).toEqual(await getPermittedRows(sql));
      expect(await getRows(sql)).not.toEqual((await full.direct(sql)).rows.toSorted());
    });

    it('applies the policy to a table named with its schema', async () => {
      const rows = await getRows(`SELECT ${full.schema}.orders.id FROM ${full.schema}.orders`);
      expect(rows).toEqual(await getPermittedRows('SELECT id FROM orders'));
    });

    it.each([
      'SELECT id FROM orders ORDER BY salary',
      'SELECT id FROM orders o WHERE o.salary > 3',
      'SELECT (SELECT MAX(salary) FROM orders)',
    ])('has no hidden column for %s', async (sql) => {
      await expect(getRows(sql)).rejects.toThrow(/Unknown column|does not exist/);
    });

    it.each([
      'SELECT (SELECT MAX(id) FROM orders) FROM (SELECT 1 AS dropped) x',
      'SELECT (WITH w AS (SELECT 1) SELECT MAX(id) FROM orders) FROM (SELECT 1 AS dropped) x',
      'SELECT 1 FROM (SELECT 1 AS dropped) x WHERE 1 IN (WITH w AS (SELECT 1) SELECT a.id FROM orders a, orders b)',
    ])('does not let %s supply a column that a filter has lost', async (sql) => {
      const stale = { orders: { rowFilter: 'dropped = 1' } };
      await expect(full.guarded(sql, stale)).rejects.toThrow(/Unknown column|does not exist/);
    });
  });
}
