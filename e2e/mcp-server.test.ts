import * as modern from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { loadService } from '@tallybus/cli/stack/services';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { startDemoStack } from './demo-stack.ts';
import { august, augustRows, chartAugust } from './sales-script.ts';

const stack = await startDemoStack();
const second = await (await loadService('gateway'))(stack);
afterAll(async () => {
  await second.stop();
  await stack.stop();
});
const { client: admin, model, agentId: agent } = stack;
const table = 'demo_agent_sales_order';
await stack.copyAgent({ agentName: 'No model', modelId: null });

/** Its requests go to the two gateways in turn. */
async function connect(user = admin, token?: string) {
  const key = token ?? (await user.call('POST', '/system/apikey', { name: 'mcp' })).key;
  let sent = 0;
  const transport = new StreamableHTTPClientTransport(new URL(`${stack.url}/mcp`), {
    requestInit: { headers: { authorization: `Bearer ${key}` } },
    fetch: (_, init) => fetch(`${sent++ % 2 ? second.url : stack.url}/mcp`, init),
  });
  const mcp = new Client({ name: 'test', version: '1' });
  onTestFinished(() => mcp.close());
  await mcp.connect(transport);
  // After this, the client validates every result against its tool's output schema.
  await mcp.listTools();
  const use = async (name, fields = {}, options = {}) => {
    const call = { name, arguments: { agent, ...fields } };
    const { structuredContent, content, isError } = await mcp.callTool(call, undefined, options);
    return { ...structuredContent, isError, text: content[0].text };
  };
  return { mcp, use };
}

test('lists its tools, and only askAgent may do more than read', async () => {
  const { mcp } = await connect();
  const { tools } = await mcp.listTools();
  expect(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint ?? false])).toEqual([
    ['listAgents', true],
    ['askAgent', false],
    ['listReports', true],
    ['runReport', true],
    ['queryAllTables', true],
    ['queryTableSchema', true],
    ['executeSql', true],
  ]);
  const { structuredContent } = await mcp.callTool({ name: 'listAgents', arguments: {} });
  expect(structuredContent.agents.map(({ name }) => name)).toContain('No model');
});

test('a client of revision 2026-07-28 gets output schemas, progress and cancellation', async () => {
  const versionNegotiation = { mode: { pin: '2026-07-28' } };
  const mcp = new modern.Client({ name: 'test', version: '1' }, { versionNegotiation });
  onTestFinished(() => mcp.close());
  const requestInit = { headers: { authorization: `Bearer ${admin.token}` } };
  await mcp.connect(
    new modern.StreamableHTTPClientTransport(new URL(`${stack.url}/mcp`), { requestInit }),
  );
  const { tools } = await mcp.listTools();
  expect(tools.map(({ outputSchema }) => outputSchema.anyOf[0].required.join())).toEqual([
    'agents',
    'runId,answer,results,charts',
    'description',
    'result',
    'tables',
    'definition',
    'result',
  ]);

  const call = { name: 'askAgent', arguments: { agent, question: 'August?' } };
  model.script([chartAugust]);
  const onprogress = vi.fn();
  const { structuredContent } = await mcp.callTool(call, { onprogress });
  expect(structuredContent.results[0].rows).toEqual(augustRows);
  expect(onprogress).toHaveBeenCalledOnce();

  const requestCount = model.requests.length;
  model.script(() => ({ text: 'This never ends.', hangAfter: 1 }));
  const controller = new AbortController();
  mcp.callTool(call, { signal: controller.signal }).catch(() => {});
  await vi.waitUntil(() => model.requests.length > requestCount, 20_000);
  controller.abort();
  await vi.waitFor(async () => {
    expect((await admin.call('GET', '/agent/run/list')).rows[0].status).toBe('cancelled');
  }, 20_000);
});

test('asks an agent with progress, and follows up', async () => {
  const { use } = await connect();
  model.script([chartAugust]);
  const steps = [];
  const onprogress = ({ message }) => steps.push(message);
  const { results, answer } = await use('askAgent', { question: 'August?' }, { onprogress });
  expect([results[0].rows, steps]).toEqual([augustRows, ['EchartsAgent']]);
  expect(answer).toContain('| 华东 | 4000.00 | 3 |');

  const ask = (question, after?) => use('askAgent', { agent: 'No model', question, after });
  const { runId } = await ask('Paid sales by region for July 2026');
  expect((await ask('Use August instead', [runId])).answer).toContain('| 华东 | 4000.00');
  expect((await admin.call('GET', '/system/session/list')).total).toBe(0);

  const stranger = await connect(await stack.addUser('stranger'));
  const followed = await stranger.use('askAgent', { question: 'And?', after: [runId] });
  expect(followed.error.code).toBe('run_not_found');
});

