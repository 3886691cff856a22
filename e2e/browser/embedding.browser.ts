import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { packagePath } from '@tallybus/runtime/package-path';
import { freePort } from '@tallybus/servers/free-port';
import { expect, onTestFinished } from 'vitest';
import { startDemoStack } from '../demo-stack.ts';
import { august, augustRows, call, chartAugust } from '../sales-script.ts';
import { ended, getLabels, getRows, send } from './asking.ts';
import { expectAccessible, test } from './harness.ts';

async function startExample(env): Promise<void> {
  const host = spawn(process.execPath, [packagePath('docs/examples/embed.mjs')], { env });
  onTestFinished(() => host.kill());
  await once(host.stdout, 'data');
}

test('the embedding example shows two users their own rows on another origin', async ({ open }) => {
  const [port, unlistedPort] = [await freePort(), await freePort()];
  const origin = `http://127.0.0.1:${port}`;
  const stack = await startDemoStack({ TALLYBUS_CORS_ORIGINS: origin });
  onTestFinished(() => stack.stop());
  const { client, agentId, model } = stack;
  const { dataSourceId: id } = await client.call('GET', `/agent/agent/${agentId}`);
  const policies = [{ table: 'demo_agent_sales_order', rowFilter: 'region IN (:user.regions)' }];
  await client.call('PUT', '/agent/datasource', { id, policies });
  const key = await client.call('POST', '/system/apikey', { name: 'host' });
  const env = { TALLYBUS_URL: stack.url, TALLYBUS_API_KEY: key.key, TALLYBUS_AGENT_ID: agentId };
  await startExample({ ...env, PORT: port });

  model.script(() => chartAugust);
  const page = await open(origin, { token: null, expectedErrors: /status of (401|502)/ });
  const eastTurn = await ended(await send(page, 'Chart it, please'));
  expect(await getRows(eastTurn)).toEqual([augustRows[0]]);
  await page.getByRole('link', { name: 'south' }).click();
  await page.waitForURL(/south/);
  const southTurn = await ended(await send(page, 'Chart it, please'));
  expect(await getRows(southTurn)).toEqual([augustRows[1], augustRows[3]]);
  expect(await getLabels(southTurn)).toEqual(expect.arrayContaining(['华南', '西部']));
  expect(await getLabels(southTurn)).not.toContain('华东');
  await expectAccessible(page);

  // Other attributes end the page's token, which the element must replace.
  const { key: token } = key;
  const body = JSON.stringify({ externalUserId: 'south', agentIds: [agentId] });
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  await fetch(`${stack.url}/auth/embed-token`, { method: 'POST', headers, body });
  await client.call('PUT', '/agent/datasource', { id, maxRows: 1 });
  model.script([
    { toolCalls: [call('SqlAgent', { sql: august })] },
    { text: '**华南** led with 98765. <img src=x> ![](https://images.invalid/a.png)' },
  ]);
  const proseTurn = await ended(await send(page, 'In words'));
  expect(await proseTurn.locator('strong').textContent()).toBe('华南');
  expect(await proseTurn.locator('img').count()).toBe(0);
  expect(await proseTurn.getByRole('note').allTextContents()).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/^Rows were cut/),
      expect.stringMatching(/98765/),
    ]),
  );
  await page.locator('tallybus-chat').evaluate((chat) => chat.setAttribute('theme', 'dark'));

  await startExample({ ...env, PORT: unlistedPort });
  const unlistedOrigin = `http://127.0.0.1:${unlistedPort}`;
  const unlisted = await open(unlistedOrigin, { token: null, expectedErrors: /CORS|ERR_FAILED/ });
  expect(await (await send(unlisted, 'Hello')).getByRole('alert').textContent()).toContain(
    `TALLYBUS_CORS_ORIGINS lists ${unlistedOrigin}`,
  );

  await client.call('DELETE', `/system/apikey/${key.id}`);
  expect(await (await send(page, 'Again')).getByRole('alert').textContent()).toMatch(
    /Log in first/,
  );
  await page.locator('tallybus-chat').evaluate((chat) => Object.assign(chat, { token: 'other' }));
  expect(await page.getByRole('article').count()).toBe(0);
});
