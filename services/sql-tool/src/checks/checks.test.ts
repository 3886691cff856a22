import * as fc from 'fast-check';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { testServers } from '../test-databases.ts';
import { TestTool } from '../test-tool.ts';

const tool = await TestTool.start();
afterAll(() => tool.stop());

const allowedTables = ['customers', 'orders', 'items', 'payments'];
const buildSchema = (key: string, datetime: string) => `
  CREATE TABLE customers (id INT ${key}, name VARCHAR(40), country VARCHAR(9), email VARCHAR(40), score VARCHAR(9), code VARCHAR(9));
  CREATE TABLE orders (id INT ${key}, customer_id INT, status INT, fee INT, ordered_at ${datetime}, shipped_on DATE);
  CREATE TABLE items (id INT ${key}, order_id INT, kind VARCHAR(9), quantity INT);
  CREATE TABLE payments (id INT ${key}, order_id INT, amount INT);
  INSERT INTO customers VALUES (1, 'Acme', 'DE', 'a@example.com', '9', '009'), (2, 'Macmenamin Pubs', 'DE', 'b@example.com', '10', '010'), (3, 'Zenith', 'FR', NULL, '100', '100');
  INSERT INTO orders VALUES (1, 1, 1, 5, '2024-01-31 15:00:00', '2024-02-02'), (2, 2, 2, 8, '2024-01-10 00:00:00', '2024-01-12'), (3, NULL, 2, 8, '2024-02-01 09:00:00', NULL);
  INSERT INTO items VALUES (1, 1, 'a', 1), (2, 1, 'b', 2), (3, 1, 'c', 3), (4, 2, 'a', 4);
  INSERT INTO payments VALUES (1, 1, 2), (2, 1, 3), (3, 2, 8)`;

const withItems = 'FROM orders o JOIN items i ON i.order_id = o.id';
const withOrders = 'FROM customers c LEFT JOIN orders o ON o.customer_id = c.id';

