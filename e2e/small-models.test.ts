import { KnowledgeApi } from '@tallybus/testing/knowledge-api';
import { createPrivateDatabase } from '@tallybus/testing/private-database';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { startDemoStack } from './demo-stack.ts';
import { recordsAt, refusal } from './management-api.ts';
import { august, augustRows, barChart, call, chartAugust } from './sales-script.ts';

const [stack, warehouse] = await Promise.all([startDemoStack(), createPrivateDatabase()]);
const { client, model, ask } = stack;
afterAll(() => stack.stop().then(() => warehouse.drop()));
beforeEach(() => {
  model.requests.length = 0;
});

model.models = [{ id: 'listed', max_model_len: 4096 }, { id: 'other' }];
const models = recordsAt('/system/model', client, { apiHost: model.url });
const agents = recordsAt('/agent/agent', client);
const addModel = (fields = {}) => models.add({ modelName: crypto.randomUUID(), ...fields });
const addAgent = async (modelFields, fields = {}) =>
  stack.copyAgent({ modelId: await addModel(modelFields), ...fields });

const getPrompt = ({ messages }) => messages.map(({ content }) => content).join('\n');
const countRequestTokens = (request) =>
  countTokens(getPrompt(request) + JSON.stringify(request.tools ?? []));
const createError = (status, message) => ({ status, body: { error: { message } } });
const describeOverflow = (limit, tokens) =>
  `This model's maximum context length is ${limit} tokens. However, your messages resulted in ${tokens} tokens.`;

/** Scripts an endpoint that rejects a prompt of more than `limit` tokens. */
function scriptContextWindow(limit, getReply, describeError = describeOverflow) {
  model.script((request) => {
    const tokens = countRequestTokens(request);
    return tokens > limit ? createError(400, describeError(limit, tokens)) : getReply(request);
  });
}

describe('replies of small models', () => {
  test('arguments sent as JSON strings give a chart in one call', async () => {
    const chart = JSON.stringify({ ...barChart, y: JSON.stringify(barChart.y) });
    model.script([{ toolCalls: [call('EchartsAgent', { sql: august, chart, final: 'true' })] }]);
    const { charts, finished } = await ask('August');
    expect(charts[0].option.series[0].data).toEqual([4000, 2400, 2000, 1200]);
    expect(finished).toMatchObject({ status: 'completed', usage: { modelCalls: 1 } });
  });

  test('a call written as text is run, and a malformed one is requested again', async () => {
    const text = `<tool_call>${JSON.stringify(chartAugust.toolCalls[0])}</tool_call>`;
    model.script([{ text: text.slice(0, 80) }, { text }]);
    const { events, tables, finished } = await ask('August');
    expect(tables.map(({ rows }) => rows)).toEqual([augustRows]);
    expect(events.filter(({ type }) => type === 'text')).toEqual([]);
    expect(finished).toMatchObject({ status: 'completed', usage: { modelCalls: 2 } });
  });

  test('three malformed calls fail the run', async () => {
    model.script(() => ({ text: '{"name": "SqlAgent", "arguments": {"sql": ' }));
    const { finished } = await ask('August');
    expect(finished.error).toMatchObject(refusal('model_lacks_tools', /malformed tool call/));
    expect(finished.content).not.toContain('arguments');
  });

  test('an empty reply completes the run only after a table', async () => {
    model.script([{ toolCalls: [call('SqlAgent', { sql: august })] }, { text: '' }, { text: '' }]);
    expect((await ask('August')).finished.status).toBe('completed');
    expect((await ask('August')).finished.error).toMatchObject(refusal('model_failed', /empty/));
  });
});

