import { TallybusClient } from '@tallybus/client/client';
import { createPrivateDatabase } from '@tallybus/testing/private-database';
import type { Locator, Page } from 'playwright-core';
import { onTestFinished } from 'vitest';

/** An input by its whole label, whether or not that is marked as required. */
export function field(page: Page, label: string): Locator {
  return page
    .getByLabel(new RegExp(`^${label}( \\*)?$`))
    .and(page.locator('input, select, textarea'));
}

export async function save(page: Page): Promise<void> {
  await page.getByRole('button', { name: 'Save', exact: true }).click();
  await page.getByRole('main').getByText('Saved', { exact: true }).waitFor();
}

/** The administrator of a tenant that has nothing yet, so that other tests' records stay as they are. */
export async function newTenant(stack: { url: string; client: TallybusClient }) {
  const password = crypto.randomUUID();
  const id = await stack.client.call<string>('POST', '/system/tenant', {
    companyName: 'Bakery',
    password,
  });
  const client = new TallybusClient({ url: stack.url });
  await client.login('admin', password, id);
  onTestFinished(() => client.close());
  return client;
}

export async function ownDatabase(extraSql = '') {
  const database = await createPrivateDatabase();
  onTestFinished(() => database.drop());
  await database.connection.query(`
    CREATE TABLE customers (id INT PRIMARY KEY, city VARCHAR(40), phone VARCHAR(20));
    CREATE TABLE orders (id INT PRIMARY KEY, product VARCHAR(40), amount DECIMAL(8, 2),
      ordered_at DATETIME, customer_id INT, FOREIGN KEY (customer_id) REFERENCES customers (id));
    INSERT INTO customers VALUES (1, 'Lyon', '555-01'), (2, 'Nice', '555-02');
    INSERT INTO orders VALUES (1, 'Croissant', 12.50, '2026-07-03', 1), (2, 'Baguette', 4.20, '2026-08-04', 1),
      (3, 'Croissant', 7.50, '2026-08-05', 2), (4, 'Baguette', 2.10, '2026-08-09', 2)`);
  if (extraSql) await database.connection.query(extraSql);
  const url = `mysql://${new URL(database.url).host}/${database.name}`;
  return { url, reader: await database.createReader() };
}
