import OpenAI from 'openai';
import { afterAll, expect, test, vi } from 'vitest';
import { startDemoStack } from './demo-stack.ts';
import { barChart, call, chartAugust, chartBlocks } from './sales-script.ts';

const stack = await startDemoStack();
afterAll(() => stack.stop());
const { client, model: endpoint } = stack;

async function getClient(user) {
  const { key: apiKey } = await user.call('POST', '/system/apikey', { name: 'chat app' });
  return new OpenAI({ baseURL: `${stack.url}/v1`, apiKey });
}
const openai = await getClient(client);
const model = stack.agentId;
await stack.copyAgent({ agentName: 'Reports', modelId: null });

const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });
const ask = async (model, messages, asker = openai) =>
  (await asker.chat.completions.create({ model, messages })).choices[0].message;
const runCount = async () => (await client.call('GET', '/agent/run/list')).total;
const question = user('Paid sales by region for August 2026 as a bar chart');

test('the models are the agents that the caller may ask', async () => {
  const twins = [
    await stack.copyAgent({ agentName: 'Twin' }),
    await stack.copyAgent({ agentName: 'Twin', roles: ['admin'] }),
  ];
  const idsFor = async (asker) => (await asker.models.list()).data.map(({ id }) => id);
  expect(await idsFor(openai)).toEqual(expect.arrayContaining(['Reports', ...twins]));
  expect(await openai.models.retrieve('reports')).toMatchObject({ id: 'Reports', object: 'model' });

  const plain = await getClient(await stack.addUser('plain'));
  expect(await idsFor(plain)).toContain('Twin');
  await expect(ask(twins[1], [question], plain)).rejects.toBeInstanceOf(OpenAI.NotFoundError);
});

test('an answer has the table, the chart and the usage, and adds no conversation', async () => {
  endpoint.script([chartAugust]);
  const { id, choices, usage } = await openai.chat.completions.create({
    model,
    messages: [question],
  });
  expect(choices[0].message.content).toContain('| 华东 | 4000.00 | 3 |');
  expect(chartBlocks(choices[0].message.content)[0].series[0].data).toEqual([
    4000, 2400, 2000, 1200,
  ]);
  expect(usage.total_tokens).toBe(usage.prompt_tokens + usage.completion_tokens);
  expect(usage.prompt_tokens).toBeGreaterThan(0);
  const run = await client.call('GET', `/agent/run/${id.replace('chatcmpl-', '')}`);
  expect(run.status).toBe('completed');
  expect(await client.call('GET', '/system/session/list')).toEqual({ rows: [], total: 0 });
});

const getImageUrl = (content) => /^!\[.*\]\((.+)\)$/m.exec(content)?.[1];

test.each([
  [false, undefined, { image: true, blockCount: 1 }],
  [true, undefined, { image: true, blockCount: 1 }],
  [true, 'image', { image: true, blockCount: 0 }],
  [false, 'echarts', { image: false, blockCount: 1 }],
])('with stream %s and tallybus-charts %s, a chart is %o', async (stream, format, expected) => {
  endpoint.script([chartAugust]);
  const { completions } = openai.chat;
  const args = [{ model, messages: [question] }, { headers: { 'tallybus-charts': format } }];
  const content = stream
    ? await completions.stream(...args).finalContent()
    : (await completions.create(...args)).choices[0].message.content;
  const image = getImageUrl(content) !== undefined;
  expect({ image, blockCount: chartBlocks(content).length }).toEqual(expected);
});

test("a chart's image needs no header, reaches no model, and ends with its key", async () => {
  const { id, key: apiKey } = await client.call('POST', '/system/apikey', { name: 'images' });
  endpoint.script([chartAugust]);
  const { content } = await ask(model, [question], openai.withOptions({ apiKey }));
  const url = getImageUrl(content);
  const response = await fetch(url);
  expect(response.headers.get('content-type')).toContain('image/svg+xml');
  expect(await response.text()).toMatch(/^<svg.*华东/s);
  expect((await fetch(url.replace('/v1.', '/v1.A'))).status).toBe(404);

  endpoint.script([{ text: 'Yes.' }]);
  await ask(model, [question, assistant(`Edited. ${content}`), user('Is that all?')]);
  expect(JSON.stringify(endpoint.requests.at(-1).messages)).not.toContain('/v1/charts/');

  await client.call('DELETE', `/system/apikey/${id}`);
  expect((await fetch(url)).status).toBe(401);
});

test('a stream has reasoning, text and usage, and the model hears the whole conversation', async () => {
  endpoint.script([{ reasoning: 'They greet me.', text: 'Hello again, Ada.' }]);
  const messages = [
    { role: 'system', content: 'Be brief.' },
    user('I am Ada.'),
    assistant('Hello.'),
    user([{ type: 'text', text: 'Who am I?' }]),
  ];
  const stream = openai.chat.completions.stream({
    model,
    messages,
    stream_options: { include_usage: true },
  });
  let reasoning = '';
  for await (const { choices } of stream) reasoning += choices[0]?.delta.reasoning_content ?? '';
  const { choices, usage } = await stream.finalChatCompletion();
  expect([reasoning, choices[0].message.content]).toEqual(['They greet me.', 'Hello again, Ada.']);
  expect(usage.completion_tokens).toBeGreaterThan(0);
  const heard = endpoint.requests.at(-1).messages.slice(1);
  expect(heard.map(({ content }) => content).join('|')).toMatch(
    /^Be brief\.\|.*\|I am Ada\.\|Hello\.\|.*Who am I\?/s,
  );
});

