import { expect } from 'vitest';
import { call } from '../sales-script.ts';
import { field, newTenant, ownDatabase } from './admin-scene.ts';
import { expectAccessible, test } from './harness.ts';

test('the guide goes from nothing to a chart', async ({ open, stack }) => {
  const { url, reader } = await ownDatabase();
  const page = await open('/admin', { token: (await newTenant(stack)).token });

  stack.model.script(() => ({ text: 'ready' }));
  await field(page, 'Address').fill(stack.model.url);
  stack.model.models = [{ id: 'own-model', max_model_len: 8192 }];
  await page.getByRole('button', { name: 'List models' }).click();
  await field(page, 'Models of this endpoint').selectOption('own-model');
  expect(await field(page, 'Context window').inputValue()).toBe('8192');
  await field(page, 'API key').fill('sk-own');
  await page.keyboard.press('Enter');
  await page.getByText('did not call a tool').waitFor();
  await expectAccessible(page);
  stack.model.script(({ tools }) =>
    tools ? { toolCalls: [call('ping', {})] } : { text: 'ready' },
  );
  await page.getByRole('button', { name: 'Test and continue' }).click();

  await field(page, 'Name').fill('Bakery');
  await field(page, 'Address').fill(url);
  await field(page, 'User name').fill(reader.username);
  await field(page, 'Password').fill('wrong');
  await page.keyboard.press('Enter');
  await page.getByText('Could not connect').waitFor();
  await field(page, 'Password').fill(reader.password);
  await page.keyboard.press('Enter');

  await page.getByRole('checkbox', { name: 'orders' }).check();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Create the agent' }).click();

  const sql = 'SELECT product, SUM(amount) AS amount FROM orders GROUP BY product';
  const chart = { type: 'bar', x: 'product', y: ['amount'] };
  stack.model.script([{ toolCalls: [call('EchartsAgent', { sql, chart })] }]);
  await page.getByRole('button', { name: 'Draw a chart that sums up orders' }).click();
  await page
    .getByRole('img', { name: /^Chart/ })
    .getByText('Croissant')
    .waitFor();
  expect(stack.model.headers.at(-1)?.authorization).toBe('Bearer sk-own');
  expect(JSON.stringify(stack.model.requests.at(-1))).not.toContain('customers');
  await expectAccessible(page);

  await page.goto('/admin');
  await page.getByRole('link', { name: 'Bakery assistant' }).waitFor();
});

test('without a model, the guide ends in a chart from a drafted report', async ({
  open,
  stack,
}) => {
  const { url, reader } = await ownDatabase();
  const tenant = await newTenant(stack);
  await tenant.call('POST', '/agent/datasource', { name: '面包店', url, ...reader });
  const page = await open('/admin/start', {
    token: tenant.token,
    language: 'zh',
    narrow: true,
    dark: true,
  });
  await page.getByRole('button', { name: '暂不使用模型' }).click();
  await field(page, '数据源').selectOption({ label: '面包店' });
  await page.getByRole('button', { name: '继续', exact: true }).click();
  await page.getByRole('checkbox', { name: 'orders' }).check();
  await page.getByRole('button', { name: '创建智能体' }).click();
  await page
    .getByRole('button', { name: /^按product/i })
    .first()
    .click();
  await page.getByRole('img', { name: /^图表/ }).getByText('Croissant').waitFor();
  await expectAccessible(page);

  const [{ id: agentId, suggestedQuestions }] = await tenant.call(
    'GET',
    '/agent/agent/agentOptions',
  );
  expect(suggestedQuestions).toHaveLength(4);
  for (const content of [...suggestedQuestions, 'orders_count by month as a bar chart']) {
    expect((await stack.ask(content, { agentId }, tenant)).charts, content).toHaveLength(1);
  }
});

test('a second run creates a restricted agent, and a shared one keeps its tables', async ({
  open,
  stack,
}) => {
  const [tenant, { url, reader }] = await Promise.all([newTenant(stack), ownDatabase()]);
  const source = { name: 'Bakery', url, ...reader, allowedTables: ['orders'] };
  const dataSourceId = await tenant.call('POST', '/agent/datasource', source);
  const model = { modelName: 'own', apiHost: stack.model.url };
  const modelId = await tenant.call('POST', '/system/model', model);
  const shared = { agentName: 'Bakery assistant', modelId, dataSourceId };
  await tenant.call('POST', '/agent/agent', shared);

  const page = await open(`/admin/start?model=${modelId}&source=${dataSourceId}`, {
    token: tenant.token,
  });
  await page.getByRole('checkbox', { name: 'orders' }).uncheck();
  await page.getByRole('checkbox', { name: 'customers' }).check();
  await page.getByRole('button', { name: 'Create the agent' }).click();
  await page.getByText('only administrators can use it').waitFor();

  const { rows } = await tenant.call('GET', '/agent/agent/list?orderByColumn=id&isAsc=asc');
  expect(rows).toMatchObject([
    { agentName: 'Bakery assistant', roles: [], allowedTables: ['orders'] },
    { agentName: 'Bakery assistant 2', roles: ['admin'], allowedTables: ['customers'] },
  ]);
  const { allowedTables } = await tenant.call('GET', `/agent/datasource/${dataSourceId}`);
  expect(allowedTables).toEqual(['orders', 'customers']);
});
