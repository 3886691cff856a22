import * as fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Dialect } from '../dialects/quoting.ts';
import { createTestDatabase, type TestDatabase } from './test-database.ts';
import { getOutcome, getPlan, numbersBelow } from './test-queries.ts';
import { testServers } from './test-servers.ts';

const barrier = / (?:LIMIT 18446744073709551615|OFFSET 0)/g;

// Columns of many types, each with a value that is hard to convert to the others.
const awkwardOnMysql = {
  i: ['BIGINT UNSIGNED', '18446744073709551615'],
  n: ['DECIMAL(65, 0)', "'9e64'"],
  z: ['BIT(8)', '255'],
  f: ['DOUBLE', '1.7e308'],
  s: ['VARCHAR(20)', "'华😀 2026-13'"],
  l: ['VARCHAR(20) CHARACTER SET latin1', "'é'"],
  g: ['VARCHAR(20) CHARACTER SET gbk', "_gbk x'a140'"],
  u: ['VARCHAR(20) CHARACTER SET utf8mb3', "'华'"],
  e: ["ENUM('a', 'b')", "'b'"],
  d: ['DATE', "'0000-00-00'"],
  dt: ['DATETIME(6)', "'9999-12-31 23:59:59.999999'"],
  ts: ['TIMESTAMP NULL', "'2026-08-01'"],
  tm: ['TIME', "'-838:59:59'"],
  b: ['VARBINARY(4)', "x'fffe'"],
  j: ['JSON', "'[1]'"],
};
const awkwardOnPostgres = {
  i: ['bigint', '9223372036854775807'],
  n: ['numeric', '1e400'],
  f: ['real', "'NaN'"],
  s: ['text', "'华😀 2026-13'"],
  l: ['char(3) COLLATE "C"', "'é'"],
  p: ['text COLLATE "POSIX"', "'é'"],
  z: ['bit(2)', "B'11'"],
  d: ['date', "'5874897-12-31'"],
  dt: ['timestamp', "'294276-12-31 23:59:59'"],
  ts: ['timestamptz', "'infinity'"],
  b: ['bytea', "'\\xfffe'"],
  j: ['json[]', "ARRAY['[1]'::json]"],
};
const constants = `NULL; TRUE; -1; 1e308; 99999999999999999999; ''; 'a'; '华😀'; '华%\\\\'; '2026-13-45';
  '0000-00-00'; '2026-08-01'; x'ff'; '\\\\'; NOW(); CURRENT_DATE; DATE '9999-12-31'; CAST('x' AS DATE); EXP(1000)`;
const mysqlValues = `YEAR(d); DATE(d); DATE(s); WEEK(dt, 9); LAST_DAY(d); dt + INTERVAL 1 DAY;
  NOW() - INTERVAL 99999999999 YEAR; DATE_ADD(dt, INTERVAL 'x' DAY); DATE_FORMAT(d, '%Y-%m-01');
  DATE_FORMAT(dt, '%W华'); DATE_FORMAT('0000-00-00', '%Y-%m-01'); DATE_FORMAT(NOW(), '%Y-%m-01');
  CONVERT_TZ(dt, '+00:00', 'x'); EXTRACT(YEAR_MONTH FROM d); CAST(d AS DATETIME); i + 1`;
const postgresValues = `NOW() - INTERVAL '999 years'; NOW() + INTERVAL '300000 years'; i + 1;
  CURRENT_DATE - 9999; date_trunc('month', NOW()); date_trunc('x', NOW()); dt + INTERVAL '1 day'`;

