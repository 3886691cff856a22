import { afterAll, describe, expect, test } from 'vitest';
import { startDemoStack } from './demo-stack.ts';
import { call } from './sales-script.ts';

const stack = await startDemoStack({}, { shop: true });
afterAll(() => stack.stop());
const { client, model } = stack;

const agentId = await stack.copyAgent({ agentName: 'No model', modelId: null });
const ask = (question, fields = {}) => stack.ask(question, { agentId, ...fields });
const getBars = (month) =>
  `Show paid sales by region for ${month} 2026, sorted by amount descending, as a bar chart in CNY yuan`;
const august = [
  ['华东', '4000.00'],
  ['华南', '2400.00'],
  ['华北', '2000.00'],
  ['西部', '1200.00'],
];

describe('with no model', () => {
  test.each([getBars('August'), '请生成 2026 年 8 月各地区已支付销售额柱状图'])(
    '%s',
    async (question) => {
      const { tables, charts, finished } = await ask(question);
      expect(tables.map(({ rows }) => rows)).toEqual([august]);
      expect(charts[0].option.series[0]).toMatchObject({
        type: 'bar',
        data: [4000, 2400, 2000, 1200],
      });
      expect(finished).toMatchObject({ status: 'completed', usage: { modelCalls: 0 } });
      expect(finished.content).toMatch(/2026-08-01 (to|至) 2026-08-31/);
    },
  );

  test('June has no chart, and gives the dates that have data', async () => {
    const { charts, finished } = await ask(getBars('June'));
    expect(charts).toEqual([]);
    expect(finished.content).toMatch(/no data.*2026-07-31 to 2026-09-01/);
  });

  test('a greeting gets examples that work, and how to add a model', async () => {
    const { content } = (await ask('Hello!')).finished;
    expect(content).toContain('Ollama');
    const examples = content.match(/(?<=^- ).+/gm);
    expect(examples).toHaveLength(3);
    for (const example of examples)
      expect((await ask(example)).tables[0].rowCount).toBeGreaterThan(0);
  });

  test('follow-ups change one thing each, and outlast a question that is not understood', async () => {
    const { sessionId, tables } = await ask(getBars('August'));
    const line = await ask('改成折线图', { sessionId });
    expect(line.charts).toMatchObject([{ resultId: tables[0].id, spec: { type: 'line' } }]);

    const unread = await ask('excluding East', { sessionId });
    expect(unread.tables).toEqual([]);
    expect(unread.finished.content).toContain('did not understand “excluding”');

    const july = await ask('use July instead', { sessionId });
    expect(july.tables[0].rows).toEqual([['华南', '8888.00']]);
    expect(july.charts[0].spec.type).toBe('line');
  });

  test("every question that the demo's agents suggest is answered", async () => {
    const options = await client.call('GET', '/agent/agent/agentOptions');
    const shop = options.find(({ agentName }) => agentName === 'Shop Analyst');
    await client.call('PUT', '/agent/agent', { id: shop.id, clear: ['modelId'] });
    for (const { id, suggestedQuestions } of [shop, options.find(({ id }) => id === agentId)]) {
      expect(suggestedQuestions).not.toEqual([]);
      for (const question of suggestedQuestions) {
        const { tables, charts } = await ask(question, { agentId: id });
        expect(tables[0]?.rowCount, question).toBeGreaterThan(0);
        expect(charts, question).toHaveLength(/chart|图/.test(question) ? 1 : 0);
      }
    }
  });

  test('the shop has orders in each of 24 months, none before its customer signed up', async () => {
    const [[found]] = await stack.demoDatabase.connection.query(
      `SELECT COUNT(DISTINCT LEFT(ordered_at, 7)) AS months, COUNT(IF(ordered_at < signed_up_on, 1, NULL)) AS early
      FROM orders JOIN customers ON customers.id = customer_id`,
    );
    expect(found).toEqual({ months: 24, early: 0 });
  });
});

describe('with a model', () => {
  const request = { dimensions: ['region'], period: '2026-08', chart: { type: 'bar' } };

  test('runReport takes one call, and a bad request goes back for repair', async () => {
    model.script([{ toolCalls: [call('runReport', request)] }]);
    const { tables, charts, finished } = await stack.ask('How did August go?');
    expect([tables[0].rows, charts.length, finished.usage.modelCalls]).toEqual([august, 1, 1]);

    const wrong = { ...request, filters: { area: 'East' } };
    const right = { ...request, filters: { region: 'East' } };
    model.script([wrong, right].map((one) => ({ toolCalls: [call('runReport', one)] })));
    expect((await stack.ask('And the East?')).tables).toMatchObject([{ rows: [august[0]] }]);
    expect(model.requests.at(-1).messages.at(-1).content).toContain('Use one of: region');
  });

  test('readerFirst leaves the model only what it cannot read', async () => {
    const first = { agentId: await stack.copyAgent({ agentName: 'First', readerFirst: true }) };
    const read = await ask(getBars('August'), first);
    expect([read.tables[0].rows, read.finished.usage.modelCalls]).toEqual([august, 0]);

    const rest = { ...request, filters: { region: { not: 'East' } } };
    model.script([{ toolCalls: [call('runReport', rest)] }]);
    const { tables } = await ask('sales by region for August 2026 excluding East', first);
    expect(tables[0].rows).toEqual(august.slice(1));
  });

  test("an agent limited to its reports runs neither SQL nor another agent's report", async () => {
    const limited = { agentId: await stack.copyAgent({ agentName: 'Limited', reportsOnly: true }) };
    const { rows } = await client.call('GET', '/agent/report/list?name=shop');
    model.script([
      { toolCalls: [call('SqlAgent', { sql: 'SELECT * FROM demo_agent_sales_order' })] },
      { toolCalls: [call('runReport', { reportId: rows[0].id })] },
      { toolCalls: [call('runReport', request)] },
    ]);
    const { tables } = await ask('Show me every order', limited);
    expect(tables.map(({ rows }) => rows)).toEqual([august]);
    const offered = model.requests.at(-1).tools.map((tool) => tool.function.name);
    expect(offered.filter((name) => /Sql|Echarts/.test(name))).toEqual([]);
  });
});

test('a row filter holds for the reader and for the API', async () => {
  const { rows } = await client.call('GET', '/agent/datasource/list');
  const policies = [{ table: 'demo_agent_sales_order', rowFilter: 'region IN (:user.regions)' }];
  await client.call('PUT', '/agent/datasource', {
    id: rows.find(({ name }) => name === 'demo').id,
    policies,
  });
  const east = await stack.addUser('east', { attributes: { regions: ['华东'] } });
  const { tables } = await stack.ask('total sales in August 2026', { agentId }, east);
  expect(tables[0].rows).toEqual([['4000.00']]);

  const { reportIds } = await client.call('GET', `/agent/agent/${agentId}`);
  const { result } = await client.call('POST', `/agent/report/${reportIds[0]}/run`, {});
  expect(result.rows).toEqual([[null]]);
});
