import { agents } from '@tallybus/store/tables/agents';
import { dataSources } from '@tallybus/store/tables/data-sources';
import { createConnection } from 'mysql2/promise';
import { afterAll, describe, expect, test } from 'vitest';
import { startDemoStack } from './demo-stack.ts';
import { august, augustRows, barChart, call, chartBlocks, salesSql } from './sales-script.ts';

const stack = await startDemoStack();
const { model, client, ask } = stack;
afterAll(() => stack.stop());

const queryThenChart = (sql) => ({
  toolCalls: [call('SqlAgent', { sql }), call('ChartGenerationAgent', { chart: barChart })],
});
const lastToolMessages = () =>
  model.requests
    .at(-1)
    .messages.filter(({ role }) => role === 'tool')
    .map(({ content }) => content);

describe('a known report', () => {
  test('is queried, then charted, in one model call', async () => {
    model.script([queryThenChart(august)]);
    const run = await ask('请生成 2026 年 8 月各地区已支付销售额柱状图');

    expect(run.steps).toEqual(['SqlAgent completed', 'ChartGenerationAgent completed']);
    expect(run.tables.map(({ rows }) => rows)).toEqual([augustRows]);
    expect(run.finished).toMatchObject({ status: 'completed', usage: { modelCalls: 1 } });
    expect(run.events.map(({ seq }) => seq)).toEqual(run.events.map((_, index) => index + 1));

    const [option, ...others] = chartBlocks(run.finished.content);
    expect(others).toEqual([]);
    expect(option).toEqual(run.charts[0].option);
    expect(option.xAxis.data).toEqual(['华东', '华南', '华北', '西部']);
    expect(option.series[0].data).toEqual([4000, 2400, 2000, 1200]);
  });

  test('takes two calls from a model that makes one tool call a turn', async () => {
    model.script(queryThenChart(august).toolCalls.map((one) => ({ toolCalls: [one] })));
    const run = await ask('August by region');
    expect(run.finished.usage.modelCalls).toBe(2);
    expect(run.charts[0].option.series[0].data).toEqual([4000, 2400, 2000, 1200]);
    expect(lastToolMessages()[0]).toContain('[["paid_amount","9600.00"],["order_count","9"]]');
  });

  test('takes one call for 1,000 rows, and the model sees none of them', async () => {
    const ten = '(SELECT id - 1 AS n FROM demo_agent_sales_order WHERE id <= 10)';
    const sql = `SELECT CONCAT('r', a.n, b.n, c.n) AS region, a.n * 100 + b.n * 10 + c.n AS paid_amount
      FROM ${ten} a, ${ten} b, ${ten} c ORDER BY paid_amount`;
    model.script([queryThenChart(sql)]);
    const run = await ask('A thousand regions');
    expect(run.finished.usage.modelCalls).toBe(1);
    expect(run.tables[0]).toMatchObject({ rowCount: 1000, truncated: false });
    expect(run.charts[0].option.series[0].data).toEqual([...Array(1000).keys()]);
  });

  test('is queried and charted by EchartsAgent alone', async () => {
    model.script([{ toolCalls: [call('EchartsAgent', { sql: august, chart: barChart })] }]);
    const run = await ask('请由 EchartsAgent 查询并绘图');
    expect(run.steps).toEqual(['EchartsAgent completed']);
    expect(run.tables[0].rows).toEqual(augustRows);
    expect(run.charts[0]).toMatchObject({ resultId: run.tables[0].id, spec: barChart });
  });

  test('as one tool call gives the SQL and the table, and no chart', async () => {
    model.script([{ toolCalls: [call('SqlAgent', { sql: august, final: true })] }]);
    const { finished, steps } = await ask('Only the numbers');
    expect(steps).toEqual(['SqlAgent completed']);
    expect(finished.content).toContain('| 华东 | 4000.00 | 3 |\n| 华南 | 2400.00 | 2 |');
    expect(finished.content).toContain(august);
    expect(chartBlocks(finished.content)).toEqual([]);
  });

  test.each([
    ['2026-07-01', '2026-08-01', [['华南', '8888.00', '1']]],
    ['2026-09-01', '2026-10-01', [['华北', '7777.00', '1']]],
  ])('keeps the orders at the edge of the month from %s', async (from, to, rows) => {
    model.script([queryThenChart(salesSql(from, to))]);
    expect((await ask('Another month')).tables[0].rows).toEqual(rows);
  });

  test('is there after a refresh, chart included', async () => {
    model.script([queryThenChart(august)]);
    const { sessionId, runId, finished } = await ask('August');
    const { rows } = await client.call('GET', `/system/message/list?sessionId=${sessionId}`);
    expect(rows).toMatchObject([
      { role: 'user', content: 'August', runId },
      { role: 'assistant', content: finished.content, runId },
    ]);
  });

  test('is read through an account that can only SELECT the demo table', async () => {
    const { db, secrets } = stack.store;
    const [source] = await db.select().from(dataSources);
    const password = secrets.open(source.sealedPassword);
    const reader = await createConnection({ uri: source.url, user: source.username, password });
    const [grants] = await reader.query({ sql: 'SHOW GRANTS', rowsAsArray: true });
    await reader.end();
    expect(source.allowedTables).toEqual(['demo_agent_sales_order']);
    expect(grants.flat().filter((grant) => !/^GRANT (USAGE|SELECT) ON/.test(grant))).toEqual([]);
  });
});

