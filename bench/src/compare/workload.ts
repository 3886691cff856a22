// One question in three sizes. Only its month differs, so a model writes equally long SQL for each.
import { deepStrictEqual } from 'node:assert';
import { randomBytes } from 'node:crypto';
import { urlOfDatabase } from '@tallybus/servers/database-url';
import { createConnection } from 'mysql2/promise';

export const table = 'demo_agent_sales_order';

const months = { 4: '2026-08', 100: '2026-04', 1000: '2026-06' };
export type Rows = keyof typeof months;
const sizes = Object.keys(months).map(Number) as Rows[];

export interface BarOption {
  xAxis: { data: string[] };
  series: { data: number[] }[];
}

export const demoQuestion =
  'Show paid sales by region for August 2026, sorted by amount descending, as a bar chart in CNY yuan';

export function questionFor(rows: Rows): string {
  return demoQuestion.replace('August 2026', months[rows]);
}

/** `serial` becomes an alias, so that no cache is helped by seeing the same text again. */
export function sqlFor(question: string, serial: number): string {
  const [, year, month] = /(\d{4})-(\d\d)/.exec(question) ?? [];
  const next = String(Number(month) + 1).padStart(2, '0');
  return `SELECT region, SUM(paid_amount) AS paid_amount, COUNT(*) AS order_count
FROM ${table} o${serial.toString(36).padStart(4, '0')}_
WHERE order_status = 'PAID' AND paid_at >= '${year}-${month}-01' AND paid_at < '${year}-${next}-01'
GROUP BY region
ORDER BY paid_amount DESC, region`;
}

/** Four rows have the demo's totals, so the question reader is held to the same chart. */
function getTotals(rows: Rows): [region: string, amount: number][] {
  if (rows === 4) return Object.entries({ 华东: 4000, 华南: 2400, 华北: 2000, 西部: 1200 });
  return Array.from({ length: rows }, (_, at) => [`区域${at + 1}`, 9000.25 - at * 7.5]);
}

const expected = new Map(sizes.map((rows) => [rows, getTotals(rows)]));

export function checkChart(option: BarOption | undefined, rows: Rows): void {
  const bars = option?.xAxis.data.map((region, at) => [region, option.series[0]?.data[at]]);
  deepStrictEqual(bars, expected.get(rows));
}

/** Each total is two paid orders, beside a cancelled one. Gives the URL of a SELECT-only account. */
export async function loadOrders(serverUrl: string): Promise<string> {
  const orders = sizes.flatMap((rows) =>
    getTotals(rows).flatMap(([region, amount]) => [
      [`${months[rows]}-03`, region, amount - 500, 'PAID'],
      [`${months[rows]}-17`, region, 500, 'PAID'],
      [`${months[rows]}-20`, region, 999, 'CANCELLED'],
    ]),
  );
  const url = new URL(urlOfDatabase(serverUrl, 'sales'));
  Object.assign(url, { username: 'sales', password: randomBytes(12).toString('hex') });
  const connection = await createConnection({ uri: serverUrl, multipleStatements: true });
  await connection.query(
    `CREATE DATABASE sales;
    CREATE TABLE sales.${table} (
      id BIGINT PRIMARY KEY AUTO_INCREMENT,
      paid_at DATETIME NOT NULL,
      region VARCHAR(32) NOT NULL,
      paid_amount DECIMAL(12, 2) NOT NULL COMMENT 'CNY yuan',
      order_status VARCHAR(16) NOT NULL COMMENT 'PAID or CANCELLED',
      INDEX (paid_at)
    ) COMMENT 'Sales orders';
    INSERT INTO sales.${table} (paid_at, region, paid_amount, order_status) VALUES ?;
    CREATE USER sales IDENTIFIED BY ?;
    GRANT SELECT ON sales.* TO sales`,
    [orders, url.password],
  );
  await connection.end();
  return url.href;
}
