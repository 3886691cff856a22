import { removeOldAuditEntries, removeOldRuns } from '@tallybus/store/retention';
import { auditEntries } from '@tallybus/store/tables/audit';
import { results } from '@tallybus/store/tables/results';
import { runs as runTable } from '@tallybus/store/tables/runs';
import { sessions as sessionTable } from '@tallybus/store/tables/sessions';
import { eq } from 'drizzle-orm';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { startDemoStack } from './demo-stack.ts';
import { recordsAt, refusal, send } from './management-api.ts';
import { august, chartAugust } from './sales-script.ts';

const stack = await startDemoStack();
const { client, model, ask, agentId } = stack;
afterAll(() => stack.stop());

const sessions = recordsAt('/system/session', client);
const messages = recordsAt('/system/message', client);
const runs = recordsAt('/agent/run', client);
const usage = recordsAt('/monitor/usage', client);

function askAugust(asker = client) {
  model.script([chartAugust]);
  return ask('August', {}, asker);
}

describe('history', () => {
  test('sessions are renamed, and found by part of their title', async () => {
    const id = await sessions.add({ sessionTitle: 'Old' });
    await sessions.edit(id, { sessionTitle: '八月 sales review' });
    expect(await sessions.list('sessionTitle=SALES')).toMatchObject({ rows: [{ id }], total: 1 });
    expect((await sessions.list('sessionTitle=Old')).total).toBe(0);
  });

  test('the total of a long list, or of a search, follows every change at once', async () => {
    const user = await stack.addUser('busy');
    const own = recordsAt('/system/session', user);
    const { userId } = await own.read(await own.add());
    const old = { tenantId: '000000', userId, sessionTitle: 'Old', createTime: new Date(2020, 0) };
    await stack.store.db.insert(sessionTable).values(Array(600).fill(old));
    const totals = async () => [
      (await own.list('pageSize=2')).total,
      (await own.list('pageSize=2&sessionTitle=old')).total,
    ];
    const oldest = async () => (await own.list('pageSize=1&pageNum=600')).rows[0].id;
    expect(await totals()).toEqual([601, 600]);
    await own.add({ sessionTitle: 'Bold' });
    expect(await totals()).toEqual([602, 601]);
    // As a row is that was held up on its way to the database.
    await stack.store.db.insert(sessionTable).values(old);
    expect(await totals()).toEqual([603, 602]);
    await own.remove(await oldest());
    expect(await totals()).toEqual([602, 601]);
    await own.edit(await oldest(), { sessionTitle: 'New' });
    expect(await totals()).toEqual([602, 600]);
  });

  test('totals follow the deletion of a message, and retention', async () => {
    model.script(() => ({ text: 'Hello.' }));
    const asked = [];
    for (const content of 'abcd') asked.push(await ask(content, { agentId: undefined }));
    const { db } = stack.store;
    const createTime = new Date(2020, 0);
    const entry = { tenantId: '000000', action: 'a.b', target: 'a:1', outcome: 'ok', detail: {} };
    await db.insert(auditEntries).values(Array(3).fill({ ...entry, createTime }));
    await db.update(runTable).set({ createTime });
    await db.update(sessionTable).set({ createTime });
    await client.call('PUT', '/agent/agent', { id: agentId, remark: 'Aged' });
    const lists = ['system/session', 'system/message', 'agent/run', 'monitor/run', 'monitor/audit'];
    async function expectTrueTotals() {
      for (const path of lists) {
        const { list } = recordsAt(`/${path}`, client);
        expect((await list('pageSize=1')).total, path).toBe((await list()).rows.length);
      }
    }

    await expectTrueTotals();
    await messages.remove((await messages.list(`sessionId=${asked[0].sessionId}`)).rows[0].id);
    await expectTrueTotals();
    await ask('e', { agentId: undefined });
    expect(await removeOldRuns(db, new Date(2021, 0))).toBe(3);
    await expectTrueTotals();
    expect(await removeOldAuditEntries(db, new Date(2021, 0))).toBe(3);
    await expectTrueTotals();
  });

  test('messages are paged in either direction, and deleted a turn at a time', async () => {
    model.script(({ messages }) => ({ text: `Re ${messages.at(-1).content}` }));
    const sessionId = await sessions.add();
    for (const content of 'abc') await ask(content, { sessionId, agentId: undefined });
    const read = async (query = '') => {
      const { rows, total } = await messages.list(`sessionId=${sessionId}&${query}`);
      return [rows.map((row) => row.content), total];
    };
    expect(await read('pageSize=3&pageNum=2')).toEqual([['Re b', 'c', 'Re c'], 6]);
    expect(await read('pageSize=3&orderByColumn=id&isAsc=desc')).toEqual([
      ['Re c', 'c', 'Re b'],
      6,
    ]);
    expect((await messages.list('pageSize=1')).total).toBe((await messages.list()).rows.length);
    expect(await read('role=user')).toEqual([['a', 'b', 'c'], 3]);

    const [answer] = (await messages.list('content=Re b')).rows;
    expect(await messages.read(answer.id)).toEqual(answer);
    await messages.remove(answer.id);
    expect(await read()).toEqual([['a', 'Re a', 'c', 'Re c'], 4]);
  });

  test('a run shows its steps, SQL, timings, tokens and trace id', async () => {
    const { runId, sessionId, events, finished } = await askAugust();
    const run = await runs.read(runId);
    const durationMs = expect.any(Number);
    expect(run).toMatchObject({
      ...{ status: 'completed', traceId: events[0].traceId, usage: finished.usage, durationMs },
      content: finished.content,
      steps: [{ agent: 'EchartsAgent', durationMs, queries: [{ sql: august, rowCount: 4 }] }],
    });
    expect(run.usage.inputTokens).toBeGreaterThan(0);
    expect((await runs.list(`sessionId=${sessionId}&status=completed`)).rows[0].id).toBe(runId);
    expect((await runs.list(`sessionId=${sessionId}&status=failed`)).total).toBe(0);
  });

  test("an administrator sees that someone's run happened, and none of its content", async () => {
    const { runId, sessionId } = await askAugust(await stack.addUser('private'));
    await expect(runs.read(runId)).rejects.toMatchObject(refusal('run_not_found'));
    await expect(sessions.remove(sessionId)).rejects.toMatchObject(refusal('not_found'));
    expect((await messages.list(`sessionId=${sessionId}`)).rows).toEqual([]);
    const { rows } = await client.call('GET', `/monitor/run/list?sessionId=${sessionId}`);
    expect(rows).toMatchObject([{ id: runId, userName: 'private' }]);
    expect(JSON.stringify(rows)).not.toMatch(/August|SELECT|4000/);
  });

  test('answers and SQL are withheld once access narrows', async () => {
    const narrowed = await stack.copyAgent({});
    model.script([chartAugust]);
    const { runId, sessionId } = await ask('August', { agentId: narrowed });
    await client.call('PUT', '/agent/agent', { id: narrowed, allowedTables: [] });
    const shown = [await runs.read(runId), await messages.list(`sessionId=${sessionId}`)];
    expect(shown[0].withheld).toBe(true);
    expect(JSON.stringify(shown)).not.toMatch(/SELECT|4000\.00/);
  });

  test("a deleted agent's answers stay, within its last restrictions", async () => {
    const [kept, closed] = [
      await stack.copyAgent({ agentName: 'Gone' }),
      await stack.copyAgent({}),
    ];
    model.script([chartAugust, chartAugust]);
    const shown = await ask('August', { agentId: kept });
    const hidden = await ask('August', { agentId: closed });
    const resultId = shown.tables[0].id;
    const pin = await client.call('POST', '/agent/pin', { title: 'August', resultId });
    await client.call('PUT', '/agent/agent', { id: closed, allowedTables: [] });
    await client.call('DELETE', `/agent/agent/${kept},${closed}`);

    const { content } = shown.finished;
    expect(await runs.read(shown.runId)).toMatchObject({ content, agentName: 'Gone' });
    expect((await client.call('GET', `/agent/result/${resultId}`)).rowCount).toBe(4);
    expect((await runs.read(hidden.runId)).withheld).toBe(true);
    await expect(client.call('POST', `/agent/pin/${pin}/run`)).rejects.toMatchObject(
      refusal('agent_not_found'),
    );
  });

  test('deleting a session stops its run and removes its results, but not its usage', async () => {
    const { sessionId, runId } = await askAugust();
    const [before] = (await usage.list('groupBy=')).rows;
    model.script(() => new Promise(() => {}));
    const asked = model.requests.length;
    const waiting = await client.ask({ sessionId, agentId, content: 'Wait' });
    await vi.waitUntil(() => model.requests.length > asked, 10_000);

    await sessions.remove(sessionId);
    expect((await waiting.collect()).finished.status).toBe('cancelled');
    expect((await runs.list(`sessionId=${sessionId}`)).total).toBe(0);
    expect(await stack.store.db.$count(results, eq(results.runId, runId))).toBe(0);
    const [after] = (await usage.list('groupBy=')).rows;
    expect(after).toMatchObject({ runs: before.runs + 1, outputTokens: before.outputTokens });
  });

  test('usage is summed by user, agent and day', async () => {
    const user = await stack.addUser('counted');
    const asked = [await askAugust(user), await askAugust(user)];
    const { userId, createTime } = await user.call('GET', `/agent/run/${asked[1].runId}`);
    const sum = (field) => asked[0].finished.usage[field] + asked[1].finished.usage[field];
    expect((await usage.list(`userId=${userId}&groupBy=user,agent`)).rows).toMatchObject([
      {
        userName: 'counted',
        agentId,
        runs: 2,
        inputTokens: sum('inputTokens'),
        outputTokens: sum('outputTokens'),
      },
    ]);
    expect((await usage.list(`userId=${userId}`)).rows.at(-1).day).toBe(createTime.slice(0, 10));
    expect((await usage.list('from=2019-01-01&to=2019-12-31&agentId=')).rows).toEqual([]);
  });

  test('the audit log names the fields that an edit changed', async () => {
    await client.call('PUT', '/agent/agent', { id: agentId, remark: 'Checked', status: '0' });
    const { rows } = await client.call('GET', '/monitor/audit/list?action=agent.&pageSize=1');
    expect(rows).toMatchObject([
      { actorName: 'admin', target: `agent:${agentId}`, detail: { changed: ['remark'] } },
    ]);
  });
});

