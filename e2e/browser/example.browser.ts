import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { loadService } from '@tallybus/cli/stack/services';
import { packagePath } from '@tallybus/runtime/package-path';
import { expect, onTestFinished } from 'vitest';
import { augustRows, chartAugust } from '../sales-script.ts';
import { test } from './harness.ts';

test('the plain HTML example asks from another origin', async ({ stack, open }) => {
  const html = readFileSync(packagePath('docs/examples/ask.html'));
  const site = createServer((_, response) => response.end(html));
  await once(site.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${site.address().port}`;
  const env = { ...stack.env, TALLYBUS_CORS_ORIGINS: origin };
  const gateway = await (await loadService('gateway'))({ ...stack, env });
  onTestFinished(() => site.close() && gateway.stop());
  stack.model.script([chartAugust]);

  const page = await open(origin, { token: null });
  await page.getByLabel('Gateway').fill(`${gateway.url.replace('http', 'ws')}/ws`);
  await page.getByLabel('API key').fill(stack.client.token);
  await page.getByRole('button', { name: 'Ask' }).click();
  await page.getByText('Done.').waitFor();
  expect(await page.getByRole('cell').allTextContents()).toEqual(augustRows.flat());
});
