import { KnowledgeApi } from '@tallybus/testing/knowledge-api';
import { TestMcpServer } from '@tallybus/testing/mcp-server';
import { expect, onTestFinished } from 'vitest';
import { august, augustRows, call } from '../sales-script.ts';
import { ended, getRows, send } from './asking.ts';
import { expectAccessible, test } from './harness.ts';

test('a run carries on through a reload and a dropped connection', async ({ open, stack }) => {
  let release: () => void;
  const released = new Promise((resolve) => (release = resolve));
  const replies = [
    { reasoning: 'Sum the paid orders.', toolCalls: [call('SqlAgent', { sql: august })] },
    released.then(() => ({ text: '**华东** sold the most.' })),
  ];
  stack.model.script(() => replies.shift());
  const page = await open(`/new?with=agent:${stack.agentId}`);
  const turn = await send(page, 'Which region led, and why?');
  expect(await getRows(turn)).toEqual(augustRows);

  const sockets = [];
  let isDown = false;
  await page.routeWebSocket('/ws', (socket) => {
    if (isDown) return socket.close();
    socket.connectToServer();
    sockets.push(socket);
  });
  await page.reload();
  expect(await getRows(turn)).toEqual(augustRows);
  await turn.getByText('Query the data').waitFor();
  await turn.getByText('Working').waitFor();
  await turn.getByText('Reasoning').click();
  await turn.getByText('Sum the paid orders.').waitFor();

  isDown = true;
  await sockets[0].close();
  await page.getByText('The connection dropped').waitFor();
  release();
  isDown = false;
  await ended(turn);
  expect(await turn.locator('strong').allTextContents()).toEqual(['华东']);
  expect(await page.getByRole('table').count()).toBe(1);
  expect(await page.getByText('The connection dropped').count()).toBe(0);
});

test('plain chat can be stopped, and asked again after that or a failure', async ({
  open,
  stack,
}) => {
  stack.model.script([
    { text: 'Once upon a time there was', hangAfter: 5 },
    { status: 400, body: { error: { message: 'out of order' } } },
    { text: 'The end.' },
  ]);
  const page = await open('/new');
  await page.getByLabel('Who answers').selectOption('model:scripted');
  const turn = await send(page, 'Tell me a story');
  await turn.getByText('Once upon').waitFor();
  await page.getByRole('button', { name: 'Stop' }).click();
  await turn.getByText('Stopped before the answer was complete.').waitFor();

  await turn.getByRole('button', { name: 'Ask again' }).click();
  await turn.getByText('out of order').waitFor();
  await turn.getByRole('button', { name: 'Try again' }).click();
  await turn.getByText('The end.').waitFor();
  expect(stack.model.requests.at(-1).tools).toBeUndefined();
});

test('a tool waits for approval, also across a reload', async ({ open, stack }) => {
  const bank = await new TestMcpServer([
    { name: 'pay', readOnly: false, run: () => 'paid' },
  ]).start();
  onTestFinished(() => bank.stop());
  const tool = { name: 'Bank', type: 'REMOTE', configJson: { baseUrl: bank.url } };
  const mcpToolIds = [await stack.client.call('POST', '/mcp/tool', tool)];
  const agentId = await stack.copyAgent({ agentName: 'Banker', mcpToolIds });
  stack.model.script(({ tools, messages }) => {
    if (messages.at(-1).role === 'tool') return { text: 'It is paid.' };
    const pay = tools.find((it) => it.function.name.endsWith('pay'))?.function.name;
    return {
      toolCalls: [pay ? call(pay, { amount: '12.50' }) : call('WebSearchAgent', { task: 'Pay' })],
    };
  });

  const page = await open(`/new?with=agent:${agentId}`);
  const turn = await send(page, 'Pay the invoice');
  const card = page.getByRole('region', { name: 'This needs your approval' });
  await card.getByText('12.50').waitFor();
  await expectAccessible(page);
  await page.reload();
  await card.waitFor();
  expect(bank.calls).toEqual([]);

  await card.getByRole('button', { name: 'Approve' }).click();
  await (await ended(turn)).getByText('Approved').waitFor();
  expect(bank.calls).toEqual([{ name: 'pay', input: { amount: '12.50' } }]);
});

test('a workflow takes its inputs, and keeps them for the next question', async ({
  open,
  stack,
}) => {
  const sql = `SELECT paid_amount FROM demo_agent_sales_order
    WHERE region = {{inputs.region}} AND paid_amount >= {{inputs.least}} AND order_status = 'PAID'`;
  const inputs = {
    region: { type: 'text', label: 'Region', options: ['华东', '华南'] },
    least: { type: 'number', label: 'At least', default: 1000 },
  };
  const definition = { inputs, steps: [{ id: 'orders', kind: 'sql', sql }] };
  await stack.client.call('POST', '/agent/workflow', {
    name: 'Big orders',
    agentId: stack.agentId,
    definition,
  });

  const page = await open('/');
  await page.getByRole('link', { name: /^Big orders/ }).click();
  await page.getByRole('combobox', { name: 'Region' }).selectOption('华东');
  await page.getByLabel('At least').fill('1500.5');
  await page.keyboard.press('Enter');
  expect(await getRows(await ended(page.getByRole('article')))).toEqual([['2000.00']]);
  await page.reload();
  expect(await page.getByLabel('At least').inputValue()).toBe('1500.5');
});

test('a citation opens its passage, live and from history', async ({ open, stack }) => {
  const passage = 'Refunds take five working days.';
  const base = await KnowledgeApi.create(stack.client, { name: 'Refund policy' });
  await base.upload('refunds.txt', passage);
  await base.settled();
  const agentId = await stack.copyAgent({ agentName: 'Librarian', knowledgeIds: [base.id] });
  stack.model.script([{ text: 'Five days [1], not [7].' }]);

  const page = await open(`/new?with=agent:${agentId}`);
  await ended(await send(page, 'How long do refunds take?'));
  await page.getByRole('button', { name: 'Source 1' }).click();
  await page.getByRole('dialog', { name: 'refunds.txt' }).getByText(passage).waitFor();
  await page.reload();
  await page.getByRole('button', { name: '[1] refunds.txt' }).click();
  await page.getByRole('dialog').getByText(passage).waitFor();
  expect(await page.getByRole('button', { name: 'Source 7' }).count()).toBe(0);
});

test("a model's words cannot run script, load an image or draw a chart", async ({
  open,
  stack,
}) => {
  const image = `${stack.model.url}/seen.png`;
  const text = [
    `<img src="${image}" onerror="window.ran=1"><script>window.ran=1</script>`,
    `![pixel](${image}) [press](javascript:window.ran=1) **合计：**9600 &lt;b&gt;`,
    '3~5 单, 1~2 单; 4,100*2 to 3*4',
    '1. East\n1. West\n3. North',
    '```echarts\n{"series": [{"type": "pie", "data": [1]}]}\n```',
  ].join('\n\n');
  stack.model.script([{ text }]);

  const page = await open('/new?with=model:scripted');
  const turn = await ended(await send(page, 'Misbehave'));
  expect(await turn.innerText()).toContain('<script>window.ran=1</script>');
  expect(await turn.innerText()).toContain('pixel press 合计：9600 <b>');
  expect(await turn.innerText()).toContain('3~5 单, 1~2 单; 4,100*2 to 3*4');
  expect(await turn.locator('li[value="1"]').allInnerTexts()).toEqual(['East', 'West']);
  expect(await turn.locator('img, [role=img], script, a[href^=javascript]').count()).toBe(0);
  expect(await page.evaluate('window.ran')).toBeUndefined();
});
