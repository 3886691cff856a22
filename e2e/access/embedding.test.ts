import { afterAll, expect, test, vi } from 'vitest';
import { startDemoStack } from '../demo-stack.ts';
import { august, augustRows, call } from '../sales-script.ts';
import { getCallers, openSocket, send } from './callers.ts';

const stack = await startDemoStack();
const { client: admin, agentId } = stack;
const { addUser, clientFor, stop } = getCallers(stack);
afterAll(stop);

const { dataSourceId } = await admin.call('GET', `/agent/agent/${agentId}`);
const rowFilter = 'region IN (:user.regions)';
const policy = { table: 'demo_agent_sales_order', rowFilter, exemptRoles: ['admin', 'host'] };
const permissions = ['system:embed:issue'];
await admin.call('POST', '/system/role', { roleKey: 'host', permissions });
await admin.call('POST', '/system/role', { roleKey: 'finance' });
await admin.call('PUT', '/agent/datasource', { id: dataSourceId, policies: [policy], maxRows: 1 });
const financeAgentId = await stack.copyAgent({ agentName: 'finance', roles: ['finance'] });
stack.model.script(() => ({ toolCalls: [call('SqlAgent', { sql: august, final: true })] }));

const [east, south] = [{ regions: ['华东'] }, { regions: ['华南'] }];
const forbidden = { code: 'forbidden' };
const unauthenticated = { code: 'not_logged_in' };

async function createKey(owner) {
  const { id, key } = await owner.call('POST', '/system/apikey', { name: 'host' });
  return Object.assign(clientFor(key), { keyId: id });
}
const adminKey = await createKey(admin);
const host = await addUser('host', { roles: ['user', 'host'], attributes: east });

async function embed(externalUserId, fields = {}, issuer = adminKey) {
  const body = { externalUserId, attributes: east, agentIds: [agentId], ...fields };
  const { access_token, userId } = await issuer.call('POST', '/auth/embed-token', body);
  return Object.assign(clientFor(access_token), { userId });
}

async function queryRows(client) {
  const { events } = await stack.ask('August', {}, client);
  return events.find(({ type }) => type === 'table').result.rows;
}

test("each user reads their own rows and results, without the issuer's exemption", async () => {
  const [first, second] = [await embed('a'), await embed('b', { attributes: south })];
  const { tables, sessionId } = await stack.ask('August', {}, first);
  expect(tables[0].rows).toEqual([augustRows[0]]);
  expect(await queryRows(second)).toEqual([augustRows[1]]);
  expect(await queryRows(await embed('c', { attributes: {} }))).toEqual([]);

  expect((await (await embed('a')).result(tables[0].id)).rows).toEqual([augustRows[0]]);
  for (const other of [second, admin, await embed('a', {}, host)]) {
    await expect(other.result(tables[0].id)).rejects.toMatchObject({ code: 'result_not_found' });
    await expect(other.ask({ sessionId, agentId, content: 'x' })).rejects.toMatchObject({
      code: 'session_not_found',
    });
  }
});

test("an external id never gives an account's id or name, and is compared exactly", async () => {
  const externalIds = ['admin', 'Admin', 'admin ', stack.adminId];
  const userIds = (await Promise.all(externalIds.map((id) => embed(id)))).map((it) => it.userId);
  expect(new Set([...userIds, stack.adminId]).size).toBe(5);
  expect((await embed(Number(stack.adminId))).userId).toBe(userIds[3]);

  const id = userIds[0];
  const user = await admin.call('GET', `/system/user/${id}`);
  expect(user).toMatchObject({ nickName: 'admin', roles: [], embedIssuerId: stack.adminId });
  expect(user.userName).toMatch(/^embed:[0-9a-f]{32}$/);
  const password = 'a-long-password';
  await expect(
    admin.call('POST', '/system/user', { userName: user.userName, password }),
  ).rejects.toMatchObject({ code: 'conflict' });
  for (const edit of [{ password }, { roles: ['admin'] }, { userName: 'x' }, { attributes: {} }]) {
    await expect(admin.call('PUT', '/system/user', { id, ...edit })).rejects.toMatchObject(
      forbidden,
    );
  }
});

test('an issuer grants only its own attributes and agents, for at most an hour', async () => {
  for (const fields of [{ attributes: south }, { agentIds: [agentId, financeAgentId] }]) {
    await expect(embed('a', fields, host)).rejects.toMatchObject(forbidden);
  }
  for (const fields of [{ expiresInSeconds: 3601 }, { agentIds: [] }, { externalUserId: '' }]) {
    await expect(embed('a', fields)).rejects.toMatchObject({ code: 'invalid_request' });
  }
  await expect(embed('b', {}, await embed('a'))).rejects.toMatchObject(forbidden);
});

