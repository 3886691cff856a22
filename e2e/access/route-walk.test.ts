import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { hashToken } from '@tallybus/store/tokens';
import { TestMcpServer } from '@tallybus/testing/mcp-server';
import ExcelJS from 'exceljs';
import { afterAll, expect, test } from 'vitest';
import { startDemoStack } from '../demo-stack.ts';
import { getCallers, openSocket, send } from './callers.ts';
import { marks } from './route-kinds.ts';
import { secret, visitsOn } from './routes.ts';

const registered = new Map();
const noteRoutes = ({ fastify }) =>
  fastify.addHook('onRoute', (route) => {
    const methods = [route.method].flat().filter((method) => method !== 'HEAD');
    for (const method of methods) registered.set(`${method} ${route.url}`, route);
  });
subscribe('fastify.initialization', noteRoutes);
const stack = await startDemoStack({ TALLYBUS_ADDRESS_LOGINS_PER_MINUTE: '1000' });
unsubscribe('fastify.initialization', noteRoutes);

const { client: operator, store } = stack;
const { addUser, addTenant, stop } = getCallers(stack);
const toolServer = await new TestMcpServer([{ name: 'look' }]).start();
afterAll(() => Promise.all([stop(), toolServer.stop()]));

const visits = await visitsOn(stack, toolServer.url);
const permissions = await operator.call('GET', '/system/role/permissions');
const roleId = await operator.call('POST', '/system/role', { roleKey: 'trusted', permissions });
const colleague = await addUser('colleague', { roles: ['trusted'] });
const administrator = await addUser('administrator', { roles: ['admin'] });
const stranger = await addTenant('other');

/** Each stored row as JSON, but those that merely count changes. */
async function storedRows(): Promise<string[]> {
  const [tables] = await store.pool.query({ sql: 'SHOW TABLES', rowsAsArray: true });
  const read = async (table) => (await store.pool.query('SELECT * FROM ??', [table]))[0];
  // The readiness check rewrites its probe row on a timer.
  const names = tables.flat().filter((name) => name !== 'write_probes');
  const rows = await Promise.all(names.map(read));
  return rows.flat().map(({ version: _, ...row }) => JSON.stringify(row));
}

const stored = (await storedRows()).flatMap((row) => Object.entries(JSON.parse(row)));
const secrets = [
  ...stored.flatMap(([name, value]) => (/sealed|hash$|digest/i.test(name) && value) || []),
  ...[secret, visits['POST /agent/datasource'].body.password, stack.adminPassword, operator.token],
  stack.env.TALLYBUS_SECRET_KEY,
].filter((value) => value.length > 12);

// Reading goes first, and removal runs backwards, so that each call still finds its record.
const walked = Object.keys(visits).filter((route) => registered.has(route));
const removes = (route) => /^DELETE|logout$/.test(route);
const routes = [
  ...['GET', 'POST', 'PUT', 'PATCH'].flatMap((method) =>
    walked.filter((route) => route.startsWith(method) && !removes(route)),
  ),
  ...walked.filter(removes).reverse(),
];
const guarded = routes.filter((route) => visits[route].reach !== 'public');

async function getText(response: Response): Promise<string> {
  if (!response.headers.get('content-type')?.includes('spreadsheetml')) return response.text();
  const workbook = await new ExcelJS.Workbook().xlsx.load(await response.arrayBuffer());
  return JSON.stringify(workbook.worksheets.map((sheet) => sheet.getSheetValues()));
}

/** Every response of the walk passes here, and so is searched for secrets. */
async function call(route: string, token?: string, changes = {}) {
  const { id = '1', query = '', body } = { ...visits[route], ...changes };
  const response = await send(stack.url, `${route.replace(/:\w+/, id)}?${query}`, { token, body });
  const text = await getText(response);
  const whole = JSON.stringify([...response.headers]) + text;
  const leaked = secrets.filter((it) => whole.includes(it));
  if (leaked.length > 0) expect.soft(leaked, `${route} shows a secret`).toEqual([]);
  const { status, headers } = response;
  return { status, headers, text, label: `${route}: ${text.slice(0, 200)}` };
}

test('every registered route has its line in routes.ts', () => {
  expect(Object.keys(visits).sort()).toEqual([...registered.keys()].sort());
});

test('with no login, only the public routes answer', async () => {
  for (const route of routes) {
    const { reach, or = 200 } = visits[route];
    const { status, headers, text, label } = await call(route);
    expect.soft(reach === 'public' ? [200, or] : [401], label).toContain(status);
    expect.soft(headers.get('content-security-policy'), route).toContain("frame-ancestors 'none'");
    for (const mark of Object.values(marks)) expect.soft(text, route).not.toContain(mark);
  }
});

test("holding every permission but the route's own is not enough", async () => {
  const grant = (held) => operator.call('PUT', '/system/role', { id: roleId, permissions: held });
  for (const route of guarded) {
    const permission = registered.get(route).config?.permission;
    expect.soft(!permission, `${route} is anyLogin`).toBe(visits[route].anyLogin ?? false);
    if (!permission) continue;
    await grant(permissions.filter((it) => it !== permission));
    const { status, text, label } = await call(route, colleague.token);
    expect.soft([status, text], label).toEqual([403, expect.stringContaining(permission)]);
  }
  await grant(permissions);
});

