import { readFileSync } from 'node:fs';
import { packagePath } from '@tallybus/runtime/package-path';
import { KnowledgeApi } from '@tallybus/testing/knowledge-api';
import { TestMcpServer } from '@tallybus/testing/mcp-server';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { inspect, startDemoStack } from './demo-stack.ts';
import { august, augustRows, barChart, call, chartBlocks } from './sales-script.ts';

const stack = await startDemoStack({ TALLYBUS_RUN_MODEL_CALLS: '4' });
const { client, model } = stack;
const bank = await new TestMcpServer([
  { name: 'balance', readOnly: true, run: () => '{"left": 9007199254740993.10}' },
  { name: 'pay', readOnly: false, run: () => 'paid' },
]).start();
afterAll(() => Promise.all([stack.stop(), bank.stop()]));

const orders = 'demo_agent_sales_order';
const augustSales = augustRows.map((row) => row.slice(0, 2));
const plainAgent = await stack.copyAgent({ agentName: 'No model', modelId: null });
const bankId = await client.call('POST', '/mcp/tool', {
  name: 'Bank',
  type: 'REMOTE',
  configJson: { baseUrl: bank.url },
});
const bankAgent = await stack.copyAgent({ agentName: 'Banker', mcpToolIds: [bankId] });
const clerk = await stack.addUser('clerk', { attributes: { regions: ['华南'] } });

const calls = (...toolCalls) => ({ toolCalls });
const say = (id, text) => ({ id, kind: 'answer', text });
const choose = (uuid, inputs) => ({ enableWorkFlow: true, workFlowRunner: { uuid, inputs } });

function save(definition, fields = {}) {
  const workflow = { name: crypto.randomUUID(), agentId: stack.agentId, definition, ...fields };
  return client.call('POST', '/agent/workflow', workflow);
}

function run(uuid, { content = 'Go', inputs, asker, ...fields } = {}) {
  return stack.ask(content, { agentId: undefined, ...choose(uuid, inputs), ...fields }, asker);
}

/** Answers each approval with the next of `decisions`. */
async function runDeciding(uuid, decisions, inputs) {
  const sessionId = await client.createSession();
  const stream = await client.ask({ content: 'Go', sessionId, ...choose(uuid, inputs) });
  const events = [];
  for await (const event of stream) {
    events.push(event);
    if (event.type !== 'approval') continue;
    await client.approve(stream.runId, event.callId, decisions.shift());
  }
  return { events, finished: events.at(-1), ...inspect(events) };
}

async function overSse(fields) {
  const body = { sessionId: await client.createSession(), content: 'Go', model: '', ...fields };
  const text = await (await client.request('POST', '/chat/send', body)).text();
  const frames = [...text.matchAll(/^data:(.*)$/gm)].map(([, data]) => JSON.parse(data));
  const contents = frames.filter(({ event }) => event === 'content');
  return { content: contents.map(({ content }) => content).join(''), last: frames.at(-1) };
}

const totalOf = {
  inputs: { region: { type: 'text' }, least: { type: 'number', default: 0 } },
  steps: [
    {
      id: 'total',
      kind: 'sql',
      hidden: true,
      sql: `SELECT SUM(paid_amount) AS amount FROM ${orders}
        WHERE region = {{inputs.region}} AND paid_amount >= {{inputs.least}}`,
    },
    { id: 'check', kind: 'branch', cases: [{ when: { 'total.empty': true }, next: 'none' }] },
    say('some', '{{inputs.region}}: **{{total.first.amount}}**'),
    say('none', 'Nothing in {{inputs.region}}'),
  ],
};
const totalId = await save(totalOf, { name: 'Regional total' });

