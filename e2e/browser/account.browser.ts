import { expect } from 'vitest';
import { expectAccessible, test } from './harness.ts';

test('conversations can be searched, renamed and deleted, on a phone', async ({ open, stack }) => {
  const user = await stack.addUser('tidier');
  await user.createSession('Stock levels');
  const sessionId = await user.createSession('Refund rates');
  const page = await open(`/c/${sessionId}`, { token: user.token, narrow: true });
  await page.getByRole('button', { name: 'Navigation' }).click();
  const titles = () =>
    page.getByRole('list', { name: 'Conversations' }).getByRole('link').allInnerTexts();
  await expect.poll(titles).toEqual(['Refund rates', 'Stock levels']);
  expect(await page.getByRole('link', { name: 'Administration' }).count()).toBe(0);

  await page.getByRole('button', { name: 'Options for Refund rates' }).click();
  await page.getByRole('menuitem', { name: 'Rename' }).click();
  await page.getByRole('textbox', { name: 'Name' }).fill('Returns');
  await page.keyboard.press('Enter');
  await page.getByLabel('Search conversations').fill('turn');
  await expect.poll(titles).toEqual(['Returns']);

  await page.getByRole('button', { name: 'Options for Returns' }).click();
  await page.getByRole('menuitem', { name: 'Delete' }).click();
  await page.getByRole('button', { name: 'Delete' }).click();
  await page.waitForURL('/new');
  expect((await user.call('GET', '/system/session/list')).rows).toMatchObject([
    { sessionTitle: 'Stock levels' },
  ]);
});

test('a link to a deleted conversation leads on to a new one', async ({ open, stack }) => {
  const sessionId = await stack.client.createSession('Short-lived');
  await stack.client.call('DELETE', `/system/session/${sessionId}`);
  const page = await open(`/c/${sessionId}`, { expectedErrors: /status of 404/ });
  await page.getByText('There is no such conversation').waitFor();
  await page.getByRole('main').getByRole('link', { name: 'New conversation' }).click();
  await page.getByLabel('Your question').waitFor();
});

test('a user makes and revokes a key, and changes their password', async ({ open, stack }) => {
  const [username, password, next] = ['keeper', crypto.randomUUID(), crypto.randomUUID()];
  await stack.client.call('POST', '/system/user', { userName: username, password });
  const logIn = (given) =>
    fetch(`${stack.url}/auth/login`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ username, password: given }),
    });
  const page = await open('/profile', {
    token: (await (await logIn(password)).json()).data.access_token,
  });

  await page.getByLabel('Name of the new key').fill('Reports job');
  await page.keyboard.press('Enter');
  const headers = { authorization: `Bearer ${await page.locator('pre').textContent()}` };
  const statusWithKey = async () =>
    (await fetch(`${stack.url}/system/user/getInfo`, { headers })).status;
  expect(await statusWithKey()).toBe(200);
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Revoke' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Revoke' }).click();
  await page.getByText('You have no API keys.').waitFor();
  expect(await statusWithKey()).toBe(401);

  await page.getByLabel('Current password').fill(password);
  await page.getByLabel('New password', { exact: true }).fill(next);
  await page.getByLabel('New password again').fill(next);
  await page.keyboard.press('Enter');
  await page.getByText('Your password is changed').waitFor();
  expect((await logIn(next)).status).toBe(200);
});
