import { afterAll, beforeAll, expect, test } from 'vitest';
import { startDemoStack } from './demo-stack.ts';
import { chartAugust, chartBlocks } from './sales-script.ts';

const stack = await startDemoStack();
const { model, agentId } = stack;
afterAll(() => stack.stop());

const clientId = 'e5cd7e4891bf95d1d19206ce24a7b32e';
let token: string | undefined;

/** With the headers that ruoyi-web puts on every call. */
async function send(method: string, path: string, body?: object, bearer = token) {
  const response = await fetch(stack.url + path, {
    method,
    headers: { authorization: `Bearer ${bearer}`, clientId, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  expect(response.status).toBe(200);
  return response;
}
const call = async (...request: Parameters<typeof send>) => (await send(...request)).json();

async function chat(body: object, bearer?: string) {
  const text = await (await send('POST', '/chat/send', { model: '', ...body }, bearer)).text();
  return [...text.matchAll(/^data:(.*)$/gm)].map(([, json]) => JSON.parse(json));
}

beforeAll(async () => {
  const login = await call('POST', '/auth/login', {
    ...{ username: 'admin', password: stack.adminPassword, clientId },
    ...{ grantType: 'password', tenantId: '000000', uuid: 'a5705def' },
  });
  token = login.data.access_token;
});

test('picks an agent, gets the chart, and finds it again after a reload', async () => {
  expect((await call('GET', '/system/model/modelList')).data).toEqual([
    { id: '1', modelName: 'scripted', modelDescribe: 'scripted', providerCode: 'openai' },
  ]);
  expect((await call('GET', '/agent/agent/agentOptions')).data[0].id).toBe(agentId);
  const market = await call('GET', '/workflow/public/search?currentPage=1&pageSize=20');
  expect(market.data.records).toHaveLength(market.data.total);

  const content = '请统计八月各地区已支付销售额';
  const title = content.slice(0, 10);
  const session = { sessionContent: content, sessionTitle: title, remark: title };
  const { data: sessionId } = await call('POST', '/system/session', session);
  const paging = 'pageNum=1&pageSize=25&isAsc=desc&orderByColumn=createTime';
  const listed = await call('GET', `/system/session/list?${paging}`);
  expect(listed).not.toHaveProperty('data');
  expect(listed.rows[0]).toEqual((await call('GET', `/system/session/${sessionId}`)).data);

  model.script([chartAugust]);
  const frames = await chat({ agentId, sessionId, content });
  expect(frames.at(-1)).toEqual({ event: 'done', done: true });
  const { rows } = await call('GET', `/system/message/list?sessionId=${sessionId}`);
  expect(rows).toMatchObject([{ role: 'user', content }, { role: 'assistant' }]);
  expect(chartBlocks(rows[1].content)[0].series[0].data).toEqual([4000, 2400, 2000, 1200]);

  const renamed = { ...listed.rows[0], sessionTitle: '八月', group: '最近对话', prefixIcon: {} };
  expect((await call('PUT', '/system/session', renamed)).code).toBe(200);
});

test('is told when reasoning ends, outside the content', async () => {
  model.script([{ reasoning: 'hm', text: 'Hi' }]);
  const frames = await chat({ sessionId: await stack.client.createSession(), content: 'Hello' });
  expect(frames.filter(({ event }) => event !== 'mcp')).toEqual([
    { event: 'content', content: '', reasoning_content: 'hm' },
    { choices: [{ delta: { content: '<think></think>' } }] },
    { event: 'content', content: 'Hi' },
    { event: 'done', done: true },
  ]);
});

test.each([
  ['agent_not_found', { agentId: '999' }, undefined],
  ['invalid_request', { content: ' ' }, undefined],
  ['not_logged_in', {}, 'ended'],
])('sees the refusal %s in the bubble', async (code, fields, bearer) => {
  const sessionId = await stack.client.createSession();
  expect(await chat({ sessionId, content: 'Hello', ...fields }, bearer)).toEqual([
    { event: 'content', content: expect.stringMatching(/\w/) },
    { event: 'error', error: expect.any(String), code },
  ]);
});

test('reads other errors from the body, where other clients get the true status', async () => {
  expect(await call('GET', '/system/session/999')).toMatchObject({ code: 404, data: null });
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const body = JSON.stringify({ sessionId: '999', content: 'Hello' });
  const refused = await fetch(`${stack.url}/chat/send`, { method: 'POST', headers, body });
  expect([refused.status, (await refused.json()).error]).toEqual([404, 'session_not_found']);
});