/** The expected warning code, the query, and the only server kind that it applies to. */
const cases: [string, string, string?][] = [
  ['join_fan_out', `SELECT SUM(o.fee) ${withItems}`],
  ['join_fan_out', 'SELECT AVG(fee) FROM orders, items WHERE order_id = orders.id'],
  ['join_fan_out', `SELECT COUNT(o.id) ${withItems}`],
  ['join_fan_out', `SELECT COUNT(*) AS order_count ${withItems} WHERE i.quantity > 0`],
  [
    'join_fan_out',
    `SELECT o.status, COUNT(*) ${withItems} JOIN payments p ON p.order_id = o.id GROUP BY 1`,
  ],
  [
    'join_fan_out',
    `WITH a AS (SELECT o.fee AS f, i.kind ${withItems}), b AS (SELECT * FROM a) SELECT SUM(f) FROM b`,
  ],
  [
    'join_fan_out',
    'SELECT SUM(p.total) FROM (SELECT order_id, SUM(amount) total FROM payments GROUP BY 1) p JOIN items i USING (order_id)',
  ],
  [
    'join_fan_out',
    `SELECT (SELECT SUM(o.fee) ${withItems} WHERE o.customer_id = c.id) FROM customers c`,
  ],
  ['', `SELECT SUM(i.quantity * o.fee), MAX(o.fee), COUNT(DISTINCT o.id), COUNT(*) ${withItems}`],
  ['', `SELECT SUM(o.fee) ${withItems} WHERE i.kind = 'a'`],
  ['', `SELECT i.kind, SUM(o.fee) ${withItems} GROUP BY 1`],
  ['', `SELECT SUM(CASE WHEN i.kind = 'a' THEN o.fee ELSE 0 END) ${withItems}`],
  ['', `SELECT SUM(fee) FROM (SELECT DISTINCT o.id, o.fee ${withItems}) d`],
  ['missing_join_condition', 'SELECT c.name, o.fee FROM customers c, orders o WHERE c.id = 1'],
  [
    'missing_join_condition',
    'SELECT o.fee FROM orders o JOIN payments p ON o.fee = 5 OR p.amount = 2',
  ],
  ['', 'SELECT COUNT(DISTINCT c.id), MAX(o.fee) FROM customers c, orders o'],
  ['outer_join_filter', `SELECT c.name ${withOrders} WHERE o.id = 1 AND c.country = 'DE'`],
  ['', 'SELECT a.name, b.name FROM customers a, customers b'],
  ['', 'SELECT o.fee, t.total FROM orders o, (SELECT SUM(fee) total FROM orders) t'],
  ['', 'SELECT c.name, k.kind FROM customers c CROSS JOIN (SELECT DISTINCT kind FROM items) k'],
  ['unmatched_literal', "SELECT COUNT(*) FROM customers WHERE country = 'Germany'"],
  [
    'unmatched_literal',
    "WITH c AS (SELECT country AS land FROM customers) SELECT * FROM c WHERE land IN ('DE', 'France')",
  ],
  ['unmatched_literal', "SELECT id FROM items WHERE kind IN ('a', 'b', 'c', 'a', 'b', 'c', 'd')"],
  ['unmatched_literal', "SELECT SUM(CASE WHEN UPPER(name) = 'ACNE' THEN 1 END) FROM customers"],
  ['unmatched_literal', "SELECT id FROM orders WHERE status = 'paid'", 'mysql'],
  ['', "SELECT id FROM customers WHERE LOWER(country) IN ('de', 'fr') AND name <> ''"],
  [
    'range_end',
    "SELECT SUM(fee) FROM orders WHERE ordered_at BETWEEN '2024-01-01' AND '2024-01-31'",
  ],
  ['range_end', "SELECT id FROM (SELECT * FROM orders) o WHERE o.ordered_at <= DATE '2024-01-31'"],
  ['', "SELECT id FROM orders WHERE ordered_at <= '2024-01-10' AND shipped_on <= '2024-02-02'"],
  ['date_arithmetic', 'SELECT AVG(shipped_on - DATE(ordered_at)) FROM orders', 'mysql'],
  ['date_arithmetic', 'SELECT id FROM orders WHERE shipped_on > CURDATE() - 30', 'mysql'],
  ['date_arithmetic', 'SELECT id FROM orders WHERE shipped_on > 2024-01-20', 'mysql'],
  ['', "SELECT id FROM orders WHERE shipped_on > CURRENT_DATE - INTERVAL '30' DAY"],
  ['', 'SELECT shipped_on - DATE(ordered_at) FROM orders', 'postgres'],
  [
    'integer_division',
    'SELECT status, SUM(fee) / COUNT(*) * 100.0, 100 * COUNT(shipped_on) / 3 FROM orders GROUP BY 1',
    'postgres',
  ],
  ['integer_division', 'SELECT AVG(fee / status / 3) FROM orders WHERE fee / 2 > 0', 'postgres'],
  ['integer_division', 'SELECT SUM(fee) DIV 2 FROM orders', 'mysql'],
  ['', 'SELECT 1.0 * SUM(fee) / 2, SUM(fee) / 7, MAX(fee / 5 * 5) FROM orders'],
  ['not_in_null', 'SELECT name FROM customers WHERE id NOT IN (SELECT customer_id FROM orders)'],
  [
    'not_in_null',
    'SELECT name FROM customers c WHERE id NOT IN (SELECT customer_id FROM orders o WHERE o.fee > c.id)',
  ],
  [
    '',
    'SELECT name FROM customers WHERE id NOT IN (SELECT customer_id FROM orders WHERE status = 1)',
  ],
  ['null_comparison', 'SELECT id FROM orders WHERE shipped_on = NULL'],
  [
    'outer_join_filter',
    `SELECT c.name, COUNT(o.id) ${withOrders} WHERE o.status = 1 GROUP BY c.name`,
  ],
  ['', `SELECT c.name ${withOrders} WHERE o.id IS NULL OR o.status = 1`],
  ['', 'SELECT i.id FROM items i LEFT JOIN orders o ON o.id = i.order_id WHERE o.status = 1'],
  ['outer_join_count', `SELECT c.id, COUNT(*) ${withOrders} GROUP BY c.id`],
  ['numeric_text', 'SELECT name, score AS points FROM customers ORDER BY points DESC'],
  ['numeric_text', "SELECT name FROM customers WHERE score > '50'"],
  ['numeric_text', 'SELECT MAX(score) FROM customers'],
  ['', 'SELECT name FROM customers ORDER BY code, name'],
  ['ungrouped_column', 'SELECT name, MAX(id) FROM customers', 'mariadb'],
  [
    'ungrouped_column',
    'SELECT name, COUNT(*) n FROM customers GROUP BY country HAVING n > 1',
    'mariadb',
  ],
  ['', `SELECT c.name, COUNT(o.id) ${withOrders} GROUP BY c.id`, 'mariadb'],
];

const annotatedQueries = [
  "SELECT * FROM customers WHERE name LIKE '%e%' ORDER BY id",
  `SELECT c.name ${withOrders} GROUP BY c.name ORDER BY COUNT(o.id) DESC, c.name LIMIT 1`,
  'SELECT EXTRACT(YEAR FROM ordered_at) AS y, SUM(fee) FROM orders GROUP BY 1',
];