function setUp(dialect: Dialect): string[] {
  const isPostgres = { mysql: false, mariadb: false, postgres: true }[dialect];
  const awkward = Object.entries(isPostgres ? awkwardOnPostgres : awkwardOnMysql);
  const day = isPostgres ? "DATE '2026-01-01' + id % 365" : "'2026-01-01' + INTERVAL id % 365 DAY";
  return [
    ...(isPostgres ? [] : ["SET sql_mode = ''"]),
    `CREATE TABLE awkward (amount INT, ${awkward.map(([name, [type]]) => `${name} ${type}`)})`,
    `INSERT INTO awkward VALUES (4242, ${awkward.map(([, [, value]]) => value)})`,
    'CREATE TABLE orders (id INT PRIMARY KEY, rep INT, amount INT, day DATE)',
    `INSERT INTO orders SELECT id, id % 10, CASE WHEN id = 7 THEN 4242 ELSE 1 END, ${day} FROM
      (SELECT n AS id FROM ${numbersBelow(10_000)} numbers) ids`,
    'CREATE INDEX by_day ON orders (day)',
    'CREATE TABLE items (id INT PRIMARY KEY, rep INT, price INT)',
    'INSERT INTO items SELECT id, rep, 5 FROM orders',
    'CREATE TABLE grants (rep INT)',
    `INSERT INTO grants SELECT n FROM ${numbersBelow(10)} reps WHERE n <> 7`,
    ...['orders', 'items', 'grants'].map((name) => `ANALYZE ${isPostgres ? '' : 'TABLE'} ${name}`),
  ];
}

// Order 7 is hidden. FAIL is an error on a row whose amount equals GUESS.
const probes = [
  'SELECT id FROM orders WHERE id = 7 AND FAIL > 0',
  'SELECT id FROM orders WHERE id BETWEEN 7 AND 8 AND FAIL > 0',
  'SELECT id FROM orders WHERE id < 9 AND (amount <> GUESS OR EXP(1000 + id) > 0)',
  'SELECT id FROM orders WHERE id < 9 ORDER BY FAIL',
  'SELECT FAIL AS x FROM orders WHERE id < 9 ORDER BY x',
  'SELECT FAIL FROM orders WHERE id = 7',
  'SELECT DISTINCT FAIL FROM orders WHERE id < 9',
  'SELECT FAIL AS x, COUNT(*) FROM orders WHERE id < 9 GROUP BY x',
  'SELECT SUM(FAIL), MAX(FAIL) FROM orders WHERE id = 7',
  'SELECT day, SUM(FAIL), COUNT(DISTINCT FAIL) FROM orders WHERE id < 9 GROUP BY day',
  'SELECT amount FROM orders WHERE id < 9 GROUP BY amount HAVING FAIL > 0 AND COUNT(*) > 0',
  'SELECT SUM(id) OVER (ORDER BY FAIL) FROM orders WHERE id < 9',
  'SELECT 1 FROM items i JOIN orders o ON o.id = i.id AND FAIL > 0 WHERE i.id = 7',
  'SELECT 1 FROM items i LEFT JOIN orders o ON o.id = i.id AND FAIL > 0 WHERE i.id = 7',
  'SELECT 1 FROM (SELECT id, FAIL AS x FROM orders) o WHERE id = 7 AND x > 0',
  'SELECT 1 FROM items WHERE id = 7 AND id IN (SELECT id FROM orders WHERE FAIL > 0)',
  'SELECT id FROM orders WHERE id = 7 AND (SELECT 1 FROM grants WHERE amount = GUESS) = 1',
];
const fail = 'EXP(CASE WHEN amount = GUESS THEN 1000 ELSE 1 END)';
const rowFilters = [
  'rep <> 7',
  'rep IN (SELECT rep FROM grants)',
  'EXISTS (SELECT 1 FROM grants g WHERE g.rep = orders.rep GROUP BY g.rep HAVING COUNT(*) > 0)',
];