test('runs a report and the three SQL tools', async () => {
  const { use } = await connect();
  expect((await use('listReports')).description).toContain('region');
  const report = await use('runReport', {
    dimensions: ['region'],
    period: '2026-08',
    chart: 'bar',
  });
  expect(report.chart.option.series[0].data).toEqual([4000, 2400, 2000, 1200]);
  expect((await use('queryAllTables')).tables.map(({ name }) => name)).toEqual([table]);
  expect((await use('queryTableSchema', { tableName: table })).definition).toContain('paid_amount');
  expect((await use('executeSql', { sql: august })).result.rows).toEqual(augustRows);
});

test('a failure is a result that says what is wrong', async () => {
  const { use } = await connect();
  model.script([]);
  for (const [name, fields, words] of [
    ['executeSql', { sql: `DELETE FROM ${table}` }, 'sql_refused'],
    ['executeSql', { sql: august, agent: undefined }, 'Name an agent'],
    ['executeSql', {}, 'sql'],
    ['runReport', { metrics: ['profit'] }, 'report_invalid'],
    ['runReport', { filter: { region: '华东' } }, 'filter'],
    ['askAgent', { question: 'Hello' }, 'model_failed'],
  ]) {
    const failed = { isError: true, text: expect.stringContaining(words) };
    expect.soft(await use(name, fields)).toMatchObject(failed);
  }
  await expect(connect(admin, 'wrong')).rejects.toMatchObject({ code: 401 });
});

test("a cancellation that reaches another gateway ends that client's run, and no other", async () => {
  const clients = [await connect(), await connect()];
  const controllers = clients.map(() => new AbortController());
  const asked = model.requests.length;
  model.script(() => ({ text: 'This never ends.', hangAfter: 1 }));
  for (const [index, { use }] of clients.entries()) {
    const { signal } = controllers[index];
    use('askAgent', { question: `Wait ${index}` }, { signal }).catch(() => {});
    await vi.waitFor(() => expect(model.requests).toHaveLength(asked + index + 1), 20_000);
  }
  const expectStatuses = (statuses) =>
    vi.waitFor(async () => {
      const { rows } = await admin.call('GET', '/agent/run/list');
      expect([rows[1].status, rows[0].status]).toEqual(statuses);
    }, 20_000);
  controllers[0].abort();
  await expectStatuses(['cancelled', 'running']);
  await clients[1].mcp.close();
  await expectStatuses(['cancelled', 'cancelled']);
});

test('a cancellation stops a query on the server', async () => {
  const { use } = await connect();
  const controller = new AbortController();
  const joined = [...'abcdefghij'].map((alias) => `${table} ${alias}`).join(', ');
  const sql = `SELECT COUNT(*) AS endless_join FROM ${joined}`;
  use('executeSql', { sql }, { signal: controller.signal }).catch(() => {});
  const expectRunning = (count) =>
    vi.waitFor(async () => {
      const [threads] = await stack.store.pool.query('SHOW FULL PROCESSLIST');
      expect(threads.filter(({ Info }) => Info?.includes('endless_join'))).toHaveLength(count);
    }, 15_000);
  await expectRunning(1);
  controller.abort();
  await expectRunning(0);
});

test("the caller's policies and the agent's limits hold", async () => {
  const [{ id }] = (await admin.call('GET', '/agent/datasource/list')).rows;
  const policies = [{ table, rowFilter: 'region IN (:user.regions)' }];
  await admin.call('PUT', '/agent/datasource', { id, policies });
  const { use } = await connect(await stack.addUser('west', { attributes: { regions: ['西部'] } }));

  expect((await use('executeSql', { sql: august })).result.rows).toEqual([augustRows[3]]);
  const { result } = await use('runReport', { dimensions: ['region'], period: '2026-08' });
  expect(result.rows.map(([region]) => region)).toEqual(['西部']);
  for (const [code, other] of [
    ['forbidden', 'No model'],
    ['no_data_source', await stack.copyAgent({ agentName: 'Governed', reportsOnly: true })],
    ['agent_not_found', await stack.copyAgent({ agentName: 'Closed', roles: ['admin'] })],
  ]) {
    expect.soft((await use('executeSql', { sql: august, agent: other })).error?.code).toBe(code);
  }
});