/** Orders, items and payments inherit the filter on customers. */
const restrictedSource = {
  allowedTables,
  sampleValues: true,
  policies: [
    { table: 'customers', rowFilter: 'id < 100', hiddenColumns: ['salary'], exemptRoles: [] },
  ],
  relationships: ['orders.customer_id', 'items.order_id', 'payments.order_id'].map((from) => ({
    from,
    to: `${from.split(/[._]/)[1]}s.id`,
  })),
};

/** Each value would refute, confirm or enter some finding if a probe could read it. */
const hiddenRowsArbitrary = fc.array(
  fc.record({
    name: fc.constantFrom('Acne', 'Acme Secret', 'Aaa'),
    country: fc.constantFrom('Germany', 'France', ' de', 'XX'),
    score: fc.constantFrom('7', '6000', 'n/a'),
    orderedAt: fc.constantFrom('2024-01-10 12:00:00', '2025-01-02 08:00:00'),
    kind: fc.constantFrom('a', 'd', ' A'),
    ownerId: fc.constantFrom(100, 101, null),
  }),
  { minLength: 6, maxLength: 12 },
);

function buildHiddenRows(rows, hasKeys: boolean): string {
  const inserts = rows.flatMap(({ name, country, score, orderedAt, kind, ownerId }, index) => {
    // Without declared keys, the hidden rows also repeat their ids.
    const id = 100 + (hasKeys ? index : index % 2);
    return [
      `INSERT INTO customers VALUES (${id}, '${name}', '${country}', 'x', '${score}', '${score}', NULL)`,
      `INSERT INTO orders VALUES (${id}, ${ownerId}, 1, ${index}, '${orderedAt}', NULL)`,
      `INSERT INTO items VALUES (${id}, 100, '${kind}', 1)`,
      `INSERT INTO payments VALUES (${id}, 100, 2)`,
    ];
  });
  return [
    ...allowedTables.map((table) => `DELETE FROM ${table} WHERE id >= 100`),
    ...inserts,
    `UPDATE customers SET salary = '${rows[0].score}'`,
  ].join(';');
}