test('"make it a line" draws the rows of the answer that it follows, also in a fork', async () => {
  endpoint.script([chartAugust]);
  const first = await openai.chat.completions
    .stream({ model, messages: [question] })
    .finalContent();
  const sql = "SELECT 'other' AS region, 1 AS paid_amount";
  endpoint.script([{ toolCalls: [call('SqlAgent', { sql, final: true })] }]);
  await ask(model, [question, assistant(first), user('Something else')]);

  const chart = { ...barChart, type: 'line' };
  const kept = assistant(`<think>Hm.</think>\n${first}\n`);
  const messages = [question, kept, user('Make it a line')];
  endpoint.script([{ toolCalls: [call('ChartGenerationAgent', { chart })] }]);
  const [{ series }] = chartBlocks((await ask(model, messages)).content);
  expect(series[0]).toMatchObject({ type: 'line', data: [4000, 2400, 2000, 1200] });

  const other = await getClient(await stack.addUser('other'));
  endpoint.script(() => ({ text: 'Let me query first.' }));
  await ask(model, messages, other);
  expect(JSON.stringify(endpoint.requests.at(-1).messages.slice(1))).not.toContain('resultId');
});

test.each([
  ['as it was given', (content) => content],
  ['that the caller has shortened', () => 'A table.'],
])('with no model, "use September instead" follows an answer %s', async (_, keep) => {
  const first = assistant(keep((await ask('Reports', [question])).content));
  const { content } = await ask('Reports', [question, first, user('Use September instead')]);
  const direct = await ask('Reports', [user(question.content.replace('August', 'September'))]);
  expect(content).toContain('2026-09-01');
  const removeImageUrl = (text) => text.replace(getImageUrl(text), '');
  expect(removeImageUrl(content)).toBe(removeImageUrl(direct.content));
});

test("a chat app's own prompts start no run", async () => {
  const before = await runCount();
  const history = '<chat_history>\nUSER: Sales by region\nASSISTANT: A table\n</chat_history>';
  const task = (format) => user(`### Task:\nSum it up.\nJSON format: ${format}\n${history}`);
  expect((await ask(model, [task('{ "title": "…" }')])).content).toBe(
    '{"title":"Sales by region"}',
  );
  expect((await ask(model, [task('{ "follow_ups": [] }')])).content).toBe('{"follow_ups":[]}');
  const libreChat =
    'Provide a concise, 5-word-or-less title for the conversation\nUser: Sales\nAI: x';
  expect((await ask(model, [user(libreChat)])).content).toBe('Sales');
  expect(await runCount()).toBe(before);
});

test.each([
  [{ model: 'nobody' }, 404, 'model_not_found', 'Reports'],
  [{ messages: [assistant('Hello')] }, 400, 'invalid_request', "user's question"],
  [{ messages: [user([{ type: 'image_url' }])] }, 400, 'invalid_request', 'image_url'],
  [{ messages: [user('x'.repeat(32_001))] }, 400, 'invalid_request', '32000'],
  [{ n: 2 }, 400, 'invalid_request', 'one answer'],
])('bad request %# is refused as OpenAI would', async (fields, status, code, words) => {
  const asking = openai.chat.completions.create({ model, messages: [question], ...fields });
  await expect(asking).rejects.toMatchObject({ status, code });
  await expect(asking).rejects.toThrow(words);
});

test('a wrong key is an authentication error', async () => {
  const listing = openai.withOptions({ apiKey: 'wrong' }).models.list();
  await expect(listing).rejects.toMatchObject({ status: 401, type: 'authentication_error' });
});

test.each([false, true])('a failed run is an error, and runs once (stream: %s)', async (stream) => {
  endpoint.script([]);
  const before = await runCount();
  const read = async () => {
    const reply = await openai.chat.completions.create({ model, messages: [question], stream });
    for await (const _ of stream ? reply : []);
  };
  await expect(read()).rejects.toMatchObject({ code: 'model_failed', type: 'server_error' });
  expect(await runCount()).toBe(before + 1);
});

test.each([false, true])('aborting cancels the run and the model (stream: %s)', async (stream) => {
  const controller = new AbortController();
  const aborted = endpoint.abortedRequests.length;
  endpoint.script(() => {
    controller.abort();
    return { text: 'This never ends.', hangAfter: 1 };
  });
  const body = { model, messages: [question], stream };
  await openai.chat.completions.create(body, { signal: controller.signal }).catch(() => {});
  await vi.waitFor(async () => {
    const { rows } = await client.call('GET', '/agent/run/list');
    expect([rows[0].status, endpoint.abortedRequests.length]).toEqual(['cancelled', aborted + 1]);
  }, 20_000);
});

test('an endpoint that is not served names those that are', async () => {
  await expect(openai.responses.create({ model, input: 'Hi' })).rejects.toMatchObject({
    status: 404,
    message: expect.stringContaining('/v1/chat/completions'),
  });
});