describe("the demo's process", async () => {
  const file = readFileSync(packagePath('deploy/demo', 'sales-workflow.yaml'), 'utf8');
  const { definition } = parse(file);
  const uuid = await save(definition, { agentId: plainAgent });

  test('answers and follows up with no model', async () => {
    const first = await run(uuid, { content: 'Paid sales by region in August 2026' });
    expect(first.steps).toEqual([
      'Read the question completed',
      'Run the report completed',
      'Check the result completed',
      'Draw the chart completed',
    ]);
    expect(first.tables.map(({ rows }) => rows)).toEqual([augustSales]);
    expect(first.charts[0].option.series[0].data).toEqual([4000, 2400, 2000, 1200]);
    expect(first.finished).toMatchObject({ status: 'completed', usage: { modelCalls: 0 } });

    const second = await run(uuid, { content: '改成饼图', sessionId: first.sessionId });
    expect(second.charts.map(({ spec }) => spec.type)).toEqual(['pie']);
  });

  test('draws nothing for no data, and runs nothing that it cannot read', async () => {
    const empty = await run(uuid, { content: 'Paid sales by region in August 2020' });
    expect(empty.charts).toEqual([]);
    expect(empty.finished.content).toContain('not the same as zero');
    const unread = await run(uuid, { content: 'Paid sales by planet' });
    expect(unread.steps).toEqual(['Read the question empty']);
    expect(unread.finished.content).toContain('planet');
  });

  test('has the model fill in the request, when there is one', async () => {
    model.script([calls(call('runReport', { dimensions: ['region'], period: '2026-08' }))]);
    const { tables, finished } = await run(await save(definition), { content: 'How was August?' });
    expect(tables.map(({ rows }) => rows)).toEqual([augustSales]);
    expect(finished.usage.modelCalls).toBe(1);
  });
});

describe('SQL', () => {
  test('takes inputs as values, and shows them', async () => {
    const { finished, events } = await run(totalId, { inputs: { region: '西部', least: 600 } });
    expect(finished.content).toBe('西部: **700.00**');
    expect(events.find(({ type }) => type === 'table').result.sql).toContain("region = '西部'");
    const hostile = await run(totalId, { inputs: { region: "\\' OR 1=1 -- *{{question}}*" } });
    expect(hostile.finished.content).toBe("Nothing in \\\\' OR 1=1 -- \\*{{question}}\\*");
  });

  test('compares a long decimal exactly', async () => {
    const inputs = { region: '西部', least: '700.000000000000000001' };
    expect((await run(totalId, { inputs })).finished.content).toBe('Nothing in 西部');
  });

  test("is bound by the asker's policies, as a report is", async () => {
    const { dataSourceId: id } = await client.call('GET', `/agent/agent/${stack.agentId}`);
    const restrict = (policies) => client.call('PUT', '/agent/datasource', { id, policies });
    await restrict([{ table: orders, rowFilter: 'region IN (:user.regions)' }]);
    onTestFinished(() => restrict([]));
    const uuid = await save({
      steps: [
        { id: 'a', kind: 'sql', sql: august },
        { id: 'b', kind: 'report', report: 'sales', dimensions: ['region'], period: '2026-08' },
        { id: 'c', kind: 'chart', of: 'a', chart: barChart },
      ],
    });
    const { tables, charts } = await run(uuid, { asker: clerk });
    expect(tables.map(({ rows }) => rows)).toEqual([[augustRows[1]], [augustSales[1]]]);
    expect(charts[0].option.series[0].data).toEqual([2400]);
  });
});

describe('extraction', async () => {
  const fields = {
    since: { type: 'date' },
    region: { type: 'text', options: ['华东', '华南'], optional: true },
  };
  const uuid = await save({
    steps: [
      { id: 'asked', kind: 'extract', fields },
      {
        id: 'sales',
        kind: 'report',
        report: 'sales',
        hidden: true,
        period: { from: '{{asked.since}}' },
        filters: { region: '{{asked.region}}' },
      },
      say('total', '{{sales.first.paid_amount}}'),
    ],
  });
  const submit = (form) => calls(call('submit', form));

  test('repairs a format, and leaves out a filter that was not given', async () => {
    model.script([submit({ since: '1 August' }), submit({ since: '2026-08-01' })]);
    expect((await run(uuid)).finished.content).toBe('17377.00');
    model.script([submit({ since: '2026-08-01', region: '华南' })]);
    expect((await run(uuid)).finished.content).toBe('2400.00');
  });

  test('fails on a value that is not allowed, and asks for no other', async () => {
    model.script([submit({ since: '2026-08-01', region: '东北' })]);
    const { finished } = await run(uuid);
    expect(finished).toMatchObject({ status: 'failed', usage: { modelCalls: 1 } });
    expect(finished.error.message).toBe('asked: region must be one of 华东, 华南.');
  });
});

