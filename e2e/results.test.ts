import { agents } from '@tallybus/store/tables/agents';
import { dataSources } from '@tallybus/store/tables/data-sources';
import { users } from '@tallybus/store/tables/users';
import { eq } from 'drizzle-orm';
import { afterAll, afterEach, describe, expect, test } from 'vitest';
import { startDemoStack } from './demo-stack.ts';
import { august, augustRows, barChart, call } from './sales-script.ts';

const stack = await startDemoStack();
const { model, client, store } = stack;
const [{ dataSourceId }] = await store.db.select().from(agents).where(eq(agents.id, stack.agentId));
const editSource = (fields) => stack.update(dataSources, dataSourceId, fields);
const table = 'demo_agent_sales_order';
const onlyEast = [{ table, rowFilter: "region = '华东'", hiddenColumns: [], exemptRoles: [] }];
const ann = await stack.addUser('ann');
afterEach(() => editSource({ policies: [], maxRows: 1000 }));
afterAll(() => stack.stop());

async function pathOfAnswer(sql: string, question = 'Look it up', asker = client) {
  model.script([{ toolCalls: [call('SqlAgent', { sql, final: true })] }]);
  return `/agent/result/${(await stack.ask(question, {}, asker)).tables[0].id}`;
}

const download = (path: string, signal?: AbortSignal) =>
  fetch(stack.url + path, { headers: { authorization: `Bearer ${client.token}` }, signal });

