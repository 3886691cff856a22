import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { loadService } from '@tallybus/cli/stack/services';
import { packagePath } from '@tallybus/runtime/package-path';
import { freePort } from '@tallybus/servers/free-port';
import { expect, onTestFinished } from 'vitest';
import { chartAugust } from '../sales-script.ts';
import { ended, getLabels, send } from './asking.ts';
import { test } from './harness.ts';
import { startReverseProxy } from './reverse-proxy.ts';

test.for([
  { prefix: '/bi', removesPrefix: true, setsPublicUrl: false },
  { prefix: '/tools/bi', removesPrefix: false, setsPublicUrl: true },
  // The API's own paths start with this prefix.
  { prefix: '/agent', removesPrefix: true, setsPublicUrl: true },
])('the product works under $prefix/', async (proxy, { stack, open }) => {
  const port = await freePort();
  const url = await startReverseProxy({ ...proxy, port });
  const env = { ...stack.env, TALLYBUS_PORT: String(port) };
  if (proxy.setsPublicUrl) env.TALLYBUS_PUBLIC_URL = url;
  const gateway = await (await loadService('gateway'))({ ...stack, env });
  onTestFinished(() => gateway.stop());
  stack.model.script(() => chartAugust);

  // The harness fails a test on any 404, which a request outside the prefix gets.
  const page = await open(proxy.removesPrefix ? `${url}/` : url, { token: null });
  await page.getByLabel('User name').waitFor();
  await page.evaluate((token) => localStorage.setItem('tallybus.token', token), stack.client.token);
  await page.goto(`${url}/new?with=agent:${stack.agentId}`);
  await ended(await send(page, 'Chart it, please'));
  expect(page.url().replace(/\d+$/, '')).toBe(`${url}/c/`);
  await page.reload();
  await expect.poll(() => getLabels(page.getByRole('article'))).toContain('华东');

  const baseId = await stack.client.call('POST', '/system/info', { name: proxy.prefix });
  onTestFinished(() => stack.client.call('DELETE', `/system/info/${baseId}`));
  await page.goto(`${url}/admin/knowledge/${baseId}`);
  const upload = page.waitForResponse(`${url}/system/attach/upload`);
  const file = { name: 'note.txt', mimeType: 'text/plain', buffer: Buffer.from('A note.') };
  await page.locator('input[type=file]').setInputFiles(file);
  expect((await upload).status()).toBe(200);

  await page.goto(`${url}/docs`);
  const link = await page
    .getByRole('paragraph')
    .getByRole('link')
    .evaluate(({ href }) => href);
  const { servers } = await (await fetch(link)).json();
  expect(servers).toEqual(proxy.setsPublicUrl ? [{ url }] : undefined);
  await page.close();

  const { stdout } = await promisify(execFile)(
    process.execPath,
    [
      packagePath('cli/src/main.ts'),
      'ask',
      '--url',
      `${url}/`,
      '--agent',
      stack.agentId,
      'Chart it',
    ],
    { env: { ...process.env, TALLYBUS_API_KEY: stack.client.token } },
  );
  expect(stdout).toContain('华东');
});
