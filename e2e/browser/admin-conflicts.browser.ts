import { expect } from 'vitest';
import { field, newTenant, save } from './admin-scene.ts';
import { expectAccessible, test } from './harness.ts';

test('a conflict keeps what was typed, and the audit log shows both values', async ({
  open,
  stack,
}) => {
  const tenant = await newTenant(stack);
  const user = { userName: 'east', password: 'first-password' };
  const id = await tenant.call('POST', '/system/user', user);
  const readAttributes = async () => (await tenant.call('GET', `/system/user/${id}`)).attributes;
  const page = await open(`/admin/users/${id}`, {
    token: tenant.token,
    expectedErrors: /status of 409/,
  });
  const typed = 'regions: [007, 1.10, 1e3, 8]';
  await field(page, 'Attributes').fill(typed);
  await tenant.call('PUT', '/system/user', { id, attributes: { regions: ['West'] } });

  // The second attempt is made after the page has loaded the newer revision.
  for (let attempt = 0; attempt < 2; attempt++) {
    const response = page.waitForResponse((it) => it.request().method() === 'PUT');
    await page.getByRole('button', { name: 'Save', exact: true }).click();
    expect((await response).status()).toBe(409);
    await page.getByRole('alert').getByText('regions: [West]').waitFor();
  }
  expect(await field(page, 'Attributes').inputValue()).toBe(typed);
  expect(await readAttributes()).toEqual({ regions: ['West'] });
  await expectAccessible(page);

  await page.getByRole('button', { name: 'Overwrite with my changes' }).click();
  await page.getByRole('main').getByText('Saved', { exact: true }).waitFor();
  expect(await readAttributes()).toEqual({ regions: ['007', '1.10', '1e3', 8] });
  await field(page, 'Attributes').fill('regions: [East]');
  await save(page);

  const rule = 'Its SQL is also in the audit log';
  await page.goto('/admin/runs');
  await page.getByText(rule).waitFor();
  await page.goto('/admin/audit');
  await page.getByText(rule).waitFor();
  await page.getByRole('button', { name: 'user.update' }).first().click();
  await page.getByRole('row', { name: /attributes.*"007".*East/ }).waitFor();
  await expectAccessible(page);
});

test('a rename that conflicts keeps the typed name, and names the stored one', async ({
  open,
  stack,
}) => {
  const tenant = await newTenant(stack);
  const id = await tenant.call('POST', '/system/session', { sessionTitle: 'Original' });
  const page = await open(`/c/${id}`, { token: tenant.token, expectedErrors: /status of 409/ });
  await page.getByRole('link', { name: 'Original' }).hover();
  await page.getByRole('button', { name: 'Options for Original' }).click();
  await page.getByRole('menuitem', { name: 'Rename' }).click();
  await page.getByRole('dialog').getByRole('textbox').fill('Typed');
  await tenant.call('PUT', '/system/session', { id, sessionTitle: 'Other tab' });
  await page.keyboard.press('Enter');
  await page.getByText('It is now named “Other tab”').waitFor();
  await page.keyboard.press('Enter');
  await page.getByRole('link', { name: 'Typed' }).waitFor();
});