describe('a follow-up', () => {
  test('for a line chart reuses the rows, and one for September queries again', async () => {
    const line = { ...barChart, type: 'line' };
    const september = salesSql('2026-09-01', '2026-10-01');
    model.script([
      queryThenChart(august),
      { toolCalls: [call('ChartGenerationAgent', { chart: line })] },
      { toolCalls: [call('EchartsAgent', { sql: september, chart: line })] },
    ]);
    const first = await ask('August');
    const { sessionId } = first;

    const restyled = await ask('Use a line chart', { sessionId });
    expect(restyled.steps).toEqual(['ChartGenerationAgent completed']);
    expect(restyled.tables).toEqual([]);
    expect(restyled.charts[0].resultId).toBe(first.tables[0].id);
    expect(restyled.charts[0].option.series).toMatchObject([
      { type: 'line', data: [4000, 2400, 2000, 1200] },
    ]);
    const remembered = model.requests.at(-1).messages.find(({ role }) => role === 'assistant');
    expect(remembered.content).toContain(first.tables[0].id);
    expect(remembered.content).toContain(JSON.stringify(august));
    expect(remembered.content).toContain('"type":"bar"');

    const requeried = await ask('Use September instead', { sessionId });
    expect(requeried.charts[0].resultId).not.toBe(first.tables[0].id);
    expect(requeried.charts[0].option.series[0].data).toEqual([7777]);
  });

  test('whose query failed does not chart the earlier result in its place', async () => {
    model.script([
      queryThenChart(august),
      { toolCalls: [call('SqlAgent', { sql: 'SELECT nope FROM demo_agent_sales_order' })] },
      { text: 'There is no such column.' },
      { toolCalls: [call('ChartGenerationAgent', { chart: barChart })] },
      { text: 'Nothing to chart.' },
      { text: 'I could not get that.' },
    ]);
    const { sessionId } = await ask('August');
    const run = await ask('Now refunds', { sessionId });
    expect(run.charts).toEqual([]);
    expect(run.steps).toEqual([
      'SqlAgent failed',
      'ChartGenerationAgent failed',
      'Supervisor completed',
    ]);
  });
});