test('a token asks only the agents that it names, over both protocols', async () => {
  // Two regions exceed `maxRows`, so that an export would run the query again.
  const attributes = { regions: ['华东', '华南'] };
  const open = await embed('d', { attributes });
  const finance = await embed('d', { attributes, agentIds: [financeAgentId] });
  const { tables } = await stack.ask('August', { agentId: financeAgentId }, finance);
  expect(tables[0].rows).toEqual([augustRows[0]]);
  expect((await open.agents()).map(({ id }) => id)).toEqual([agentId]);
  await expect(open.request('GET', `/agent/result/${tables[0].id}/export`)).rejects.toMatchObject(
    forbidden,
  );

  const question = { sessionId: await open.createSession(), content: 'August' };
  for (const target of [
    { agentId: financeAgentId },
    {},
    { agentId, knowledgeId: '1' },
    { enableWorkFlow: true, workFlowRunner: { uuid: '1' } },
  ]) {
    const body = { ...question, ...target };
    await expect(open.ask(body)).rejects.toMatchObject(forbidden);
    await expect(open.request('POST', '/chat/send', body)).rejects.toMatchObject(forbidden);
  }
  const body = { ...question, agentId };
  const response = await send(stack.url, 'POST /chat/send', { token: open.token, body });
  expect(await response.text()).toContain('4000.00');
});

test('a result is withheld once the issuer loses its agent', async () => {
  const issuer = await addUser('issuer', { roles: ['user', 'host', 'finance'], attributes: east });
  const embedded = await embed('a', { agentIds: [financeAgentId] }, issuer);
  const { tables } = await stack.ask('August', { agentId: financeAgentId }, embedded);
  await admin.call('PUT', '/system/user', { userId: issuer.userId, roles: ['user', 'host'] });
  await expect((await embed('a', {}, issuer)).result(tables[0].id)).rejects.toMatchObject({
    code: 'access_narrowed',
  });
});

test('new attributes end earlier tokens and withhold earlier results', async () => {
  const earlier = await embed('e');
  const { tables } = await stack.ask('August', {}, earlier);
  const later = await embed('e', { attributes: south });
  await expect(earlier.agents()).rejects.toMatchObject(unauthenticated);
  await expect(later.result(tables[0].id)).rejects.toMatchObject({ code: 'access_narrowed' });
});

const editIssuer = (fields) => (owner) =>
  admin.call('PUT', '/system/user', { id: owner.userId, ...fields });

test.each([
  ['its key is revoked', (owner, key) => owner.call('DELETE', `/system/apikey/${key.keyId}`)],
  ['its issuer is disabled', editIssuer({ status: '1' })],
  ['its issuer loses the permission', editIssuer({ roles: ['user'] })],
  ['its issuer loses the attribute', editIssuer({ attributes: south })],
  ['its user is disabled', (_owner, _key, user) => editIssuer({ status: '1' })(user)],
])('a token and its socket end when %s', async (name, revoke) => {
  const owner = await addUser(name, { roles: ['user', 'host'], attributes: east });
  const key = await createKey(owner);
  const user = await embed('f', {}, key);
  const { closed } = await openSocket(stack.url, user.token);
  await revoke(owner, key, user);
  expect(await closed).toBe(4401);
  await expect(user.agents()).rejects.toMatchObject(unauthenticated);
});

test('a token ends with the login that issued it', async () => {
  const login = await getCallers(stack).getLogin('000000', host.userId);
  const user = await embed('g', {}, login);
  const { closed } = await openSocket(stack.url, user.token);
  await login.call('POST', '/auth/logout');
  expect(await closed).toBe(4401);
  await expect(user.agents()).rejects.toMatchObject(unauthenticated);
});

test('an expired token is refused, on an open socket too', async () => {
  const user = await embed('h', { expiresInSeconds: 60 });
  const { exchange } = await openSocket(stack.url, user.token);
  const now = Date.now;
  using _clock = vi.spyOn(Date, 'now').mockImplementation(() => now() + 61_000);
  expect((await exchange({ type: 'subscribe', runId: 'r' })).error).toBe('not_logged_in');
  await expect(user.agents()).rejects.toMatchObject(unauthenticated);
});
