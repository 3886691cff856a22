import { expect } from 'vitest';
import { august, augustRows, call } from '../sales-script.ts';
import { getRows } from './asking.ts';
import { test } from './harness.ts';

test('a conversation loads in under 300 KB, even with gzip alone', async ({ open, stack }) => {
  stack.model.script([
    { toolCalls: [call('SqlAgent', { sql: august })] },
    { text: '**华东** led.' },
  ]);
  const { sessionId } = await stack.ask('August, in words');
  const page = await open(`/c/${sessionId}`);
  expect(await getRows(page.getByRole('article'))).toEqual(augustRows);

  const loaded = await page.evaluate(() => performance.getEntries().map(({ name }) => name));
  const files = new Set(loaded.filter((url) => /\/(assets|c)\//.test(url)));
  const bytes = { gzip: 0, br: 0 };
  for (const encoding of ['gzip', 'br']) {
    for (const url of files) {
      const { headers } = await fetch(url, {
        method: 'HEAD',
        headers: { 'accept-encoding': encoding },
      });
      // The gateway generates the page, which is under 1 KB.
      expect(headers.get('content-encoding')).toBe(url.includes('/assets/') ? encoding : null);
      expect(headers.get('cache-control')).toMatch(
        url.includes('/assets/') ? /immutable/ : /max-age=0/,
      );
      bytes[encoding] += Number(headers.get('content-length'));
    }
  }
  console.info('First load, in bytes:', bytes);
  expect(bytes.gzip).toBeGreaterThan(100_000);
  expect(bytes.gzip).toBeLessThan(300_000);
});

test('pages and the API keep to their own paths', async ({ stack }) => {
  const get = (path) => fetch(stack.url + path, { headers: { accept: 'text/html' } });
  const page = await get('/admin/agents/7');
  expect(page.headers.get('content-type')).toContain('text/html');
  expect(page.headers.get('content-security-policy')).toContain("default-src 'self'");
  for (const path of ['/agent/nothing', '/assets/gone.js', '/assets/..%2F..%2Fpackage.json']) {
    const response = await get(path);
    expect([path, response.ok, (await response.json()).code]).toEqual([
      path,
      false,
      response.status,
    ]);
  }
});
