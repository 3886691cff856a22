import { expect } from 'vitest';
import { expectAccessible, test } from './harness.ts';

test('a tool signs in through the consent page, and the profile page revokes it', async ({
  open,
  stack,
}) => {
  // The tool is this stack's own /mcp, so one flow covers both directions.
  const configJson = { baseUrl: `${stack.url}/mcp` };
  const id = await stack.client.call('POST', '/mcp/tool', {
    name: 'OAuth',
    type: 'REMOTE',
    configJson,
  });
  const testTool = () => stack.client.call('POST', `/mcp/tool/${id}/test`);
  const page = await open(`/admin/tools/${id}`);
  await page.getByRole('button', { name: 'Sign in' }).click();
  await page.getByText('“Tallybus” requests access').waitFor();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Allow' }).click();
  await page.getByRole('button', { name: 'Sign out' }).waitFor();
  expect((await testTool()).success).toBe(true);

  await page.goto('/profile');
  const section = page.locator('section', { hasText: 'Connected applications' });
  await section.getByRole('button', { name: 'Revoke' }).waitFor();
  await section.getByRole('button', { name: 'Revoke' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Revoke' }).click();
  await page.getByText('No connected applications.').waitFor();
  expect((await testTool()).success).toBe(false);
  await stack.client.call('DELETE', `/mcp/tool/${id}`);
});
