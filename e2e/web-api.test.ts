import { TallybusClient } from '@tallybus/client/client';
import { agents } from '@tallybus/store/tables/agents';
import { dataSources } from '@tallybus/store/tables/data-sources';
import { afterAll, afterEach, describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { startDemoStack } from './demo-stack.ts';
import { august, augustRows, barChart, call, chartAugust } from './sales-script.ts';

const stack = await startDemoStack();
const { model, client, agentId } = stack;
const { dataSourceId } = await client.call('GET', `/agent/agent/${agentId}`);
const editSource = (fields) => stack.update(dataSources, dataSourceId, fields);
const table = 'demo_agent_sales_order';
const only = (rowFilter) => ({
  policies: [{ table, rowFilter, hiddenColumns: [], exemptRoles: [] }],
});
const ann = await stack.addUser('ann');
afterEach(() => editSource({ policies: [] }));
afterAll(() => stack.stop());

describe("a session's turns", () => {
  test('keep the order of words, tables and charts, and follow access', async () => {
    model.script([
      {
        text: 'Looking.',
        toolCalls: [call('EchartsAgent', { sql: august, chart: barChart, final: false })],
      },
      { text: '华东 led.' },
      { text: 'Welcome.' },
    ]);
    const { sessionId, tables } = await stack.ask('Who led, and why?', {}, ann);
    await stack.ask('Thanks', { sessionId, agentId: undefined }, ann);
    const turns = (query = '') => ann.call('GET', `/system/session/${sessionId}/turns${query}`);

    expect((await turns()).rows[0].parts).toMatchObject([
      { type: 'text', text: 'Looking.' },
      { type: 'result', resultId: tables[0].id, rowCount: 4, spec: barChart },
      { type: 'text', text: '华东 led.' },
    ]);
    expect(await turns('?last=1')).toMatchObject({ total: 2, rows: [{ question: 'Thanks' }] });
    await editSource(only("region = '西部'"));
    expect((await turns()).rows[0]).toMatchObject({ withheld: true, parts: [] });
  });
});

describe('a pin', () => {
  async function pinned(question, fields = {}) {
    model.script([chartAugust]);
    const { tables, charts } = await stack.ask(question, fields, ann);
    const pin = { title: 'August', resultId: tables[0].id, spec: charts[0].spec };
    const id = await ann.call('POST', '/agent/pin', pin);
    return { original: tables[0], run: () => ann.call('POST', `/agent/pin/${id}/run`) };
  }

  test('runs under the policies of the moment, with no model', async () => {
    const { run } = await pinned('Chart it your way');
    const modelCalls = model.requests.length;
    expect((await run()).result.rows).toEqual(augustRows);
    await editSource(only("region = '华南'"));
    expect(await run()).toMatchObject({
      result: { rows: [augustRows[1]] },
      option: { xAxis: { data: ['华南'] } },
    });
    await editSource(only('1 = 0'));
    expect(await run()).toMatchObject({
      result: { rows: [] },
      chartError: expect.stringContaining('empty'),
    });
    expect(model.requests).toHaveLength(modelCalls);
  });

  test.each([
    { status: '1' },
    { roles: ['finance'] },
    { reportsOnly: true },
    { dataSourceId: '999' },
    { allowedTables: ['other'] },
  ])('is refused once its agent has %j', async (change) => {
    const copy = await stack.copyAgent({ agentName: JSON.stringify(change) });
    const { run } = await pinned('Chart it your way', { agentId: copy });
    await stack.update(agents, copy, change);
    await expect(run()).rejects.toMatchObject({
      code: expect.stringMatching(/forbidden|disabled|allowed/),
    });
  });

  test("keeps a report's rows and units, while the agent has the report", async () => {
    const copy = await stack.copyAgent({ agentName: 'Reports', modelId: null, reportsOnly: true });
    const { original, run } = await pinned('Paid sales by region in August 2026 as a bar chart', {
      agentId: copy,
    });
    expect(original.columns.some(({ unit }) => unit)).toBe(true);
    expect((await run()).result).toMatchObject({ columns: original.columns, rows: original.rows });
    await stack.update(agents, copy, { reportIds: [] });
    await expect(run()).rejects.toMatchObject({ code: 'forbidden' });
  });

  test('takes no SQL from its owner', async () => {
    await pinned('Chart it your way');
    const { id } = (await ann.call('GET', '/agent/pin/list')).rows.at(-1);
    await ann.call('PUT', '/agent/pin', { id, sql: `SELECT * FROM ${table}` });
    expect((await ann.call('POST', `/agent/pin/${id}/run`)).result.sql).toBe(august);
  });
});

describe('the client', () => {
  function watchedClient(options = {}) {
    const sockets: WebSocket[] = [];
    class Watched extends WebSocket {
      constructor(url) {
        super(url);
        sockets.push(this);
      }
    }
    const watched = new TallybusClient({
      url: stack.url,
      token: client.token,
      WebSocket: Watched,
      ...options,
    });
    onTestFinished(() => watched.close());
    const ask = async () =>
      watched.ask({ sessionId: await client.createSession(), content: 'Count' });
    return { watched, sockets, ask };
  }
  const text = Array.from({ length: 60 }, (_, index) => index).join(' ');
  const pace = { firstTokenMs: 0, tokensPerSecond: 100 };

  test.each(['terminate', 'pause'])(
    'gets every event once after its socket has met %s',
    async (fault) => {
      model.script([{ text, pace }]);
      const { sockets, ask } = watchedClient({ pingMs: 200 });
      const events = [];
      for await (const event of await ask()) {
        if (events.push(event) === 3) sockets.at(-1)[fault]();
      }
      sockets[0].terminate();
      expect(sockets.length).toBeGreaterThan(1);
      expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
      expect(events.map(({ delta }) => delta ?? '').join('')).toBe(text);
    },
  );

  test('asks once when the socket drops before the question is accepted', async () => {
    model.script([{ text: 'Once.' }]);
    const { watched, sockets } = watchedClient();
    const sessionId = await client.createSession();
    const asking = watched.ask({ sessionId, content: 'Count' });
    sockets[0].once('open', () => sockets[0].terminate());
    expect((await (await asking).collect()).finished.content).toBe('Once.');
    expect((await client.call('GET', `/agent/run/list?sessionId=${sessionId}`)).total).toBe(1);
  });

  test('delivers a cancellation that was made while it was cut off', async () => {
    model.script([{ text, hangAfter: 2 }]);
    const { watched, sockets, ask } = watchedClient();
    const stream = await ask();
    sockets[0].terminate();
    watched.cancel(stream.runId);
    expect((await stream.collect()).finished.status).toBe('cancelled');
  });

  test('does not keep sending a question that is too large for a frame', async () => {
    const { watched } = watchedClient();
    const asking = watched.ask({ sessionId: '1', content: 'x'.repeat(300_000) });
    await expect(asking).rejects.toMatchObject({ code: 'too_large' });
  });

  test('gives up when its time for reconnecting is over', async () => {
    model.script([{ text, hangAfter: 2 }]);
    const { sockets, ask } = watchedClient({ reconnectMs: 0 });
    const stream = await ask();
    sockets[0].terminate();
    await expect(stream.collect()).rejects.toMatchObject({ code: 'service_unavailable' });
    await client.call('POST', `/agent/run/${stream.runId}/cancel`);
  });
});
