import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { field } from './admin-scene.ts';
import { expectAccessible, test } from './harness.ts';

const navigationLinks = (page: Page) => page.getByRole('navigation').locator('a[href^="/admin/"]');

/** Follows a link, and waits until its page has loaded all that it shows. */
async function follow(page: Page, href: string): Promise<void> {
  const title = await page.title();
  await page.locator(`a[href="${href}"]`).first().click();
  await expect.poll(() => page.title()).not.toBe(title);
  const loading = page.locator('[aria-label=Loading], .mantine-Skeleton-root');
  await expect.poll(() => loading.count()).toBe(0);
  expect(await page.getByRole('alert').allTextContents()).toEqual([]);
  await expectAccessible(page);
}

test('every page opens, and a record or the empty form of each list', async ({ open }) => {
  const page = await open('/admin/nowhere');
  await navigationLinks(page).first().waitFor();
  const pages = await navigationLinks(page).evaluateAll((all) => all.map((a) => a.pathname));
  expect(pages).toHaveLength(17);
  for (const path of pages) {
    await follow(page, path);
    const links = page.getByRole('main').locator(`a[href^="${path}/"]`);
    // The last is a stored record's if there is one, or else that of the empty form.
    if ((await links.count()) > 0) await follow(page, await links.last().getAttribute('href'));
  }
}, 180_000);

test('a role sees only what it may, and is refused nothing', async ({ open, stack }) => {
  const role = { roleKey: 'reviewer', permissions: ['agent:agent:list', 'agent:agent:query'] };
  await stack.client.call('POST', '/system/role', role);
  const { token } = await stack.addUser('reviewer', { roles: ['user', 'reviewer'] });
  const page = await open('/admin', { token });
  await page.getByRole('link', { name: 'Sales Report Assistant', exact: true }).first().waitFor();
  expect(await navigationLinks(page).allTextContents()).toEqual(['Agents', 'Runs']);
  expect(
    await page
      .getByRole('main')
      .getByLabel(/^Delete|^Export/)
      .count(),
  ).toBe(0);
  expect(await page.getByRole('link', { name: 'New agent' }).count()).toBe(0);

  await page.getByRole('link', { name: 'Sales Report Assistant', exact: true }).first().click();
  await page.getByText('You may read this, but not change it.').waitFor();
  expect(await field(page, 'Name').isDisabled()).toBe(true);
});
