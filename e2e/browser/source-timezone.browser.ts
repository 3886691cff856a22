import { expect, onTestFinished } from 'vitest';
import { field, ownDatabase, save } from './admin-scene.ts';
import { expectAccessible, test } from './harness.ts';

test("a source's test shows a time zone mismatch until the field is cleared", async ({
  open,
  stack,
}) => {
  const { url, reader } = await ownDatabase();
  const source = { name: 'timezone check', url: `${url}?serverTimezone=Asia/Shanghai`, ...reader };
  const id = await stack.client.call('POST', '/agent/datasource', { ...source, timezone: 'UTC' });
  onTestFinished(async () => void (await stack.client.call('DELETE', `/agent/datasource/${id}`)));
  const page = await open(`/admin/sources/${id}`, { token: stack.client.token });
  await page.getByRole('tab', { name: 'Connection' }).click();
  const testButton = page.getByRole('button', { name: 'Test the connection' });
  const warning = page.getByText('set to UTC, but the server is in Asia/Shanghai');
  await testButton.click();
  await warning.waitFor();
  await expectAccessible(page);

  await field(page, 'Time zone').fill('');
  await page.keyboard.press('Escape');
  await testButton.click();
  await page.getByText('Times are in Asia/Shanghai.').waitFor();
  expect(await warning.count()).toBe(0);
  await save(page);
  expect(await stack.client.call('GET', `/agent/datasource/${id}`)).toMatchObject({
    timezone: null,
  });
});