describe('a result that must not be charted', () => {
  test.each([
    ['no rows', salesSql('2026-06-01', '2026-07-01')],
    [
      'only NULL',
      'SELECT SUM(paid_amount) AS paid_amount FROM demo_agent_sales_order WHERE id = 0',
    ],
  ])('with %s is explained', async (_, sql) => {
    model.script([queryThenChart(sql), { text: 'June has no paid orders.' }]);
    const run = await ask('June');
    expect(run.steps).toEqual(['SqlAgent empty', 'Supervisor completed']);
    expect(run.charts).toEqual([]);
    expect(lastToolMessages()).toEqual([
      expect.stringContaining('No data matched'),
      expect.stringContaining('Skipped'),
    ]);
    expect(run.finished.content).toContain('June has no paid orders.');
  });

  test('because it is truncated says so to the model and to the user', async () => {
    const table = 'demo_agent_sales_order';
    const sql = `SELECT a.region, b.paid_amount FROM ${table} a, ${table} b, ${table} c`;
    model.script([
      { toolCalls: [call('EchartsAgent', { sql, chart: barChart })] },
      { text: 'That is too many rows.' },
    ]);
    const run = await ask('Everything');
    expect(run.steps[0]).toBe('EchartsAgent truncated');
    expect(run.tables[0]).toMatchObject({ rowCount: 1000, truncated: true });
    expect(run.charts).toEqual([]);
    expect(lastToolMessages()[0]).toContain('"truncated":true');
    expect(lastToolMessages()[0]).not.toContain('sumsOfReturnedRows');
    expect(run.finished.content).toContain('Truncated: the query has more than these 1000 rows.');
  });
});

describe('access', () => {
  test.each(['users', 'mysql.user', 'demo_agent_sales_order, information_schema.tables'])(
    'to %s is refused',
    async (from) => {
      model.script([
        queryThenChart(`SELECT * FROM ${from}`),
        { text: 'That table is not allowed.' },
        { text: 'I may not read that.' },
      ]);
      const run = await ask('Show the users');
      expect(run.tables).toEqual([]);
      expect(run.events.find(({ type }) => type === 'step.finished')).toMatchObject({
        agent: 'SqlAgent',
        error: { code: 'table_not_allowed' },
      });
    },
  );

  test.each([
    ['an empty allowlist', { allowedTables: [] }, 'no_allowed_tables'],
    ['no data source', { dataSourceId: null }, 'no_data_source'],
  ])('with %s offers no SQL, and refuses it if tried', async (_, fields, code) => {
    const agentId = await stack.copyAgent({ ...fields, reportIds: [] });
    model.script([queryThenChart(august), { text: 'I have no tables.' }]);
    const run = await ask('August', { agentId });
    const offered = model.requests.at(-1).tools.map((tool) => tool.function.name);
    expect(offered).toEqual(['ChartGenerationAgent']);
    expect(run.tables).toEqual([]);
    expect(run.events.find(({ type }) => type === 'step.finished').error.code).toBe(code);
  });

  test('to a disabled agent is refused, also from an old session', async () => {
    const agentId = await stack.copyAgent({});
    model.script([{ text: 'Hello' }]);
    const { sessionId } = await ask('Hello', { agentId });
    await stack.update(agents, agentId, { status: '1' });
    await expect(ask('Again', { agentId, sessionId })).rejects.toMatchObject({
      code: 'agent_disabled',
    });
  });
});

test('a greeting takes one call, streams, and queries nothing', async () => {
  const text = 'Hello! I can report paid sales by region, by day or by month. What do you need?';
  model.script([{ text, pace: { firstTokenMs: 0, tokensPerSecond: 100 } }]);
  const run = await ask('Hello');
  expect(run.steps).toEqual(['ChitChatAgent completed']);
  expect(run.events.filter(({ type }) => type === 'text').length).toBeGreaterThan(1);
  expect(run.finished).toMatchObject({ content: text, usage: { modelCalls: 1 } });
});

test('a model without tool support fails the run with a message that says so', async () => {
  model.script([{ status: 400, body: { error: { message: 'tiny does not support tools' } } }]);
  const { finished } = await ask('August');
  expect(finished).toMatchObject({ status: 'failed', error: { code: 'model_lacks_tools' } });
  expect(finished.content).toMatch(/tool/);
});
