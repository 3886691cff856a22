// Times queries on a million rows under a row filter, own or inherited, next to the same filter written by hand.
import { isDeepStrictEqual } from 'node:util';
import { createTestDatabase, type TestDatabase } from '@tallybus/sql/guard/test-database';
import { getOutcome, getPlan, numbersBelow } from '@tallybus/sql/guard/test-queries';
import { type Rows, testServers } from '@tallybus/sql/guard/test-servers';
import { createTestAccess, readTestCatalogue } from '@tallybus/sql-tool/access/test-access';
import setUp from '@tallybus/testing/global-set-up';
import { quantile } from '../quantile.ts';

const rowFilters = ['rep <> 7', 'rep IN (SELECT rep FROM grants)'];
const week = "o.day >= '2026-08-01' AND o.day < '2026-08-08'";
const queries = {
  'key lookup': 'SELECT * FROM orders o WHERE o.id = 500008',
  'key lookup that could fail': 'SELECT * FROM orders o WHERE o.id = 500008 AND EXP(amount) > 0',
  'key join that could fail': `SELECT p.amount FROM orders o JOIN orders p ON p.id = o.id
    WHERE o.id = 500008 AND EXP(p.amount) > 0`,
  report: `SELECT o.day, c.region, SUM(o.amount) AS total FROM orders o
    LEFT JOIN customers c ON c.id = o.customer WHERE ${week} GROUP BY o.day, c.region ORDER BY 1, 2`,
  'report with a comparison': `SELECT MAX(a), MAX(b) FROM (
    SELECT SUM(amount) AS a, NULL AS b FROM orders o WHERE ${week} UNION ALL
    SELECT NULL, SUM(amount) FROM orders o WHERE ${week.replaceAll('2026', '2025')}) parts`,
};

const tearDown = await setUp();
for (const { open } of testServers.filter(({ isMissing }) => !isMissing)) {
  const database = await createTestDatabase(open, (dialect) => {
    const mysql = { day: "'2025-01-01' + INTERVAL n DIV 1000 DAY", analyze: 'ANALYZE TABLE' };
    const postgres = { day: "DATE '2025-01-01' + n / 1000", analyze: 'ANALYZE' };
    const { day, analyze } = { mysql, mariadb: mysql, postgres }[dialect];
    return [
      'CREATE TABLE orders (id INT PRIMARY KEY, rep INT, customer INT, amount INT, day DATE)',
      `INSERT INTO orders SELECT n, n % 10, n % 997, CASE WHEN n = 7 THEN 42 ELSE n % 9 END, ${day}
        FROM ${numbersBelow(1e6)} numbers ORDER BY n`,
      'CREATE INDEX by_day ON orders (day)',
      'CREATE TABLE customers (id INT PRIMARY KEY, region INT)',
      `INSERT INTO customers SELECT n, n % 5 FROM ${numbersBelow(1000)} numbers`,
      'CREATE TABLE grants (rep INT PRIMARY KEY)',
      `INSERT INTO grants SELECT n FROM ${numbersBelow(10)} numbers WHERE n <> 7`,
      // A million lines inherit from a million orders, which inherit from the customers.
      'CREATE TABLE order_lines (id INT PRIMARY KEY, order_id INT, customer INT, amount INT, day DATE)',
      'INSERT INTO order_lines SELECT id, id, customer, amount, day FROM orders ORDER BY id',
      'CREATE INDEX lines_by_day ON order_lines (day)',
      'CREATE INDEX lines_by_order ON order_lines (order_id)',
      `${analyze} orders, order_lines, customers, grants`,
    ];
  });
  for (const rowFilter of rowFilters) {
    const guard = (sql: string): Promise<string> =>
      database.getText(sql, { orders: { rowFilter }, customers: {} });
    const permittedRows = `SELECT * FROM orders WHERE ${rowFilter}`;
    await measure(database, { label: rowFilter, table: 'orders', guard, permittedRows });
  }
  await measure(database, await createInheritedScenario(database));
  await database.drop();
}
await tearDown();

interface Scenario {
  label: string;
  /** Takes the place of `orders` in the queries. */
  table: string;
  guard(sql: string): Promise<string>;
  /** The same filter, written by hand. */
  permittedRows: string;
}

async function createInheritedScenario(database: TestDatabase): Promise<Scenario> {
  const { guard } = createTestAccess(await readTestCatalogue(database), {
    policies: [{ table: 'customers', rowFilter: 'id <> 7' }],
    relationships: [
      { from: 'orders.customer', to: 'customers.id', enabled: true, propagateFilters: true },
    ],
  });
  const permittedRows = `SELECT l.* FROM order_lines l JOIN orders o ON o.id = l.order_id
    JOIN customers c ON c.id = o.customer WHERE c.id <> 7`;
  return { label: 'inherited through two levels', table: 'order_lines', guard, permittedRows };
}

async function measure(database: TestDatabase, scenario: Scenario): Promise<void> {
  const { label, table, permittedRows } = scenario;
  const guard = (sql: string): Promise<string> =>
    scenario.guard(sql.replaceAll(' orders ', ` ${table} `));
  const results: Record<string, object> = {};
  for (const [name, sql] of Object.entries(queries)) {
    const text = await guard(sql);
    const byHand = sql.replaceAll(' orders ', ` (${permittedRows}) `);
    const guarded = await time(() => database.confined(text));
    const direct = await time(() => database.direct(byHand));
    const { scanned } = await getPlan(database, text);
    const usesIndex = !scanned.some((name) => name.startsWith('order'));
    const sameRows = isDeepStrictEqual(guarded.rows, direct.rows);
    results[name] = { 'guarded ms': guarded.ms, 'by hand ms': direct.ms, usesIndex, sameRows };
    if (!usesIndex || !sameRows) process.exitCode = 1;
  }
  // Order 7 is hidden, and only its amount is 42.
  const probe = 'SELECT id FROM orders WHERE id = 7 AND EXP(CASE amount WHEN 42 THEN 1000 END) > 0';
  const outcome = await getOutcome(database, await guard(probe));
  console.log(`${database.dialect}, ${label}; probing a hidden row gives`, outcome);
  console.table(results);
  if (!isDeepStrictEqual(outcome, [])) process.exitCode = 1;
}

async function time(query: () => Promise<Rows>): Promise<{ ms: number; rows: unknown }> {
  const { rows } = await query();
  const times: number[] = [];
  while (times.length < 7) {
    const start = performance.now();
    await query();
    times.push(performance.now() - start);
  }
  return { ms: Number(quantile(times, 0.5).toFixed(1)), rows };
}