for (const { kind, available, create } of testServers) {
  describe.skipIf(!available).each(['PRIMARY KEY', ''])(`${kind}, with key "%s"`, async (key) => {
    if (!available) return;
    const database = await create();
    afterAll(() => database.drop());
    await database.run(buildSchema(key, kind === 'mysql' ? 'DATETIME' : 'TIMESTAMP'));
    const access = await tool.grant(database.reader, {
      allowedTables,
      sampleValues: true,
      timezone: 'UTC',
    });
    const [{ version }] = await database.run('SELECT VERSION() AS version');
    const kinds = [undefined, kind, /MariaDB/.test(String(version)) && 'mariadb'];
    const listMessages = async (sql, user = access) => {
      const { checks, annotations = [] } = await tool.query(user, sql);
      return [...checks.filter(({ status }) => status !== 'passed'), ...annotations].map(
        ({ message }) => message,
      );
    };

    test.each(cases.filter(([, , only]) => kinds.includes(only)))('[%s] %s', async (code, sql) => {
      const { checks } = await tool.query(access, sql);
      const outcomes = checks
        .filter(({ status }) => status !== 'passed')
        .map((it) => `${it.status} ${it.code}`);
      expect([...new Set(outcomes)]).toEqual(code ? [`warning ${code}`] : []);
    });

    test('hidden rows and columns change no check and no annotation', {
      timeout: 120_000,
    }, async () => {
      const copy = await create();
      onTestFinished(() => copy.drop());
      await copy.run(`${buildSchema(key, kind === 'mysql' ? 'DATETIME' : 'TIMESTAMP')};
        ALTER TABLE customers ADD salary VARCHAR(9)`);
      const queries = [
        ...cases.filter(([, , only]) => kinds.includes(only)).map(([, sql]) => sql),
        ...annotatedQueries,
      ];
      const readOutcomes = async () => {
        // A new source has no cached facts.
        const user = await tool.grant(copy.reader, restrictedSource);
        const outcomes = [];
        for (const sql of queries) {
          const { checks, annotations } = await tool.query(user, sql);
          outcomes.push({ sql, checks, annotations });
        }
        return outcomes;
      };
      const expected = await readOutcomes();
      expect(JSON.stringify(expected)).toMatch(
        /Its values are 'DE', 'FR'.*like_matches.*limit_tie/,
      );
      const property = fc.asyncProperty(hiddenRowsArbitrary, async (rows) => {
        await copy.run(buildHiddenRows(rows, Boolean(key)));
        expect(await readOutcomes()).toEqual(expected);
      });
      const numRuns = Number(process.env.TALLYBUS_TEST_PROPERTY_RUNS ?? 2);
      await fc.assert(property, { seed: 20270108, numRuns, endOnFailure: true });
    });
    if (!key) return;

    test('a finding carries its evidence', async () => {
      expect(await listMessages(`SELECT SUM(o.fee) ${withItems}`)).toEqual([
        expect.stringContaining('turns 2 rows into 4, 2 times each'),
      ]);
      expect(
        await listMessages("SELECT id FROM customers WHERE country IN ('FR', 'Germany')"),
      ).toEqual(["No row has customers.country = 'Germany'. Its values are 'DE', 'FR'."]);
    });

    test('evidence quotes no contact value, and no value at all without sampleValues', async () => {
      expect(
        await listMessages("SELECT id FROM customers WHERE email = 'x' OR email LIKE 'a%'"),
      ).toEqual(["No row has customers.email = 'x'."]);
      const unsampled = await tool.grant(database.reader, { allowedTables, sampleValues: false });
      const sql =
        "SELECT name FROM customers WHERE country = 'Germany' OR name LIKE '%e%' ORDER BY score";
      expect((await listMessages(sql, unsampled)).join()).not.toMatch(/'DE'|Acme|'9'/);
    });

    test('annotations state what LIKE matched and the ties that LIMIT cut', async () => {
      expect(
        await listMessages("SELECT COUNT(*) FROM customers WHERE LOWER(name) LIKE '%acme%'"),
      ).toEqual([
        "The pattern '%acme%' matches 2 values of customers.name: 'Acme', 'Macmenamin Pubs'.",
      ]);
      const sql = `SELECT c.name ${withOrders} GROUP BY c.name ORDER BY COUNT(o.id) DESC, c.name LIMIT`;
      expect(await tool.query(access, `${sql} 1`)).toMatchObject({
        columns: [{ name: 'name' }],
        rows: [['Acme']],
        annotations: [
          {
            code: 'limit_tie',
            message: expect.stringMatching(/^1 more row ties.*'Macmenamin Pubs'/),
          },
        ],
      });
      expect(await listMessages(`${sql} 2`)).toEqual([]);
      expect(
        await listMessages('SELECT * FROM orders ORDER BY fee DESC, ordered_at LIMIT 1'),
      ).toEqual([]);
    });

    test('a series that includes the current year is annotated', async () => {
      const years =
        'SELECT EXTRACT(YEAR FROM CURRENT_DATE) - status + 1 AS order_year, SUM(fee) FROM orders';
      expect(await listMessages(`${years} GROUP BY 1`)).toEqual([
        expect.stringMatching(/^The year \d{4} is unfinished/),
      ]);
    });

    test('a last month whose rows end early, and a padded spelling, are reported', async () => {
      await database.run(`CREATE TABLE visits (visited_on DATE, city VARCHAR(9));
        INSERT INTO visits VALUES ('2006-01-30', 'Oslo'), ('2006-02-27', ' Oslo'), ('2006-03-08', 'Oslo')`);
      const user = await tool.grant(database.reader, {
        allowedTables: ['visits'],
        sampleValues: true,
      });
      const month = kind === 'mysql' ? 'LEFT(visited_on, 7)' : "DATE_TRUNC('month', visited_on)";
      const series = `SELECT ${month} AS m, COUNT(*) AS n FROM visits GROUP BY 1`;
      expect(await tool.query(user, series)).toMatchObject({
        columns: [{ name: 'm' }, { name: 'n' }],
        annotations: [{ message: expect.stringMatching(/2006-03.* is incomplete.*day 8 of 31/) }],
      });
      expect(await listMessages("SELECT COUNT(*) FROM visits WHERE city = 'Oslo'", user)).toEqual([
        expect.stringContaining("case or padding: ' Oslo'"),
      ]);
    });

    test('a probe that times out leaves its check not run', async () => {
      await database.run(
        `CREATE VIEW slow AS SELECT name FROM customers WHERE ${kind === 'mysql' ? 'SLEEP(9) = 0' : "pg_sleep(9)::text = ''"}`,
      );
      const user = await tool.grant(database.reader, {
        allowedTables: ['slow'],
        timeoutSeconds: 1,
      });
      const { checks } = await tool.query(
        user,
        "SELECT name FROM slow WHERE name = 'Zenith' LIMIT 0",
      );
      expect(checks).toMatchObject([{ code: 'unmatched_literal', status: 'not_run' }]);
    });
  });
}