const document = await (await fetch(`${stack.url}/openapi.json`)).json();

describe('the OpenAPI document', () => {
  test('has the schemas that validate requests, and a page', async () => {
    const { post } = document.paths['/agent/agent'];
    expect(post['x-permission']).toBe('agent:agent:add');
    expect(post.requestBody.content['application/json'].schema).toMatchObject({
      required: ['agentName'],
      properties: { agentName: { maxLength: 200 } },
    });
    const page = await (await fetch(`${stack.url}/docs`)).text();
    for (const path of Object.keys(document.paths)) expect(page).toContain(`<code>${path}</code>`);
  });
});

describe('bad input', () => {
  async function getFailure(...request: [string, string, (string | object)?, string?]) {
    const response = await send(stack, ...request);
    const { error, msg } = await response.json();
    return `${response.status} ${error}: ${msg}`;
  }

  test.each([
    ['{"agentName": ', /^400 invalid_request: .*JSON/],
    ['[]', /^400 invalid_request/],
    ['', /^400 invalid_request/],
    ['{"__proto__": {"status": "1"}}', /^400 invalid_request/],
    [`{"remark": ${'['.repeat(50_000)}${']'.repeat(50_000)}}`, /^400 invalid_request: .*nested/],
    [JSON.stringify({ agentName: 'a'.repeat(201) }), /^400 invalid_request: agentName/],
    [JSON.stringify({ remark: 'a'.repeat(1_100_000) }), /^413 too_large: .*1 MB/],
  ])('a bad body is refused with its cause: %#', async (body, expected) => {
    expect(await getFailure('POST', '/agent/agent', body)).toMatch(expected);
  });

  test('an edit that names no record says so', async () => {
    expect(await getFailure('PUT', '/agent/agent', {})).toMatch(/^400 .*id: must be a record id/);
  });

  test('a malformed path, or a body of another type, is refused in the same envelope', async () => {
    expect(await getFailure('GET', '/agent/agent/%zz')).toMatch(/^400 invalid_request/);
    expect(await getFailure('POST', '/agent/agent', '<a/>', 'text/xml')).toMatch(
      /^400 invalid_request: .*JSON/,
    );
  });

  const junk = [
    '',
    '%_\\\'"\0',
    '\ud800',
    'x'.repeat(600),
    -1,
    1.5,
    1e30,
    '9'.repeat(19),
    true,
    [],
    [null],
    {},
  ];
  const lists = Object.keys(document.paths).filter(
    (path) => path.endsWith('/list') && document.paths[path].get.parameters,
  );

  test.each(lists)('%s survives any value of any parameter', async (path) => {
    for (const { name } of document.paths[path].get.parameters) {
      const outcomes = junk.map((value) =>
        getFailure('GET', `${path}?${new URLSearchParams({ [name]: value })}`),
      );
      for (const outcome of await Promise.all(outcomes)) expect(outcome, name).toMatch(/^[24]/);
      if (name !== 'orderByColumn') continue;
      expect(await getFailure('GET', `${path}?${name}=constructor`)).toMatch(
        /^400 invalid_request/,
      );
    }
  });
});
