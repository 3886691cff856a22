import { buffer } from 'node:stream/consumers';
import { expect } from 'vitest';
import { august, augustRows, barChart, call, chartAugust, salesSql } from '../sales-script.ts';
import { ended, getLabels, getRows, send, showView } from './asking.ts';
import { expectAccessible, test } from './harness.ts';

const regions = augustRows.map(([region]) => region);
const drawn = expect.arrayContaining([...regions, '4,000', '2,400', '2,000', '1,200']);
const step = (name, args) => ({ toolCalls: [call(name, args)] });

test('a sales report goes from a table to a chart, and is there after a reload', async ({
  open,
  stack,
}) => {
  const { token } = await stack.addUser('seller');
  const page = await open('/', { token });
  await page.getByRole('heading', { name: 'Sales Report Assistant', exact: true }).waitFor();
  await expectAccessible(page);
  await page.locator(`a[href$="agent%3A${stack.agentId}"]`).click();
  const title = '2026 年 8 月各地区已支付销售额';
  stack.model.script([
    step('SqlAgent', { sql: august, final: true }),
    step('ChartGenerationAgent', { chart: { ...barChart, title } }),
    step('SqlAgent', { sql: salesSql('2026-10-01', '2026-11-01'), final: true }),
    { text: 'October has no orders.' },
    step('EchartsAgent', { sql: salesSql('2026-09-01', '2026-10-01'), chart: barChart }),
  ]);

  const table = await ended(await send(page, '请由 SqlAgent 查询 8 月各地区销售额'));
  expect(await getRows(table)).toEqual(augustRows);
  await table.getByText(/4 rows · queried/).waitFor();
  await table.getByText(/Conditions.*order_status = 'PAID'/).waitFor();
  await showView(table, 'SQL');
  expect(await table.locator('pre').textContent()).toBe(august);

  const chart = await ended(await send(page, '请由 ChartGenerationAgent 绘制柱状图'));
  await expect.poll(() => getLabels(chart)).toEqual(drawn);
  expect(await getLabels(chart)).toContain(title);
  await expectAccessible(page);

  const empty = await ended(await send(page, 'And the month after next?'));
  await empty.getByText('No rows matched. That is not the same as zero.').waitFor();
  const september = await ended(await send(page, 'Use September instead'));
  await expect.poll(() => getLabels(september)).toContain('7,777');

  await page.reload();
  await expect.poll(() => getLabels(september)).toContain('7,777');
  await chart.scrollIntoViewIfNeeded();
  await expect.poll(() => getLabels(chart)).toEqual(drawn);

  const modelCalls = stack.model.requests.length;
  await chart.getByRole('button', { name: 'Pie' }).click();
  await expect.poll(async () => (await getLabels(chart)).join()).toMatch(/41\.\d+%/);
  // The bar's axis is gone, and not merged into the pie.
  expect(await getLabels(chart)).not.toContain('3,000');
  expect(stack.model.requests).toHaveLength(modelCalls);

  async function download(format: string): Promise<Buffer> {
    await chart.getByRole('button', { name: 'Download' }).click();
    const started = page.waitForEvent('download');
    await page.getByRole('menuitem', { name: format }).click();
    return buffer(await (await started).createReadStream());
  }
  expect(String(await download('CSV'))).toContain('华东,4000.00,3');
  expect(String(await download('xlsx'))).toMatch(/^PK.*xl\/workbook/s);
  expect(String(await download('SVG'))).toMatch(/^<svg.*41\.\d+%/s);
  const png = await download('PNG');
  expect([png.toString('latin1', 1, 4), png.readUInt32BE(16)]).toEqual(['PNG', 1600]);
});

test('a cut result says so, and offers no chart', async ({ open, stack }) => {
  const sql = 'SELECT a.region, b.id, c.paid_amount FROM {t} a, {t} b, {t} c';
  stack.model.script([
    step('SqlAgent', { sql: sql.replaceAll('{t}', 'demo_agent_sales_order') }),
    { text: 'There are too many.' },
  ]);
  const { sessionId } = await stack.ask('Everything, cubed');
  const page = await open(`/c/${sessionId}`, { narrow: true, dark: true });
  await page.getByText(/Rows were cut: the query has more than these 1,000/).waitFor();
  expect(await page.getByRole('radiogroup').innerText()).not.toContain('Chart');
  await expectAccessible(page);
});

test('a chart that cannot be drawn says so in its place', async ({ open, stack }) => {
  stack.model.script([chartAugust]);
  const { sessionId } = await stack.ask('Chart it your way');
  const page = await open(`/c/${sessionId}`, { expectedErrors: /Error/ });
  const card = page.getByRole('article');
  const withoutAxes = { data: { option: { series: [{ type: 'line', data: [1] }] } } };
  await card.getByRole('img', { name: /^Chart/ }).waitFor();
  await page.route('**/chart', (route) => route.fulfill({ json: withoutAxes }), { times: 1 });
  await card.getByRole('button', { name: 'Line' }).click();
  await card.getByText('This chart cannot be drawn').waitFor();
  await card.getByRole('button', { name: 'Area' }).click();
  await expect.poll(() => getLabels(card)).toEqual(drawn);
});

test('a pin outlasts its conversation, and shows fresh rows', async ({ open, stack }) => {
  const user = await stack.addUser('pinner');
  stack.model.script([chartAugust]);
  const { sessionId } = await stack.ask('August by region', {}, user);
  const page = await open(`/c/${sessionId}`, { token: user.token });
  await page.getByRole('button', { name: 'Pin to dashboard' }).click();
  await page.getByText('Pinned to your dashboard').waitFor();
  await user.call('DELETE', `/system/session/${sessionId}`);

  await page.getByRole('link', { name: 'Dashboard' }).click();
  const pin = page.getByRole('region', { name: 'August by region' });
  await expect.poll(() => getLabels(pin)).toEqual(drawn);
  await expectAccessible(page);

  const addToFirst = (amount) =>
    stack.demoDatabase.connection.query(
      'UPDATE demo_agent_sales_order SET paid_amount = paid_amount + ? WHERE id = 1',
      [amount],
    );
  await addToFirst(321);
  try {
    await page.getByRole('button', { name: 'Refresh' }).click();
    await expect.poll(() => getLabels(pin)).toContain('4,321');
  } finally {
    await addToFirst(-321);
  }

  await showView(pin, 'Table');
  await pin.getByRole('button', { name: 'Keep this view' }).click();
  await page.getByText('The pin now opens in this view').waitFor();
  await page.reload();
  expect(await getRows(pin)).toEqual(augustRows);

  await pin.getByRole('button', { name: 'Unpin' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Unpin' }).click();
  await page.getByText('Nothing is pinned yet').waitFor();
});
