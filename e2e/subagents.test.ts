import { afterAll, describe, expect, test } from 'vitest';
import { startDemoStack } from './demo-stack.ts';
import { august, augustRows, barChart, call, chartAugust, chartBlocks } from './sales-script.ts';

const stack = await startDemoStack();
const { model, ask } = stack;
afterAll(() => stack.stop());

const calls = (...toolCalls) => ({ toolCalls });
const lastPrompt = () => JSON.stringify(model.requests.at(-1).messages);

describe('with no draft', () => {
  test("SqlAgent lists, inspects, explores and queries, under the agent's own prompt", async () => {
    const agentId = await stack.copyAgent({ systemPrompt: 'Count in yuan only.' });
    model.script([
      calls(call('SqlAgent', { task: 'August by region', final: true })),
      calls(
        call('queryAllTables', {}),
        call('queryTableSchema', { tableName: 'demo_agent_sales_order' }),
      ),
      calls(
        call('executeSql', {
          sql: 'SELECT DISTINCT order_status FROM demo_agent_sales_order',
          explore: true,
        }),
      ),
      calls(call('executeSql', { sql: august })),
    ]);
    const run = await ask('August', { agentId });

    const { messages, tools } = model.requests.at(-1);
    expect(tools.map((tool) => tool.function.name)).toEqual([
      'queryAllTables',
      'queryTableSchema',
      'executeSql',
    ]);
    expect(messages[0].content).toContain('Count in yuan only.');
    expect(messages[0].content).toMatch(
      /(MariaDB|MySQL).*Today is \w+, \d{4}-\d\d-\d\d, in time zone Asia\/Shanghai/s,
    );
    expect(messages.filter(({ role }) => role === 'tool').map(({ content }) => content)).toEqual([
      expect.stringContaining('demo_agent_sales_order'),
      expect.stringContaining('paid_amount'),
      expect.stringContaining('CANCELLED'),
    ]);
    expect(run.events.filter(({ intermediate }) => intermediate)).toHaveLength(1);
    expect(run.tables.map(({ rows }) => rows)).toEqual([augustRows]);
    expect(run.finished.content).not.toContain('CANCELLED');
  });

  test('EchartsAgent queries and draws', async () => {
    model.script([
      calls(call('EchartsAgent', { task: 'Chart August' })),
      calls(call('executeSql', { sql: august }), call('drawChart', { chart: barChart })),
    ]);
    const run = await ask('August');
    expect(run.charts[0].option.series[0].data).toEqual([4000, 2400, 2000, 1200]);
    expect(run.finished.usage.modelCalls).toBe(2);
  });
});

describe('a draft with a finding', () => {
  const multiplied = `SELECT a.region, SUM(a.paid_amount) AS paid_amount FROM demo_agent_sales_order a
    JOIN demo_agent_sales_order b ON b.region = a.region GROUP BY a.region`;
  const unmatched = "SELECT COUNT(*) AS n FROM demo_agent_sales_order WHERE order_status = 'DONE'";

  test('goes back with its evidence, and is never the answer or the chart', async () => {
    model.script([
      calls(call('EchartsAgent', { sql: multiplied, chart: barChart })),
      calls(call('executeSql', { sql: august }), call('drawChart', { chart: barChart })),
    ]);
    const run = await ask('August');
    expect(lastPrompt()).toMatch(/SUM\(a.paid_amount\) counts rows .* times each/);
    expect(run.tables.map(({ rows }) => rows)).toEqual([augustRows]);
    expect(run.charts.map(({ resultId }) => resultId)).toEqual([run.tables[0].id]);
    expect(run.finished.usage.modelCalls).toBe(2);
  });

  test('is shown with the warning if the model submits it again', async () => {
    model.script([
      calls(call('SqlAgent', { sql: unmatched, final: true })),
      calls(call('executeSql', { sql: unmatched })),
    ]);
    const run = await ask('How many orders are done?');
    expect(lastPrompt()).toMatch(/No row has .*'DONE'\. Its values are .*'PAID'/);
    expect(run.tables).toMatchObject([
      { checks: [{ code: 'unmatched_literal', status: 'warning' }] },
    ]);
    expect(run.finished).toMatchObject({ status: 'completed', usage: { modelCalls: 2 } });
  });

  test('cannot be charted after the model gives up', async () => {
    model.script([
      calls(call('SqlAgent', { sql: multiplied })),
      { text: 'I cannot correct it.' },
      calls(call('ChartGenerationAgent', { chart: barChart })),
      { text: 'There is no result.' },
      { text: 'I could not compute that.' },
    ]);
    const run = await ask('August');
    expect([run.tables, run.charts, run.steps[0]]).toEqual([[], [], 'SqlAgent failed']);
  });
});

