import { quantile } from '../quantile.ts';
import { formatShare, type Rig } from './rig.ts';

const schema = `
  CREATE TABLE digits (d INT);
  INSERT INTO digits VALUES (0),(1),(2),(3),(4),(5),(6),(7),(8),(9);
  CREATE TABLE customers (id INT AUTO_INCREMENT PRIMARY KEY, name VARCHAR(40), country VARCHAR(2));
  INSERT INTO customers (name, country) SELECT MD5(RAND(1)), ELT(1 + a.d % 4, 'DE', 'FR', 'US', 'CN') FROM digits a, digits b, digits c, digits d;
  CREATE TABLE products (KEY (id)) AS SELECT a.d * 10 + b.d AS id, CONCAT('Category ', a.d) AS category FROM digits a, digits b;
  CREATE TABLE orders (id INT AUTO_INCREMENT PRIMARY KEY, customer_id INT, product_id INT, status VARCHAR(9), channel VARCHAR(20), amount DECIMAL(9, 2), ordered_at DATETIME, KEY (customer_id));
  INSERT INTO orders (customer_id, product_id, status, channel, amount, ordered_at)
  SELECT 1 + FLOOR(RAND(2) * 9990), a.d * 10 + b.d, ELT(1 + c.d % 3, 'paid', 'open', 'void'), ELT(1 + d.d % 3, 'web shop', 'web app', 'store'), RAND(3) * 500, '2024-01-01' + INTERVAL RAND(4) * 6e7 SECOND
  FROM digits a, digits b, digits c, digits d, digits e, digits f;
  ANALYZE TABLE customers, products, orders`;

const queries = {
  'filtered total':
    "SELECT SUM(amount) FROM orders WHERE status = 'paid' AND ordered_at >= '2025-01-01' AND ordered_at < '2025-02-01'",
  'monthly series':
    "SELECT DATE_FORMAT(ordered_at, '%Y-%m') m, SUM(amount) FROM orders WHERE status IN ('paid', 'open') GROUP BY 1 ORDER BY 1",
  'top five':
    'SELECT customer_id, SUM(amount) total FROM orders GROUP BY 1 ORDER BY total DESC LIMIT 5',
  'join on a key':
    "SELECT c.country, SUM(o.amount) FROM orders o JOIN customers c ON c.id = o.customer_id WHERE c.country <> 'US' GROUP BY 1 ORDER BY 1",
  'join without a unique key':
    "SELECT p.category, COUNT(*), AVG(o.amount) FROM orders o JOIN products p ON p.id = o.product_id WHERE o.status = 'void' GROUP BY 1",
  'outer join':
    'SELECT c.id, COUNT(o.id) n FROM customers c LEFT JOIN orders o ON o.customer_id = c.id GROUP BY c.id ORDER BY n LIMIT 20',
  'NOT IN':
    "SELECT COUNT(*) FROM customers WHERE id NOT IN (SELECT customer_id FROM orders WHERE status = 'paid')",
  LIKE: "SELECT SUM(amount) FROM orders WHERE channel LIKE '%web%'",
};

/** Prints the time that checks add to right queries, with no cached fact and with them. Returns whether the targets are met. */
export async function measureMillionRows(
  { database, grantDatabase, runQuery }: Rig,
  roundCount: number,
): Promise<boolean> {
  await database.connection.query(schema);
  const totals = { unchecked: 0, cold: 0, warm: 0 };
  const statuses: string[] = [];
  for (const [name, sql] of Object.entries(queries)) {
    const times = { unchecked: [] as number[], cold: [] as number[], warm: [] as number[] };
    for (let round = 0; round < roundCount; round++) {
      // A new source has no cached facts. The first queries open its connections.
      const access = await grantDatabase(database.name);
      await Promise.all(
        [1, 2, 3].map(() => runQuery(access, 'SELECT COUNT(*) FROM customers', true)),
      );
      for (const mode of ['unchecked', 'cold', 'warm'] as const) {
        const { durationMs, checks = [] } = await runQuery(access, sql, mode === 'unchecked');
        times[mode].push(durationMs);
        statuses.push(...checks.map(({ status }) => status));
      }
    }
    const [unchecked = 0, cold = 0, warm = 0] = Object.values(times).map((list) =>
      quantile(list, 0.5),
    );
    Object.assign(totals, {
      unchecked: totals.unchecked + unchecked,
      cold: totals.cold + cold,
      warm: totals.warm + warm,
    });
    printTimes(name, { unchecked, cold, warm });
  }
  printTimes('all', totals);
  const notRunCount = statuses.filter((status) => status === 'not_run').length;
  console.log(`Checks not run on a million rows: ${formatShare(notRunCount, statuses.length)}`);
  return totals.cold <= 1.3 * totals.unchecked && notRunCount <= 0.02 * statuses.length;
}

function printTimes(
  name: string,
  { unchecked, cold, warm }: Record<'unchecked' | 'cold' | 'warm', number>,
): void {
  const formatAdded = (time: number): string => `${(100 * (time / unchecked - 1)).toFixed(0)}%`;
  console.log(
    `${name}: ${unchecked.toFixed(0)} ms; checks add ${formatAdded(cold)} at first, then ${formatAdded(warm)}`,
  );
}
