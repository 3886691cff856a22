import { expect } from 'vitest';
import { expectAccessible, test } from './harness.ts';

test('a login keeps the address, and a logout ends it', async ({ open, stack }) => {
  const page = await open('/profile', { token: null, expectedErrors: /status of 401/ });
  await page.getByLabel('User name').fill('admin');
  await page.getByLabel('Password', { exact: true }).fill('not the password');
  await page.keyboard.press('Enter');
  await page.getByText('The user name or the password is wrong.').waitFor();
  await expectAccessible(page);

  await page.getByLabel('Password', { exact: true }).fill(stack.adminPassword);
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: /^Account/ }).click();
  expect(new URL(page.url()).pathname).toBe('/profile');
  const token = await page.evaluate(() => localStorage.getItem('tallybus.token'));

  await page.getByText('Dark').click();
  await page.getByText('中文').click();
  await expectAccessible(page);
  await page.getByRole('button', { name: '退出登录' }).click();
  await page.getByRole('heading', { name: '登录' }).waitFor();
  const headers = { authorization: `Bearer ${token}` };
  expect((await fetch(`${stack.url}/system/user/getInfo`, { headers })).status).toBe(401);
});

test('a login that has ended leads back to the form', async ({ open }) => {
  const page = await open('/', { token: 'ended', expectedErrors: /status of 401/ });
  await page.getByRole('heading', { name: 'Log in' }).waitFor();
});