describe('subagents', () => {
  const write = (id, task, more) => ({
    id,
    kind: 'subagent',
    agent: 'ChitChatAgent',
    task,
    ...more,
  });

  test('query, and write from rows and passages that are marked as data', async () => {
    const base = await KnowledgeApi.create(client, {});
    await base.upload('targets.txt', 'The monthly target is 9000 yuan.');
    await base.settled();
    const agentId = await stack.copyAgent({ agentName: 'Reader', knowledgeIds: [base.id] });
    const steps = [
      { id: 'rows', kind: 'subagent', agent: 'SqlAgent', task: 'August by region' },
      { id: 'docs', kind: 'knowledge', query: 'monthly target' },
      write('verdict', 'Judge {{rows.table}} by {{docs.text}}'),
    ];
    model.script([calls(call('executeSql', { sql: august })), { text: 'Above the target [1].' }]);
    const ran = await run(await save({ steps }, { agentId }));

    expect(ran.steps).toEqual(['SqlAgent completed', 'docs completed', 'ChitChatAgent completed']);
    expect(model.requests.at(-1).messages.at(-1).content).toMatch(
      /<data kind="result">.*4000\.00.*<data kind="docs.text">"\[1\] The monthly target/,
    );
    expect(ran.finished.content).toMatch(/Above the target \[1\]\.\n\nSources:.*targets\.txt/s);
  });

  test("stop at the run's budget, whatever onFailure says", async () => {
    const steps = [...'abcde'].map((id) => write(id, 'Talk', { onFailure: 'end' }));
    model.script([...'abcd'].map((text) => ({ text })));
    expect((await run(await save({ steps }))).finished.error.code).toBe('budget_exceeded');
  });
});

describe('approval', async () => {
  const steps = [
    { id: 'asked', kind: 'extract', fields: { amount: { type: 'number' } } },
    { id: 'funds', kind: 'tool', tool: 'balance' },
    {
      id: 'consent',
      kind: 'approval',
      title: 'Pay {{asked.amount}}',
      details: { left: '{{funds.json.left}}' },
      onFailure: 'refused',
    },
    { id: 'payment', kind: 'tool', tool: 'pay', arguments: { amount: '{{asked.amount}}' } },
    say('paid', 'The bank says: {{payment.text}}'),
    say('refused', 'Not paid. {{consent.error}}'),
  ];
  const uuid = await save({ steps }, { agentId: bankAgent });
  const begin = () => {
    bank.calls.length = 0;
    model.script([calls(call('submit', { amount: '12.50' }))]);
  };

  test('waits, and resumes from the log without repeating a step', async () => {
    begin();
    const { events, finished, steps: ended } = await runDeciding(uuid, [true, true]);
    expect(events.filter(({ type }) => type === 'approval')).toMatchObject([
      { stepId: 'consent', tool: 'Pay 12.50', arguments: { left: '9007199254740993.10' } },
      { stepId: 'payment', tool: 'pay' },
    ]);
    expect(bank.calls).toEqual([
      { name: 'balance', input: {} },
      { name: 'pay', input: { amount: 12.5 } },
    ]);
    expect(ended).toHaveLength(5);
    expect(finished).toMatchObject({ content: 'The bank says: paid', usage: { modelCalls: 1 } });
  });

  test('takes the other way when declined', async () => {
    begin();
    const { finished } = await runDeciding(uuid, [false]);
    expect(finished.content).toBe('Not paid. The user declined it.');
    expect(bank.calls.map(({ name }) => name)).toEqual(['balance']);
  });

  test('fails over SSE, which cannot give one', async () => {
    begin();
    expect((await overSse(choose(uuid))).last.code).toBe('approval_required');
    expect(bank.calls.map(({ name }) => name)).toEqual(['balance']);
  });
});