test("an embed token reaches only chat, and none of its issuer's records", async () => {
  const issued = await call('POST /auth/embed-token', operator.token);
  const token = JSON.parse(issued.text).data.access_token;
  const statuses = {};
  for (const route of guarded) {
    const { status, text } = await call(route, token);
    if (status !== 403) statuses[route] = status;
    expect.soft(text, route).not.toContain(marks.owner);
  }
  expect(statuses).toEqual({
    'GET /agent/agent/agentOptions': 200,
    'GET /system/session/list': 200,
    'POST /system/session': 200,
    'GET /system/session/:id/turns': 404,
    'DELETE /system/session/:ids': 404,
    'POST /chat/send': 404,
    'GET /agent/run/:id': 404,
    'GET /agent/run/:id/sources': 404,
    'POST /agent/run/:id/cancel': 404,
    'POST /agent/run/:id/approve': 404,
    'GET /agent/result/:id': 404,
    'GET /agent/result/:id/rows': 404,
    'POST /agent/result/:id/chart': 404,
    'GET /agent/result/:id/export': 404,
  });
});

test.each([
  ['another tenant', stranger, ['tenant', 'creator', 'owner']],
  ['another user with every permission', colleague, ['creator', 'owner']],
  ["the tenant's administrator", administrator, ['owner']],
])('%s can neither see nor change what is not theirs', async (_, outsider, closed) => {
  const before = await storedRows();
  const { socket, exchange } = await openSocket(stack.url, outsider.token);
  const runId = visits['GET /agent/run/:id'].id;
  for (const type of ['subscribe', 'cancel', 'approve', 'chat']) {
    const fields = {
      ...visits['POST /chat/send'].body,
      requestId: 'r',
      callId: 'c',
      approved: true,
    };
    expect
      .soft((await exchange({ ...fields, type, runId })).error)
      .toMatch(/^(run|session)_not_found/);
  }
  socket.close();

  for (const route of guarded) {
    const { reach, body } = visits[route];
    const refused = closed.includes(reach);
    if (!refused && reach !== 'none' && !route.startsWith('GET')) continue;
    // What outsiders create must not carry the marks.
    const unmarked = JSON.stringify(body)?.replaceAll(/\w+-only/g, 'theirs');
    const own = reach === 'none' && body ? { body: unmarked } : {};
    const { status, text, label } = await call(route, outsider.token, own);
    if (refused) expect.soft([400, 403, 404, 422], label).toContain(status);
    else expect.soft(status, label).toBeLessThan(500);
    const asked = refused ? JSON.stringify(body ?? '') : '';
    // A refusal may repeat a name that it was given.
    const hidden = closed.map((it) => marks[it]).filter((mark) => !asked.includes(mark));
    for (const mark of hidden) expect.soft(text, route).not.toContain(mark);
  }
  const after = new Set(await storedRows());
  // The walk's logout revokes the outsider's own login.
  const isOwnLogin = (row) => row.includes(hashToken(outsider.token));
  expect(before.filter((row) => !after.has(row) && !isOwnLogin(row))).toEqual([]);
});

/** Without this, the refusals above might come of a wrong id or body. */
async function expectAnswers(chosen: string[]): Promise<string> {
  let seen = '';
  for (const route of chosen) {
    const { status, text, label } = await call(route, operator.token);
    expect.soft([200, visits[route].or], label).toContain(status);
    seen += text;
  }
  return seen;
}

test('the same calls work for the owner, and show the marks', async () => {
  const seen = await expectAnswers(guarded.filter((route) => !removes(route)));
  expect(Object.values(marks).filter((mark) => !seen.includes(mark))).toEqual([]);
});

// It makes thousands of requests, which on a busy machine outlasts the usual limit.
test('bad input never gives an internal error', { timeout: 180_000 }, async () => {
  const junk = [-1, 1e30, '\0\ud800%', 'x'.repeat(70_000), [[]]];
  const getFields = (schema) => Object.keys(schema?.shape ?? schema?.unwrap?.().shape ?? {});
  for (const route of routes.filter((it) => !it.includes('logout'))) {
    const { schema = {} } = registered.get(route);
    const { reach, body, query = '' } = visits[route];
    const attempt = async (changes, statuses?) => {
      const { status, text } = await call(route, operator.token, changes);
      if (statuses ? statuses.includes(status) : status !== 500) return;
      expect.soft(status, `${route} ${JSON.stringify(changes).slice(-150)}: ${text}`).toBe('4xx');
    };

    if (route.includes(':') && reach !== 'public') {
      for (const id of ['x', '%00', '%zz', '-1', '9'.repeat(19)])
        await attempt({ id }, [400, 404, 422]);
    }
    if (removes(route)) continue;
    for (const name of getFields(schema.querystring)) {
      for (const value of ['%00', '-1', '1e30', `1&${name}=2`]) {
        await attempt({ query: `${query}&isAsc=asc&${name}=${value}` });
      }
    }
    if (route.startsWith('GET')) continue;
    await attempt({ body: '{"a":' }, [400]);
    await attempt({ body: `{"a":${'['.repeat(5000)}${']'.repeat(5000)}}` }, [400]);
    for (const text of ['', 'null', '[]', '1']) await attempt({ body: text });
    // Hashing a password for each attempt would be slow.
    const rest = /user$/.test(route) ? { ...body, password: undefined } : body;
    for (const name of getFields(schema.documentedBody ?? schema.body)) {
      await Promise.all(junk.map((value) => attempt({ body: { ...rest, [name]: value } })));
    }
  }
});

test('a body that is too large is refused', async () => {
  const { status, text } = await call('POST /system/user', operator.token, {
    body: 'x'.repeat(1_100_000),
  });
  expect([status, JSON.parse(text).error]).toEqual([413, 'too_large']);
});

test('the owner can remove what the others could not', async () => {
  await expectAnswers(guarded.filter(removes));
});