describe('the context window', () => {
  test.each([
    ['is configured', { contextTokens: 4096 }, describeOverflow, 0],
    ['is stated in an error', {}, describeOverflow, 1],
    ['is in the model list', { modelName: 'listed' }, () => 'context_length_exceeded', 1],
    ['is never stated', {}, () => 'context_length_exceeded', 3],
  ])('drops the oldest turns when the limit %s', async (_, fields, describeError, overflows) => {
    const agentId = await addAgent(fields);
    const sessionId = await client.createSession();
    scriptContextWindow(4096, () => ({ text: 'Noted.' }), describeError);
    for (let turn = 1; turn <= 6; turn++) {
      const question = `Turn ${turn}. ${'north '.repeat(750)}`;
      expect((await ask(question, { agentId, sessionId })).finished.content).toBe('Noted.');
    }
    const prompt = getPrompt(model.requests.at(-1));
    expect(prompt).toMatch(/calling subagents.*order_status.*Turn 5.*Turn 6/s);
    expect(prompt).not.toContain('Turn 1');
    expect(model.requests).toHaveLength(6 + overflows);
  });

  test('keeps the relevant tables and the best passages of those that do not fit', async () => {
    const tableNames = [...Array.from({ length: 39 }, (_, index) => `ledger_${index}`), 'refunds'];
    const columns = Array.from({ length: 20 }, (_, index) => `measure_${index} DECIMAL(9,2)`);
    await warehouse.connection.query(
      tableNames.map((name) => `CREATE TABLE ${name} (${columns}, ${name}_total INT);`).join(''),
    );
    const dataSourceId = await recordsAt('/agent/datasource', client).add({
      name: 'warehouse',
      url: `mysql://${new URL(warehouse.url).host}/${warehouse.name}`,
      allowedTables: tableNames,
      ...(await warehouse.createReader()),
    });
    const base = await KnowledgeApi.create(client);
    for (const index of [1, 2, 3, 4]) {
      await base.upload(`${index}.txt`, `Policy ${index} of refunds: ${`7 ${index} `.repeat(130)}`);
    }
    await base.settled();
    const fields = { dataSourceId, reportIds: [], knowledgeIds: [base.id] };
    const agentId = await addAgent({ contextTokens: 3000 }, fields);
    scriptContextWindow(3000, () => ({ text: 'None.' }));

    const { events, finished } = await ask('Total refunds?', { agentId });
    expect(finished.status).toBe('completed');
    expect(model.requests).toHaveLength(1);
    const prompt = getPrompt(model.requests[0]);
    expect(prompt).toMatch(
      /calling subagents.*tables are not shown.*refunds_total.*Total refunds\?$/s,
    );
    const passageCount = prompt.split('<data kind="document">').length - 1;
    expect(passageCount).toBeGreaterThan(0);
    expect(passageCount).toBeLessThan(4);
    expect(events.find(({ type }) => type === 'sources').sources).toHaveLength(passageCount);
  });

  test('truncates a long tool result, and says so to the model', async () => {
    const agentId = await addAgent({ contextTokens: 2600 });
    const sql = `SELECT id, REPEAT('n 17, ', 30) AS note, REPEAT('s 42, ', 30) AS remark
      FROM demo_agent_sales_order`;
    scriptContextWindow(2600, ({ messages }) =>
      messages.length === 2 ? { toolCalls: [call('SqlAgent', { sql })] } : { text: 'Listed.' },
    );
    expect((await ask('List notes', { agentId })).finished.status).toBe('completed');
    expect(model.requests.at(-1).messages.at(-1).content).toMatch(
      /start of result.*Only the start/s,
    );
  });

  test('a question that cannot fit fails without a model call', async () => {
    const agentId = await addAgent({ contextTokens: 2048 });
    const { finished } = await ask('north '.repeat(2000), { agentId });
    expect(finished.error).toMatchObject(refusal('model_failed', /context window of 2048 tokens/));
    expect(model.requests).toEqual([]);
  });
});

describe('a fallback model', () => {
  const addAgentWithFallback = async () => {
    const fallbackModelId = await addModel({ modelName: `spare-${crypto.randomUUID()}` });
    const agentId = await addAgent();
    await agents.edit(agentId, { fallbackModelId });
    return { agentId, fallbackModelId };
  };
  const isFallback = (request) => request.model.startsWith('spare');

  test('answers the rest of the run after the model fails', async () => {
    const { agentId, fallbackModelId } = await addAgentWithFallback();
    const replies = [{ toolCalls: [call('SqlAgent', { sql: august })] }, { text: 'Done.' }];
    model.script((request) => (isFallback(request) ? replies.shift() : createError(401, 'No')));
    const { runId, finished } = await ask('August', { agentId });
    expect(finished.content).toMatch(/4000\.00.*Done\.$/s);
    expect(model.requests.map(isFallback)).toEqual([false, true, true]);
    expect((await client.call('GET', `/agent/run/${runId}`)).modelName).toMatch(/^spare/);
    await expect(models.remove(fallbackModelId)).rejects.toMatchObject(refusal('conflict'));
  });

  test('that also fails reports both errors', async () => {
    const { agentId } = await addAgentWithFallback();
    model.script((request) => createError(400, isFallback(request) ? 'Second' : 'First'));
    const { finished } = await ask('August', { agentId });
    expect(finished.error).toMatchObject(refusal('model_failed', /First.*also failed.*Second/s));
  });
});

describe('model discovery', () => {
  const apiHost = model.url;

  test('lists names and context windows, and sends a stored key only to its own address', async () => {
    const id = await addModel({ apiKey: 'sk-stored', headers: { 'x-team': 'bi' } });
    expect(await models.post('discover', { id, apiHost })).toEqual([
      { name: 'listed', contextTokens: 4096 },
      { name: 'other' },
    ]);
    expect(model.headers.at(-1)).toMatchObject({
      authorization: 'Bearer sk-stored',
      'x-team': 'bi',
    });
    await models.post('discover', { id, apiHost: `${apiHost}/` });
    expect(JSON.stringify(model.headers.at(-1))).not.toMatch(/sk-stored|x-team/);
  });

  test('refuses a private address unless the operator gives it', async () => {
    const id = await addModel();
    const theirs = recordsAt('/system/model', await stack.addUser('admin2', { roles: ['admin'] }));
    const requestCount = model.headers.length;
    for (const body of [{ apiHost }, { id, apiHost, apiKey: 'env:TZ' }]) {
      await expect(theirs.post('discover', body)).rejects.toThrow(/private|operator/);
    }
    expect(model.headers).toHaveLength(requestCount);
  });
});

test('usage shows cached tokens', async () => {
  const agentId = await addAgent();
  const usage = {
    prompt_tokens: 900,
    completion_tokens: 2,
    prompt_tokens_details: { cached_tokens: 640 },
  };
  const choices = [{ index: 0, delta: { content: 'Hi' }, finish_reason: 'stop' }];
  model.script([{ chunks: [{ choices, usage }, 'data: [DONE]\n\n'] }]);
  const { runId, finished } = await ask('Hello', { agentId });
  const expected = { inputTokens: 900, cachedInputTokens: 640 };
  expect(finished.usage).toMatchObject(expected);
  expect((await client.call('GET', `/agent/run/${runId}`)).usage).toMatchObject(expected);
  expect((await client.call('GET', `/monitor/usage/list?agentId=${agentId}`)).rows).toMatchObject([
    expected,
  ]);
});