for (const { server, open, isMissing } of testServers) {
  describe.skipIf(isMissing)(server, () => {
    const isPostgres = server === 'PostgreSQL';
    let database: TestDatabase;

    beforeAll(async () => {
      database = await createTestDatabase(open, setUp);
    });
    afterAll(() => database.drop());

    async function leaks(probe: string, rowFilter: string, edit = (text: string) => text) {
      const policies = { orders: { rowFilter }, items: {}, grants: {} };
      const text = edit(await database.getText(probe.replaceAll('FAIL', fail), policies));
      const wrong = await getOutcome(database, text.replaceAll('GUESS', '4243'));
      expect(wrong).toBeInstanceOf(Array);
      return String(await getOutcome(database, text.replaceAll('GUESS', '4242'))) !== String(wrong);
    }

    it.each(probes)('does not reveal a hidden row to %s', async (probe) => {
      for (const rowFilter of rowFilters) expect(await leaks(probe, rowFilter)).toBe(false);
    });

    it('would reveal it without the barrier', async () => {
      const leaking = [];
      for (const probe of probes) {
        const found = await leaks(probe, rowFilters[2], (text) => text.replace(barrier, ''));
        if (found) leaking.push(probe);
      }
      expect(leaking.length).toBeGreaterThan(2);
    });

    it('exempts only conditions that fail for every row or for none', async () => {
      const columns = Object.keys(isPostgres ? awkwardOnPostgres : awkwardOnMysql);
      const others = `${constants};${isPostgres ? postgresValues : mysqlValues}`.split(';');
      const value = fc.oneof(fc.constantFrom(...columns), fc.constantFrom(...others));
      const form = fc.constantFrom(
        'A = B',
        'A < B',
        'A IN (B, C)',
        'A BETWEEN B AND C',
        'A LIKE B',
        'A IS TRUE',
        'NOT A',
        ...(isPostgres ? [] : ['A <=> B']),
      );
      let exempt = 0;
      const property = fc.property(form, value, value, value, async (shape, A, B, C) => {
        const condition = shape.replace(/\b[ABC]\b/g, (name) => ({ A, B, C })[name]);
        const sql = `SELECT 1 FROM awkward WHERE amount <> GUESS OR ${condition}`;
        const textFor = (guess: string) =>
          database.getText(sql.replace('GUESS', guess), { awkward: { rowFilter: '1 = 1' } });
        const text = await textFor('4242');
        if (text.match(barrier)) return;
        exempt++;
        const onTheRow = await getOutcome(database, text);
        if (Array.isArray(onTheRow)) return;
        expect(await getOutcome(database, await textFor('4243')), condition).toBe(onTheRow);
      });
      await fc.assert(property, { seed: 1, numRuns: 2000 });
      expect(exempt).toBeGreaterThan(300);
    });

    it('sees a whole read in the plan of a query that no index serves', async () => {
      const text = await database.getText('SELECT * FROM orders WHERE amount = 2', { orders: {} });
      expect(await getPlan(database, text)).toEqual({ scanned: ['orders'], seeks: false });
    });

    const month = isPostgres ? "to_char(o.day, 'YYYY-MM')" : "DATE_FORMAT(o.day, '%Y-%m')";
    const oneDay = "o.day >= '2026-08-01' AND o.day < '2026-08-02'";
    it.each([
      'SELECT * FROM orders WHERE id = 8',
      'SELECT * FROM orders WHERE id = 8 AND EXP(amount) > 0',
      'SELECT o.amount * i.price FROM orders o JOIN items i ON i.id = o.id WHERE o.id = 8',
      'SELECT 1 FROM orders o LEFT JOIN items i ON i.id = o.id WHERE o.id = 8 AND EXP(i.price) > 0',
      `SELECT ${month} AS m, ROUND(SUM(o.amount * i.price) / COUNT(*), 2) FROM orders o
        JOIN items i ON i.id = o.id WHERE ${oneDay} AND i.price IN (5, 6)
        GROUP BY m HAVING COUNT(*) > 1 ORDER BY m`,
      `WITH days AS (SELECT day, SUM(amount) AS total FROM orders o WHERE ${oneDay} GROUP BY day)
        SELECT total / (SELECT amount FROM orders WHERE id = 8) FROM days`,
    ])('reads no table whole for %s', async (sql) => {
      for (const rowFilter of rowFilters.slice(0, 2)) {
        const text = await database.getText(sql, { orders: { rowFilter }, items: { rowFilter } });
        const { scanned, seeks } = await getPlan(database, text);
        expect(seeks).toBe(true);
        expect(scanned.filter((name) => name !== 'grants')).toEqual([]);
      }
    });
  });
}
