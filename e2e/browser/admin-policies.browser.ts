import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { field, newTenant, ownDatabase, save } from './admin-scene.ts';
import { expectAccessible, test } from './harness.ts';

const orderCustomer = 'orders.customer_id → customers.id';

/** A source in a new tenant, whose user `lyon` has the attribute `city`. */
async function createSource(stack, fields = {}, extraSql = '') {
  const [tenant, { url, reader }] = await Promise.all([newTenant(stack), ownDatabase(extraSql)]);
  const user = { userName: 'lyon', password: crypto.randomUUID(), attributes: { city: 'Lyon' } };
  await tenant.call('POST', '/system/user', user);
  const source = { name: 'Bakery', url, ...reader, allowedTables: ['customers', 'orders'] };
  const id = await tenant.call('POST', '/agent/datasource', { ...source, ...fields });
  return {
    path: `/admin/sources/${id}?tab=policies`,
    token: tenant.token,
    readSource: () => tenant.call('GET', `/agent/datasource/${id}`),
  };
}

function waitForItemText(page: Page, name: string, text: string | RegExp): Promise<void> {
  return page.getByRole('listitem', { name, exact: true }).getByText(text).waitFor();
}

async function chooseOption(page: Page, label: string, name: string): Promise<void> {
  await field(page, label).click();
  await page
    .getByRole('listbox', { name: label })
    .getByRole('option', { name, exact: true })
    .click();
}

async function expectOrderTotal(page: Page, total: string): Promise<void> {
  await page.getByRole('tab', { name: 'SQL console' }).click();
  await field(page, 'SQL').fill('SELECT SUM(amount) AS total FROM orders');
  await page.keyboard.press('Control+Enter');
  await page.getByRole('cell', { name: total }).waitFor();
  await page.getByRole('tab', { name: 'Policies' }).click();
}

test('a related table inherits a row filter until propagation is turned off', async ({
  open,
  stack,
}) => {
  const { path, token, readSource } = await createSource(stack);
  const page = await open(path, { token, expectedErrors: /status of 400/ });
  await waitForItemText(page, 'orders', 'No row filter');
  await chooseOption(page, 'Add a policy', 'customers');
  await field(page, 'Row filter').fill("town = 'Lyon'");
  await page.getByRole('alert').getByText(/town/).waitFor();
  await waitForItemText(page, orderCustomer, 'Foreign key · Propagates filters');

  await field(page, 'Row filter').fill("city = 'Lyon'");
  await waitForItemText(page, 'orders', "Inherited from customers city = 'Lyon'");
  await waitForItemText(page, 'orders', `Through ${orderCustomer}`);
  await expectAccessible(page);
  await save(page);
  await expectOrderTotal(page, '16.70');

  await field(page, `Propagation for ${orderCustomer}`).selectOption('Do not propagate');
  await waitForItemText(page, 'orders', 'No row filter');
  await save(page);
  expect((await readSource()).relationships).toEqual([
    { from: 'orders.customer_id', to: 'customers.id', enabled: true, propagateFilters: false },
  ]);
  await expectOrderTotal(page, '26.30');

  await field(page, `Propagation for ${orderCustomer}`).selectOption('Default');
  await waitForItemText(page, 'orders', 'Inherited from customers');
  await save(page);
  expect((await readSource()).relationships).toEqual([]);
});

test('the preview counts the rows of a user, under an added relationship and in a cycle', async ({
  open,
  stack,
}) => {
  const { path, token, readSource } = await createSource(
    stack,
    {
      allowedTables: ['customers', 'orders', 'refunds'],
      policies: [{ table: 'customers', rowFilter: 'city = :user.city', exemptRoles: ['admin'] }],
    },
    'CREATE TABLE refunds (id INT PRIMARY KEY, purchase INT); INSERT INTO refunds VALUES (1, 1), (2, 3), (3, 4)',
  );
  const page = await open(path, { token });
  await field(page, 'Preview as user').selectOption('admin');
  await waitForItemText(page, 'orders', '4 of 4 rows');
  await field(page, 'Preview as user').selectOption('lyon');
  await waitForItemText(page, 'customers', '1 of 2 rows');
  await waitForItemText(page, 'orders', '2 of 4 rows');
  await waitForItemText(page, 'refunds', '3 of 3 rows');

  async function addRelationship(from: string, to: string): Promise<void> {
    await chooseOption(page, 'Referencing column', from);
    await chooseOption(page, 'Referenced column', to);
    await page.getByRole('button', { name: 'Add the relationship' }).click();
  }
  await addRelationship('refunds.purchase', 'orders.id');
  await waitForItemText(page, 'refunds', '1 of 3 rows');

  await addRelationship('orders.id', 'refunds.purchase');
  await waitForItemText(page, 'refunds', /Withheld: .*cycle/);
  await waitForItemText(page, 'refunds.purchase → orders.id', 'Part of a cycle');
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Remove orders.id → refunds.purchase' }).click();
  await waitForItemText(page, 'refunds', '1 of 3 rows');
  await save(page);
  expect((await readSource()).relationships).toMatchObject([
    { from: 'refunds.purchase', to: 'orders.id', propagateFilters: true },
  ]);

  const chinesePage = await open(path, { token, language: 'zh', dark: true, narrow: true });
  await field(chinesePage, '以用户身份预览').selectOption('lyon');
  await waitForItemText(chinesePage, 'refunds', '可见 1 行，共 3 行');
  await expectAccessible(chinesePage);
});
