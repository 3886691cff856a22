import { everythingServer, TestMcpServer } from '@tallybus/testing/mcp-server';
import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { inspect, startDemoStack } from './demo-stack.ts';
import { call } from './sales-script.ts';

// With one worker, a run that held it while waiting would block every other.
const stack = await startDemoStack({ TALLYBUS_RUN_CONCURRENCY: '1' });
const { client, model, ask } = stack;
const shop = await new TestMcpServer([
  { name: 'stock', run: () => '[{"item":"Tea","units":120},{"item":"Rice","units":45.5}]' },
  { name: 'refund', readOnly: false, run: ({ order }) => `Order ${order} is refunded.` },
]).start();
afterAll(async () => {
  await stack.stop();
  await shop.stop();
});
beforeEach(() => {
  shop.calls.length = 0;
});

const calls = (...toolCalls) => ({ toolCalls });
const use = (tool, given = {}) => calls(call('WebSearchAgent', { tool, arguments: given }));
const lastMessage = () => model.requests.at(-1).messages.at(-1).content;
const offered = (name) =>
  model.requests.at(-1).tools.find((tool) => tool.function.name === name)?.function.description;

function addTool(name, type, config) {
  return client.call('POST', '/mcp/tool', { name, type, configJson: JSON.stringify(config) });
}

async function agentWith(fields) {
  const id = await stack.copyAgent({});
  await client.call('PUT', '/agent/agent', { id, ...fields });
  return id;
}

const shopId = await addTool('Shop', 'REMOTE', { baseUrl: shop.url });
const agentId = await agentWith({ mcpToolIds: [shopId] });

test('an agent calls the reference server, though another of its servers is dead', async () => {
  const everything = await addTool('Everything', 'LOCAL', everythingServer);
  const dead = await addTool('Dead', 'LOCAL', { command: process.execPath, args: ['-e', ''] });
  const tested = await client.call('POST', `/mcp/tool/${everything}/test`);
  expect(tested).toMatchObject({ success: true, tools: expect.arrayContaining(['get-sum']) });

  const mcpFunctions = { [everything]: ['get-sum', 'echo'] };
  const agentId = await agentWith({ mcpToolIds: [everything, dead], mcpFunctions });
  model.script([
    calls(call('WebSearchAgent', { task: 'Add 2 and 40' })),
    calls(call('get-sum', { a: 2, b: 40 })),
    { text: 'Added.' },
    { text: 'It is 42.' },
  ]);
  const run = await ask('What is 2 + 40?', { agentId });
  expect(run.finished).toMatchObject({ status: 'completed', content: 'It is 42.' });
  expect(lastMessage()).toContain('The sum of 2 and 40 is 42.');
  expect(offered('WebSearchAgent')).toContain('get-sum(');
  expect(offered('WebSearchAgent')).not.toContain('get-env');
});

test('the SQL tools are records that cannot be deleted, and no configuration is shown', async () => {
  const { rows } = await client.call('GET', '/mcp/tool/list');
  const builtIn = rows.filter(({ type }) => type === 'BUILTIN');
  expect(builtIn.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['query_all_tables', 'query_table_schema', 'execute_sql_query']),
  );
  await expect(client.call('DELETE', `/mcp/tool/${builtIn[0].id}`)).rejects.toThrow(/built/i);
  expect(JSON.stringify(rows)).not.toContain(shop.url);
});

test("a tool's numbers are charted, but only as the tool gave them", async () => {
  const getChart = (rice) => {
    const rows = [
      ['Tea', 120],
      ['Rice', rice],
    ];
    const data = { columns: ['item', 'units'], rows };
    return { chart: { type: 'bar', x: 'item', y: ['units'] }, data };
  };
  model.script([
    use('stock'),
    calls(call('ChartGenerationAgent', getChart(455))),
    calls(call('drawChart', getChart(45.5))),
  ]);
  const run = await ask('Chart the stock', { agentId });
  expect(lastMessage()).toContain('does not match');
  expect(run.charts.map(({ option }) => option.series[0].data)).toEqual([[120, 45.5]]);
});

describe('a tool that makes changes', () => {
  async function untilApproval() {
    model.script([use('refund', { order: 7 }), { text: 'Hello.' }, { text: 'Done.' }]);
    const sessionId = await client.createSession();
    const stream = await client.ask({ content: 'Refund order 7', sessionId, agentId });
    for await (const event of stream) if (event.type === 'approval') return event;
  }

  async function decide({ runId, callId }, approved) {
    await client.approve(runId, callId, approved);
    return client.subscribe(runId).collect();
  }

  test('waits for approval without a worker, across a restart, and then runs once', async () => {
    const approval = await untilApproval();
    expect(approval).toMatchObject({ tool: 'refund', arguments: { order: 7 } });
    expect((await ask('Hi')).finished.content).toBe('Hello.');
    await stack.restart('supervisor');
    expect(shop.calls).toEqual([]);

    const { events, finished } = await decide(approval, true);
    expect(finished).toMatchObject({ status: 'completed', content: 'Done.' });
    expect(inspect(events).steps).toContain('WebSearchAgent completed');
    expect(shop.calls).toEqual([{ name: 'refund', input: { order: 7 } }]);
    expect(lastMessage()).toContain('Order 7 is refunded.');
  });

  test('is not called when its user declines, and nobody else can decide', async () => {
    const approval = await untilApproval();
    const stranger = await stack.addUser('stranger');
    await expect(stranger.approve(approval.runId, approval.callId, true)).rejects.toMatchObject({
      code: 'run_not_found',
    });
    const { events } = await decide(approval, false);
    expect(events.find(({ type }) => type === 'approval.resolved').verdict).toBe('declined');
    expect(shop.calls).toEqual([]);
  });

  test('is explained to a client that cannot approve', async () => {
    model.script([use('refund', { order: 7 })]);
    const sessionId = await client.createSession();
    const response = await fetch(`${stack.url}/chat/send`, {
      method: 'POST',
      headers: { authorization: `Bearer ${client.token}`, 'content-type': 'application/json' },
      body: JSON.stringify({ content: 'Refund order 7', sessionId, agentId }),
    });
    expect(await response.text()).toMatch(/refund.*approv/);
    const { rows } = await client.call('GET', `/agent/run/list?sessionId=${sessionId}`);
    expect(rows).toMatchObject([{ status: 'failed', error: { code: 'approval_required' } }]);
    expect(shop.calls).toEqual([]);
  });
});

test('a selected skill reaches the model when it is relevant, or when the model asks', async () => {
  const instruction = 'half-open ranges, with the same filters in both';
  const system = () => model.requests.at(-1).messages[0].content;
  const [{ name }] = await client.call('GET', '/agent/agent/skillOptions');
  const agentId = await agentWith({ skillNames: [name] });
  model.script([{ text: '.' }, { text: '.' }, calls(call('readSkill', { name })), { text: '.' }]);

  await ask('Why did sales fall?');
  expect(system()).not.toContain(instruction);
  await ask('Why did sales fall?', { agentId });
  expect(system()).toContain(instruction);
  await ask('Sales fell.', { agentId });
  expect(system()).not.toContain(instruction);
  expect(lastMessage()).toContain(instruction);
});