describe('a stored result', () => {
  test('is read, paged and charted by its owner, until their access narrows', async () => {
    const path = await pathOfAnswer(august);
    expect((await client.call('GET', path)).rows).toEqual(augustRows);
    expect(await client.call('GET', `${path}/rows?pageSize=3&pageNum=2`)).toEqual({
      rows: augustRows.slice(3),
      total: 4,
    });
    const { option } = await client.call('POST', `${path}/chart`, barChart);
    expect(option.series[0].data).toEqual([4000, 2400, 2000, 1200]);

    await editSource({ policies: onlyEast });
    const routes = [
      ['GET', ''],
      ['GET', '/rows'],
      ['GET', '/export'],
      ['POST', '/chart', barChart],
    ];
    for (const [method, route, body] of routes) {
      const by = (caller) => expect(caller.call(method, path + route, body)).rejects;
      await by(client).toMatchObject({ code: 'access_narrowed' });
      await by(ann).toMatchObject({ code: 'result_not_found' });
    }
  });

  test('is exported whole when it was truncated, or else marked as cut', async () => {
    await editSource({ maxRows: 2 });
    const path = await pathOfAnswer(august);
    const lines = async (query) =>
      (await (await download(`${path}/export${query}`)).text()).trim().split('\r\n').slice(1);
    expect(await lines('')).toEqual(augustRows.map(String));
    expect((await lines('?whole=false')).at(-1)).toMatch(/^Truncated/);
    const book = await download(`${path}/export?format=xlsx`);
    expect(book.headers.get('content-disposition')).toMatch(/^attachment.*\.xlsx"$/);
    expect((await book.text()).slice(0, 2)).toBe('PK');
  });

  test('is not queried again for someone who has lost the right to ask', async () => {
    await editSource({ maxRows: 2 });
    const bob = await stack.addUser('bob', { roles: ['admin', 'user'] });
    const agentId = await stack.copyAgent({ agentName: 'Board', roles: ['admin'] });
    model.script([{ toolCalls: [call('SqlAgent', { sql: august, final: true })] }]);
    const [asked] = (await stack.ask('August', { agentId }, bob)).tables;
    const direct = await bob.call('POST', `/agent/datasource/${dataSourceId}/query`, {
      sql: august,
    });
    const exported = ({ id }) =>
      bob.request('GET', `/agent/result/${id}/export`).then(
        ({ status }) => status,
        ({ code }) => code,
      );
    expect([await exported(asked), await exported(direct)]).toEqual([200, 200]);
    const [{ id }] = await store.db.select().from(users).where(eq(users.userName, 'bob'));
    await stack.update(users, id, { roles: ['user'] });
    expect([await exported(asked), await exported(direct)]).toEqual([
      'access_narrowed',
      'forbidden',
    ]);
  });

  test('stops being queried when its download is abandoned', async () => {
    await editSource({ maxRows: 2 });
    const from = [...'abcdef'].map((alias) => `${table} ${alias}`);
    const path = await pathOfAnswer(`SELECT REPEAT('x', 999) AS abandoned FROM ${from}`);
    const running = async () => {
      const [rows] = await stack.demoDatabase.connection.query(
        'SELECT info FROM information_schema.processlist WHERE user = ?',
        [`${stack.demoDatabase.name}_reader`],
      );
      return rows.filter(({ info }) => /abandoned/.test(info)).length;
    };
    const leave = new AbortController();
    const response = await download(`${path}/export`, leave.signal);
    expect([response.status, await running()]).toEqual([200, 1]);
    leave.abort();
    await expect.poll(running, { timeout: 20_000 }).toBe(0);
  });
});

test('long integers, decimals and any script stay exact from the table to the file', async () => {
  const { connection, createReader, url } = stack.demoDatabase;
  const long = '2033735037361704962';
  const rows = [
    [long, '华东😀', '0.10'],
    ['2033735037361704963', '华南', '0.20'],
    ['2033735037361704964', '华北', '1200.50'],
  ];
  await connection.query('CREATE TABLE 订单 (id BIGINT, 地区 TEXT, 金额 DECIMAL(8,2))');
  await connection.query('INSERT INTO 订单 VALUES ?', [rows]);
  const source = await client.call('POST', '/agent/datasource', {
    name: 'exact',
    url: Object.assign(new URL(url), { username: '', password: '' }).href,
    ...(await createReader()),
    allowedTables: ['订单'],
  });
  const agentId = await stack.copyAgent({
    agentName: 'Exact',
    dataSourceId: source,
    reportIds: [],
  });
  const chart = { type: 'pie', x: '地区', y: ['金额'] };
  const sql = 'SELECT id, 地区, SUM(金额) AS 金额 FROM 订单 GROUP BY id, 地区 ORDER BY id';
  model.script([
    { toolCalls: [call('EchartsAgent', { sql, chart, final: false })] },
    {
      toolCalls: [call('SqlAgent', { sql: `SELECT * FROM 订单 WHERE id = ${long}`, final: true })],
    },
  ]);
  const { tables, charts } = await stack.ask('各地区的金额', { agentId });

  expect(tables.map((shown) => shown.rows)).toEqual([rows, [rows[0]]]);
  expect(charts[0].option.series[0].data.map(({ value }) => value)).toEqual([0.1, 0.2, 1200.5]);
  const { messages } = model.requests.at(-1);
  expect(messages[0].content).toMatch(/订单\(id int[^,]*, 地区 text/);
  for (const text of [...rows[0], '1200.80']) expect(messages.at(-1).content).toContain(text);
  const file = await (await download(`/agent/result/${tables[0].id}/export`)).text();
  expect(file).toBe(['id,地区,金额', ...rows, ''].join('\r\n'));
});

test('a result too large for one message reaches the model as a short preview, and its owner whole', async () => {
  const columns = Array.from({ length: 20 }, (_, n) => `REPEAT('x', 100) AS c${n}`);
  const sql = `SELECT ${columns} FROM ${table} a, ${table} b, ${table} c LIMIT 1000`;
  model.script([{ toolCalls: [call('SqlAgent', { sql })] }, { text: 'Long.' }]);
  const { tables } = await stack.ask('Everything');
  expect(model.requests.at(-1).messages.at(-1).content.length).toBeLessThan(20_000);
  expect(tables[0]).toMatchObject({ rowCount: 1000, truncated: false });
  const last = await client.call(
    'GET',
    `/agent/result/${tables[0].id}/rows?pageSize=1&pageNum=1000`,
  );
  expect(last.rows).toEqual([Array(20).fill('x'.repeat(100))]);
});

test('prose that may quote sample values is withheld when access narrows', async () => {
  const answer = async () => {
    model.script([{ text: 'One region is 华南.' }]);
    return stack.ask('Name a region');
  };
  await expect
    .poll(() => answer().then(() => model.requests.at(-1).messages[0].content))
    .toContain("'华南'");
  const { sessionId, runId } = await answer();
  const messages = async () =>
    JSON.stringify(await client.call('GET', `/system/message/list?sessionId=${sessionId}`));
  expect(await messages()).toContain('华南');
  await editSource({ policies: onlyEast });
  expect(await messages()).not.toContain('华南');
  await expect(client.subscribe(runId).collect()).rejects.toMatchObject({
    code: 'access_narrowed',
  });
});

describe('a query that is not the answer', () => {
  const query = (sql, fields) => ({
    toolCalls: [{ name: 'SqlAgent', arguments: { sql, ...fields } }],
  });

  test('is read only by the planner if it explores, even with final', async () => {
    const sql = `SELECT MAX(paid_amount) AS largest FROM ${table}`;
    model.script([query(sql, { explore: true, final: true }), query(august, { final: true })]);
    const { tables, finished } = await stack.ask('August');
    expect(model.requests.at(-1).messages.at(-1).content).toMatch(/does not see.*9999\.00/s);
    expect(tables.map((result) => result.sql)).toEqual([august]);
    expect(finished.content).not.toContain('largest');
  });

  const emptySql = `SELECT region FROM ${table} WHERE paid_amount < 0`;

  test('is left out if it is empty and another replaces it', async () => {
    model.script([query(emptySql, { final: true }), query(august, { final: true })]);
    const { tables, events, finished } = await stack.ask('August');
    expect(tables.map((result) => result.sql)).toEqual([august]);
    expect(events.filter((event) => event.intermediate)).toMatchObject([{ stepId: '1.1' }]);
    expect(finished.content).not.toContain('paid_amount < 0');
  });

  test('stays, before the prose, if it is empty and the planner explains it', async () => {
    model.script([query(emptySql), { text: 'Nothing matched.' }]);
    const { finished } = await stack.ask('Refunds');
    expect(finished.content).toMatch(/paid_amount < 0.*Nothing matched/s);
  });
});

describe('a verified example', () => {
  test('is saved once from an answer, and reaches the prompt for a similar question', async () => {
    const path = await pathOfAnswer(august, 'Takings per territory');
    const id = await client.call('POST', `${path}/example`);
    expect(await client.call('POST', `${path}/example`)).toBe(id);
    const promptFor = async (question) => {
      model.script([{ text: 'Noted.' }]);
      await stack.ask(question);
      return model.requests.at(-1).messages[0].content;
    };
    expect(await promptFor('Takings of each territory?')).toContain(august);
    await client.call('DELETE', `/agent/example/${id}`);
    expect(await promptFor('Takings of each territory?')).not.toContain(august);
  });

  test('replaces the one with the same question, and is used however long it is', async () => {
    const [{ id: dataSourceId }] = (await client.call('GET', '/agent/datasource/list')).rows;
    const outputs = Array.from(
      { length: 120 },
      (_, index) => `paid_amount + ${index} AS a${index}`,
    );
    const longSql = `SELECT ${outputs.join(', ')} FROM ${table}`;
    const save = (sql) =>
      client.call('POST', '/agent/example', { dataSourceId, question: 'Uplift scenarios', sql });
    const id = await save(august);
    expect(await save(longSql)).toBe(id);
    const { rows } = await client.call('GET', '/agent/example/list?question=Uplift');
    expect(rows).toMatchObject([{ id, sql: longSql }]);
    model.script([{ text: 'Noted.' }]);
    await stack.ask('Uplift scenarios?');
    expect(model.requests.at(-1).messages[0].content).toContain(longSql);
    await client.call('DELETE', `/agent/example/${id}`);
  });

  test('is for administrators to save', async () => {
    const path = await pathOfAnswer(august, 'Mine', ann);
    await expect(ann.call('POST', `${path}/example`)).rejects.toMatchObject({ code: 'forbidden' });
  });

  test.each([
    [`DELETE FROM ${table}`, 'sql_refused'],
    [`SELECT nope FROM ${table} WHERE region = 'a\\'b'`, 'sql_failed'],
  ])('is refused with %s', async (sql, code) => {
    const saving = client.call('POST', '/agent/example', { dataSourceId, question: 'Why', sql });
    await expect(saving).rejects.toMatchObject({ code });
  });
});
