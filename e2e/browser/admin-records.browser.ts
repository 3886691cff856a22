import { expect } from 'vitest';
import { chartAugust } from '../sales-script.ts';
import { field, newTenant, save } from './admin-scene.ts';
import { expectAccessible, test } from './harness.ts';

test('an agent is made in the form, found in the market, and answers', async ({ open, stack }) => {
  const tenant = await newTenant(stack);
  await tenant.call('POST', '/system/model', { modelName: 'own', apiHost: stack.model.url });
  const page = await open('/admin/agents/new', {
    token: tenant.token,
    expectedErrors: /status of 400/,
  });
  await field(page, 'Name').fill('Team helper');
  await field(page, 'Prompt').fill('你是团队的问答助手。');
  await page.getByRole('button', { name: 'Save' }).click();
  await page.getByRole('alert').getByText('Model: required unless').waitFor();
  expect(await field(page, 'Model').getAttribute('aria-invalid')).toBe('true');
  await field(page, 'Model').selectOption({ label: 'own' });
  await page.getByRole('button', { name: 'Save' }).click();
  await page.getByRole('heading', { name: 'Team helper', level: 2 }).waitFor();
  await expectAccessible(page);

  stack.model.script([{ text: '我是团队的问答助手。' }]);
  await page.getByRole('link', { name: 'Back to the apps' }).click();
  await page.getByRole('link', { name: /Team helper/ }).click();
  await page.getByRole('main').getByRole('textbox').fill('Introduce yourself in one sentence.');
  await page.keyboard.press('Enter');
  await page.getByText('我是团队的问答助手。').waitFor();
  expect(JSON.stringify(stack.model.requests.at(-1))).toContain('你是团队的问答助手。');
  await page.reload();
  await page.getByText('我是团队的问答助手。').waitFor();
});

test("an edit keeps hidden fields, the key, and someone else's edit", async ({ open, stack }) => {
  const tenant = await newTenant(stack);
  const kept = { modelShow: 'Y', modelDimension: 8, extraBody: { top_p: 0.5 } };
  const model = { modelName: 'own', apiHost: stack.model.url, apiKey: 'k', remark: 'old', ...kept };
  const id = await tenant.call('POST', '/system/model', model);
  const page = await open(`/admin/models/${id}`, { token: tenant.token });
  await field(page, 'Remarks').fill('');
  await tenant.call('PUT', '/system/model', { id, modelDescribe: 'Theirs' });
  await save(page);
  const expected = { ...kept, hasSecret: true, remark: null, modelDescribe: 'Theirs' };
  expect(await tenant.call('GET', `/system/model/${id}`)).toMatchObject(expected);

  await page.getByRole('main').getByRole('link', { name: 'Models' }).click();
  await page.getByRole('button', { name: 'Delete own' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
  await page.getByText('No models yet').waitFor();
});

test('files are uploaded, a bad one says why, and a search finds the good one', async ({
  open,
  stack,
}) => {
  const page = await open('/admin/knowledge/new', { token: (await newTenant(stack)).token });
  await field(page, 'Name').fill('Handbook');
  await page.keyboard.press('Enter');
  const file = (name: string, text: string) => ({
    name,
    mimeType: 'text/plain',
    buffer: Buffer.from(text),
  });
  await page
    .locator('input[type=file]')
    .setInputFiles([
      file('refunds.md', '# Refunds\n\nA refund is paid within 14 days.'),
      file('broken.pdf', '%PDF-1.7 and nothing else'),
    ]);
  await page.getByRole('row', { name: /refunds\.md.*Ready/ }).waitFor();
  await page.getByRole('row', { name: /broken\.pdf.*not a readable.*Failed/ }).waitFor();
  await expectAccessible(page);

  await page.getByRole('tab', { name: 'Retrieval test' }).click();
  await field(page, 'Question').fill('When is a refund paid?');
  await page.keyboard.press('Enter');
  await page.getByRole('link', { name: /^refunds\.md/ }).click();
  expect(await field(page, 'Text').inputValue()).toContain('within 14 days');
});

test('a workflow is checked and drawn as it is typed', async ({ open }) => {
  const page = await open('/admin/workflows/new');
  await field(page, 'Definition').fill(
    'steps:\n  - {id: greet, kind: answer, text: Hi, next: nowhere}',
  );
  await page.getByRole('button', { name: /greet\.next/ }).waitFor();
  await field(page, 'Definition').fill('steps:\n  - {id: greet, kind: answer, text: Hi}');
  await page.getByText('No problems found').waitFor();
  await page.getByRole('button', { name: 'greet Answer' }).waitFor();
  await expectAccessible(page);
});

test('a run shows its SQL, links to its trace, and becomes an example', async ({ open, stack }) => {
  stack.model.script([chartAugust]);
  await stack.ask('How did August go?');
  const page = await open('/admin/runs');
  await page.getByRole('button', { name: 'How did August go?' }).first().click();
  const drawer = page.getByRole('dialog');
  await drawer.getByText('demo_agent_sales_order').waitFor();
  const trace = await drawer.getByRole('link', { name: 'Open the trace' }).getAttribute('href');
  expect(trace).toMatch(/\/trace\/[0-9a-f]{32}$/);
  await expectAccessible(page);
  await drawer.getByRole('button', { name: 'Save as example' }).click();
  await drawer.getByRole('button', { name: 'Saved as example' }).waitFor();
  const { rows } = await stack.client.call('GET', '/agent/example/list?question=How did August go');
  expect(rows).toHaveLength(1);
  await stack.client.call('DELETE', `/agent/example/${rows[0].id}`);
});
