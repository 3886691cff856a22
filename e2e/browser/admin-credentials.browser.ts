import { expect } from 'vitest';
import { ownDatabase, save } from './admin-scene.ts';
import { expectAccessible, test } from './harness.ts';

test('a credential column is hidden until it is allowed on the page', async ({ open, stack }) => {
  const { url, reader } = await ownDatabase('ALTER TABLE customers ADD password_hash TEXT');
  const source = { name: 'shop', url, ...reader, allowedTables: ['customers'] };
  const id = await stack.client.call('POST', '/agent/datasource', source);
  const path = `/agent/datasource/${id}`;
  const listHidden = async () =>
    (await stack.client.call<{ hiddenCredentialColumns: string[] }>('POST', `${path}/test`))
      .hiddenCredentialColumns;
  expect(await listHidden()).toEqual(['customers.password_hash']);

  const page = await open(`/admin/sources/${id}`, { token: stack.client.token });
  await page.getByLabel('customers.password_hash').check();
  await expectAccessible(page);
  await save(page);
  expect(await listHidden()).toEqual([]);
  await stack.client.call('DELETE', path);
});
