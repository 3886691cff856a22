import axe from 'axe-core';
import type { Page } from 'playwright-core';
import { test as base, expect } from 'vitest';
import { startDemoStack } from '../demo-stack.ts';
import { launchChromium } from './chromium.ts';

export interface Visit {
  /** The default is the administrator's. With null, nobody is logged in. */
  token?: string | null;
  language?: 'en' | 'zh';
  dark?: boolean;
  /** As on a phone. */
  narrow?: boolean;
  /** Console errors that the test provokes, such as `/status of 401/`. Any other fails it. */
  expectedErrors?: RegExp;
}

/** Gives a test the shared `stack`, and `open(path)` for a page in a browser profile of its own. */
export const test = base.extend<{
  stack: Awaited<ReturnType<typeof startDemoStack>>;
  browser: Awaited<ReturnType<typeof launchChromium>>;
  open(path: string, visit?: Visit): Promise<Page>;
}>({
  stack: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
    async ({}, use) => {
      const stack = await startDemoStack({
        TALLYBUS_ADDRESS_LOGINS_PER_MINUTE: '1000',
        // For a tenant other than the operator's to reach the tests' own model and database.
        TALLYBUS_ALLOWED_HOSTS: '127.0.0.1',
        TALLYBUS_TRACE_URL: 'https://traces.invalid/trace/{traceId}',
      });
      await use(stack);
      await stack.stop();
    },
    { scope: 'worker' },
  ],

  browser: [
    // biome-ignore lint/correctness/noEmptyPattern: as above
    async ({}, use) => {
      const browser = await launchChromium();
      await use(browser);
      await browser.close();
    },
    { scope: 'worker' },
  ],

  async open({ stack, browser, task }, use) {
    const problems: string[] = [];
    await use(async (path, visit = {}) => {
      const { token = stack.client.token, language, dark, narrow, expectedErrors } = visit;
      const localStorage = token ? [{ name: 'tallybus.token', value: token }] : [];
      const context = await browser.newContext({
        baseURL: stack.url,
        locale: language === 'zh' ? 'zh-CN' : 'en-US',
        colorScheme: dark ? 'dark' : 'light',
        reducedMotion: 'reduce',
        viewport: narrow ? { width: 390, height: 800 } : { width: 1280, height: 800 },
        storageState: { cookies: [], origins: [{ origin: stack.url, localStorage }] },
      });
      context.setDefaultTimeout(20_000);
      context.on('weberror', (error) => problems.push(String(error.error().stack)));
      context.on('console', (message) => {
        const text = `${message.text()} (${message.location().url})`;
        if (message.type() === 'error' && !expectedErrors?.test(text)) problems.push(text);
      });
      context.on('request', (request) => {
        const isRemote = /^https?:\/\/(?!127\.0\.0\.1:)/.test(request.url());
        if (isRemote) problems.push(`A request to another host: ${request.url()}`);
      });
      const page = await context.newPage();
      await page.goto(path);
      return page;
    });
    if (task.result?.state === 'fail') {
      const pages = browser.contexts().flatMap((context) => context.pages());
      for (const page of pages) console.info(await page.locator('body').ariaSnapshot());
    }
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(problems).toEqual([]);
  },
});

/** Fails on any serious or critical finding of axe in the page as it is now. */
export async function expectAccessible(page: Page): Promise<void> {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(`(async () => {
    // A colour in mid-fade would be judged as it is.
    const fading = document.getAnimations().filter((it) => it instanceof CSSTransition);
    await Promise.allSettled(fading.map((it) => it.finished));
    return axe.run({ resultTypes: ['violations'] });
  })()`);
  const findings = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
  expect(findings).toEqual([]);
}