describe('saving', () => {
  test('gives each problem with its step, and stores nothing', async () => {
    const definition = {
      steps: [
        { id: 'a', kind: 'sql', sql: `DELETE FROM ${orders}` },
        { id: 'b', kind: 'sql', sql: `SELECT nope FROM ${orders} WHERE id = {{a.rowCount}}` },
        { id: 'c', kind: 'sql', sql: `SELECT id FROM ${orders} LIMIT {{a.rowCount}}` },
      ],
    };
    const body = { agentId: stack.agentId, definition };
    expect((await client.call('POST', '/agent/workflow/validate', body)).problems).toMatchObject([
      { step: 'a', path: ['steps', 0, 'sql'] },
      { step: 'b', message: expect.stringContaining('nope') },
    ]);
    await expect(save(definition)).rejects.toThrow(/definition\.steps\.1\.sql: In step "b"/);
    await expect(clerk.call('POST', '/agent/workflow/validate', body)).rejects.toMatchObject({
      code: 'forbidden',
    });
  });

  test('keeps its agent from being deleted', async () => {
    await expect(client.call('DELETE', `/agent/agent/${bankAgent}`)).rejects.toThrow('workflow');
  });
});

describe('admission', () => {
  test("serves RuoYi's client: list, form, then SSE", async () => {
    const found = await clerk.call('GET', '/workflow/public/search?keyword=regional&pageSize=20');
    expect(found).toMatchObject({ total: 1, records: [{ title: 'Regional total' }] });
    const { uuid, nodes } = await clerk.call('GET', `/workflow/public/${found.records[0].uuid}`);
    expect(JSON.stringify(nodes)).not.toContain('SELECT');
    const values = { question: 'Go', region: '西部', least: null };
    const inputs = nodes[0].inputConfig.user_inputs.map(({ name, type }) => ({
      name,
      content: { type, value: values[name] },
    }));
    expect(inputs.find(({ content }) => content.type === 1).name).toBe('question');
    expect(await overSse(choose(uuid, inputs))).toMatchObject({
      content: '西部: **1200.00**',
      last: { event: 'done' },
    });

    const steps = [
      { id: 'r', kind: 'report', report: 'sales', dimensions: ['region'] },
      { id: 'c', kind: 'chart', of: 'r' },
    ];
    expect(chartBlocks((await overSse(choose(await save({ steps })))).content)).toHaveLength(1);
  });

  test.each([
    [{ inputs: {} }, /region is required/],
    [{ inputs: { region: 'x', least: '1,5' } }, /least must be a number/],
    [{ inputs: { region: 'x', leest: 5 } }, /leest is not asked for/],
    [{ agentId: stack.agentId }, /a workflow or an agent/],
    [{ workFlowRunner: undefined }, /workFlowRunner.uuid/],
    [{ workFlowRunner: { uuid: '999999' } }, /no workflow 999999/],
  ])('refuses %j', async (fields, message) => {
    await expect(run(totalId, fields)).rejects.toThrow(message);
  });

  test.each([
    [{ roles: ['admin'] }, {}, 'forbidden'],
    [{}, { roles: ['admin'] }, 'forbidden'],
    [{ status: '1' }, {}, 'workflow_disabled'],
    [{}, { status: '1' }, 'agent_disabled'],
  ])('hides and refuses a workflow with %j on an agent with %j', async (own, agent, code) => {
    const agentId = await stack.copyAgent({ agentName: crypto.randomUUID(), ...agent });
    const uuid = await save({ steps: [say('hi', 'Hi')] }, { agentId, ...own });
    const offered = (await clerk.call('GET', '/agent/workflow/options')).map(({ id }) => id);
    expect(offered).toContain(totalId);
    expect(offered).not.toContain(uuid);
    await expect(clerk.call('GET', `/workflow/public/${uuid}`)).rejects.toThrow('no workflow');
    await expect(run(uuid, { asker: clerk })).rejects.toMatchObject({ code });
  });
});