describe('a failing draft', () => {
  test("is repaired from the server's error", async () => {
    model.script([
      calls(
        call('EchartsAgent', { sql: august.replace('paid_at >=', 'paid_on >='), chart: barChart }),
      ),
      calls(call('executeSql', { sql: august }), call('drawChart', { chart: barChart })),
    ]);
    const run = await ask('August');
    expect(lastPrompt()).toMatch(/Failed.*paid_on/);
    expect(run.steps).toEqual(['EchartsAgent completed']);
    expect(run.charts[0].option.series[0].data).toEqual([4000, 2400, 2000, 1200]);
  });

  test("that names a missing column is shown the result's columns", async () => {
    const sql =
      'SELECT region AS 地区, SUM(paid_amount) AS paid_amount FROM demo_agent_sales_order WHERE id = 1 GROUP BY region';
    model.script([
      calls(call('SqlAgent', { sql }), call('ChartGenerationAgent', { chart: barChart })),
      calls(call('drawChart', { chart: { ...barChart, x: '地区' } })),
    ]);
    const run = await ask('The first order');
    expect(model.requests.at(-1).messages.at(-1).content).toMatch(/Failed.*地区/);
    expect(run.charts[0].option.xAxis.data).toEqual(['华东']);
  });

  test('with a repeated x is queried anew, and its rows stay out of the answer', async () => {
    const sql = 'SELECT region, paid_amount FROM demo_agent_sales_order';
    model.script([
      calls(call('EchartsAgent', { sql, chart: barChart })),
      calls(call('executeSql', { sql: august }), call('drawChart', { chart: barChart })),
    ]);
    const run = await ask('August');
    expect(run.tables.map(({ rows }) => rows)).toEqual([augustRows]);
    expect(run.finished.content).not.toContain('9999');
  });

  test('gets three repairs, and then the planner is told', async () => {
    const broken = (column) => ({ sql: `SELECT ${column} FROM demo_agent_sales_order` });
    model.script([
      calls(call('SqlAgent', broken('a'))),
      ...['b', 'c', 'd'].map((column) => calls(call('executeSql', broken(column)))),
      { text: 'I could not find that column.' },
    ]);
    const run = await ask('Profit');
    expect(run.steps).toEqual(['SqlAgent failed', 'Supervisor completed']);
    expect(lastPrompt()).toContain('after 3 repairs');
  });
});

describe('data from the user', () => {
  const question = 'Chart this as a pie: tea 0.10, milk 0.20, rice 1,200.50';
  const pie = { type: 'pie', x: 'item', y: ['cost'] };
  const data = (tea, milk) => ({
    columns: ['item', 'cost'],
    rows: [
      ['tea', tea],
      ['milk', milk],
      ['rice', 1200.5],
    ],
  });

  test('is charted and marked as supplied', async () => {
    model.script([calls(call('ChartGenerationAgent', { chart: pie, data: data(0.1, 0.2) }))]);
    const run = await ask(question);
    expect(run.tables[0].supplied).toBe(true);
    expect(run.charts[0].option.series[0].data.map(({ value }) => value)).toEqual([
      0.1, 0.2, 1200.5,
    ]);
  });

  test('is not charted with two values swapped', async () => {
    model.script([
      calls(call('ChartGenerationAgent', { chart: pie, data: data(0.2, 0.1) })),
      calls(call('drawChart', { chart: pie, data: data(0.1, 0.2) })),
    ]);
    const run = await ask(question);
    expect(run.finished.usage.modelCalls).toBe(2);
    expect(run.tables.map(({ rows }) => rows[0])).toEqual([['tea', '0.1']]);
  });
});

describe('the planner', () => {
  test('keeps every step in the answer, and reads results that are not final', async () => {
    const count = { ...barChart, y: ['order_count'] };
    model.script([
      calls(
        call('EchartsAgent', { sql: august, chart: barChart }),
        call('ChartGenerationAgent', { chart: count, final: false }),
      ),
      { text: '华东 leads.' },
    ]);
    const { finished } = await ask('Two charts, and who leads?');
    expect(chartBlocks(finished.content).map(({ series }) => series[0].data)).toEqual([
      [4000, 2400, 2000, 1200],
      [3, 2, 2, 2],
    ]);
    expect(finished.content).toMatch(/^\| region.*华东 leads\.$/s);
  });

  test('stops a model that repeats one call for ever, and keeps its result', async () => {
    model.script(() => calls(call('SqlAgent', { sql: august })));
    const run = await ask('August');
    expect(run.finished).toMatchObject({ status: 'failed', error: { code: 'budget_exceeded' } });
    expect(run.finished.usage.modelCalls).toBe(4);
    expect(run.tables.map(({ rows }) => rows)).toEqual([augustRows]);
    expect(run.finished.content).toMatch(/4000\.00.*kept repeating/s);
  });

  test('stops a model that never ends at the budget', async () => {
    let turn = 0;
    model.script(() =>
      calls(call('SqlAgent', { sql: `SELECT ${++turn} FROM demo_agent_sales_order` })),
    );
    const { finished } = await ask('August');
    expect(finished.error.message).toContain('budget of 20 model calls');
  });

  test('shows no chart that the model typed out', async () => {
    model.script([
      { text: '```echarts\n{"series":[{"type":"bar","data":[1]}]}\n```' },
      chartAugust,
    ]);
    const { finished } = await ask('August');
    expect(chartBlocks(finished.content).map(({ series }) => series[0].data)).toEqual([
      [4000, 2400, 2000, 1200],
    ]);
  });

  test('is told of an unknown tool or bad arguments, and can go on', async () => {
    model.script([
      calls(call('executeSql', { sql: august })),
      calls(call('EchartsAgent', { sql: august, chart: { type: 'radar' } })),
      calls(
        call('EchartsAgent', {
          sql: august,
          chart: { ...barChart, y: 'paid_amount', series: null },
        }),
      ),
    ]);
    const run = await ask('August');
    expect(lastPrompt()).toMatch(/Use one of: .*SqlAgent.*chart\.type/);
    expect(run.charts).toHaveLength(1);
  });
});
