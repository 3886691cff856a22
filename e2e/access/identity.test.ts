import { afterAll, describe, expect, test, vi } from 'vitest';
import { startDemoStack } from '../demo-stack.ts';
import { getCallers, openSocket, password, send } from './callers.ts';

const stack = await startDemoStack({ TALLYBUS_LOCKOUT_ATTEMPTS: '2' });
const { client: operator, model, url, agentId } = stack;
const { addUser, addTenant, addGateway, clientFor, getLogin, stop } = getCallers(stack);
afterAll(stop);

const otherGateway = await addGateway();
const whoIs = (client) => client.call('GET', '/system/user/getInfo');
const refusal = (attempt) =>
  attempt.then(
    () => 'allowed',
    ({ code }) => code,
  );
const logIn = (name, secret, tenant?) => refusal(clientFor().login(name, secret, tenant));
const setStatus = ({ userId }, status) =>
  operator.call('PUT', '/system/user/changeStatus', { userId, status });

async function addKey(owner, fields = {}) {
  const { id, key } = await owner.call('POST', '/system/apikey', { name: 'script', ...fields });
  return Object.assign(clientFor(key), { id });
}

describe('passwords', () => {
  test('wrong ones lock the account, on every gateway, until a reset', async () => {
    const user = await addUser('forgetful');
    expect(await logIn('forgetful', 'wrong')).toBe('wrong_password');
    expect(await logIn('FORGETFUL', 'wrong')).toBe('wrong_password');
    const body = { username: 'forgetful', password };
    const locked = await send(otherGateway, 'POST /auth/login', { body });
    expect(locked.status).toBe(429);
    expect(Number(locked.headers.get('retry-after'))).toBeGreaterThan(500);

    const reset = { userId: user.userId, password: 'another-password' };
    await operator.call('PUT', '/system/user/resetPwd', reset);
    expect(await logIn('forgetful', reset.password)).toBe('allowed');
    expect(await refusal(whoIs(user))).toBe('not_logged_in');
  });

  test('guesses made at once get no more verdicts, and an unknown name looks the same', async () => {
    const verdicts = await Promise.all([1, 2, 3].map(() => logIn('nobody', 'wrong')));
    expect(verdicts.sort()).toEqual(['rate_limited', 'wrong_password', 'wrong_password']);
  });

  test('a change needs the old one, and ends every login but its own', async () => {
    const user = await addUser('careful');
    const elsewhere = await getLogin(user.tenantId, user.userId);
    const { closed } = await openSocket(otherGateway, elsewhere.token);
    const change = (oldPassword) =>
      user.call('PUT', '/system/user/profile/updatePwd', { oldPassword, newPassword: 'brand-new' });

    expect(await refusal(change('wrong'))).toBe('invalid_request');
    await change(password);
    expect(await closed).toBe(4401);
    expect(await refusal(whoIs(elsewhere))).toBe('not_logged_in');
    expect(await refusal(whoIs(user))).toBe('allowed');
    expect(await logIn('careful', 'brand-new')).toBe('allowed');
  });
});

describe('disabling a user', () => {
  test('ends logins, keys, sockets and streams on every gateway, for good', async () => {
    const user = await addUser('leaver');
    const key = await addKey(user);
    const sockets = [await openSocket(url, user.token), await openSocket(otherGateway, key.token)];
    const bystander = await openSocket(otherGateway, operator.token);
    model.script(() => new Promise(() => {}));
    const body = { sessionId: await user.createSession(), agentId, content: 'Wait' };
    const stream = await send(otherGateway, 'POST /chat/send', { token: user.token, body });
    const streamEnd = stream.text().catch(() => 'cut off');

    await setStatus(user, '1');
    expect(await Promise.all(sockets.map(({ closed }) => closed))).toEqual([4401, 4401]);
    expect(await streamEnd).toBe('cut off');
    expect(await bystander.exchange({ type: 'ping' })).toEqual({ type: 'pong' });
    expect(await logIn('leaver', password)).toBe('not_logged_in');

    await setStatus(user, '0');
    expect(await refusal(whoIs(user))).toBe('not_logged_in');
    expect(await refusal(whoIs(key))).toBe('not_logged_in');
  });
});

describe('an API key', () => {
  test('acts as its user until it is revoked, and makes no further keys', async () => {
    const key = await addKey(operator);
    model.script([{ text: 'Hello.' }]);
    expect((await stack.ask('Hi', {}, key)).finished.status).toBe('completed');
    expect(await refusal(addKey(key))).toBe('forbidden');

    const { closed } = await openSocket(otherGateway, key.token);
    await operator.call('DELETE', `/system/apikey/${key.id}`);
    expect(await closed).toBe(4401);
    expect(await refusal(whoIs(key))).toBe('not_logged_in');
  });

  test('expires', async () => {
    const key = await addKey(operator, { expiresInDays: 1e-9 });
    await vi.waitUntil(async () => (await refusal(whoIs(key))) === 'not_logged_in', 10_000);
  });
});

describe('roles', async () => {
  const permissions = ['add', 'edit', 'resetPwd'].map((verb) => `system:user:${verb}`);
  permissions.push('system:role:edit');
  const roleId = await operator.call('POST', '/system/role', { roleKey: 'helpdesk', permissions });
  const attributes = { regions: ['north'] };
  const helper = await addUser('helper', { roles: ['user', 'helpdesk'], attributes });
  const deputy = await addUser('deputy', { roles: ['admin'] });

  test.each([
    ['a role', 'PUT', '/system/user', { id: helper.userId, roles: ['admin'] }],
    ['rows', 'PUT', '/system/user', { id: helper.userId, attributes: { regions: ['south'] } }],
    ['an account', 'PUT', '/system/user/resetPwd', { userId: deputy.userId, password }],
    ['a permission', 'PUT', '/system/role', { id: roleId, permissions: ['agent:agent:add'] }],
  ])('managing users is no way to gain %s', async (_, method, path, body) => {
    expect(await refusal(helper.call(method, path, body))).toBe('forbidden');
  });

  test("an administrator can neither take the operator's account nor become one", async () => {
    const reset = { userId: stack.adminId, password };
    expect(await refusal(deputy.call('PUT', '/system/user/resetPwd', reset))).toBe('forbidden');
    await deputy.call('PUT', '/system/user', { id: deputy.userId, operator: true });
    expect((await whoIs(deputy)).user.operator).toBe(false);
  });

  test('a role names only real permissions, and is kept while someone holds it', async () => {
    for (const name of ['agent:agent:lst', 'system:tenant:add']) {
      const role = { roleKey: 'other', permissions: [name] };
      await expect(operator.call('POST', '/system/role', role)).rejects.toThrow(name);
    }
    await expect(operator.call('DELETE', `/system/role/${roleId}`)).rejects.toThrow('helper');
  });

  test('an agent that is limited to a role is hidden and refused without it', async () => {
    const limited = await stack.copyAgent({ agentName: 'Limited', roles: ['helpdesk'] });
    const offered = async () =>
      (await helper.call('GET', '/agent/agent/agentOptions')).map(({ id }) => id);
    model.script([{ text: 'Hello.' }]);
    const { sessionId } = await stack.ask('Hi', { agentId: limited }, helper);
    expect(await offered()).toContain(limited);

    await operator.call('PUT', '/system/user', { userId: helper.userId, roles: ['user'] });
    expect(await offered()).not.toContain(limited);
    expect(await refusal(stack.ask('Hi', { agentId: limited, sessionId }, helper))).toBe(
      'forbidden',
    );
  });
});

describe('a tenant', async () => {
  const admin = await addTenant('acme');

  test('has its own users, and keeps an administrator', async () => {
    expect(await logIn('admin', stack.adminPassword, 'acme')).toBe('wrong_password');
    expect((await admin.call('GET', '/system/user/list')).total).toBe(1);
    const demotion = { id: admin.userId, roles: ['user'] };
    expect(await refusal(admin.call('PUT', '/system/user', demotion))).toBe('conflict');
  });

  const remote = (configJson) => ({ type: 'REMOTE', configJson });
  const outside = 'https://service.example';

  test.each([
    ['/mcp/tool', { type: 'LOCAL', configJson: { command: 'node' } }, 'forbidden'],
    ['/mcp/tool', remote({ baseUrl: outside, headers: { key: 'env:PATH' } }), 'forbidden'],
    ['/mcp/tool', remote({ baseUrl: model.url }), 'address_refused'],
    ['/system/model', { apiHost: outside, apiKey: 'env:PATH' }, 'forbidden'],
    ['/system/model', { apiHost: model.url, trusted: true }, 'address_refused'],
    ['/system/provider', { providerCode: 'own', apiHost: model.url }, 'address_refused'],
    [
      '/agent/datasource',
      { url: `mysql://${new URL(url).host}/a`, username: 'u' },
      'address_refused',
    ],
  ])("cannot use the operator's host: %s, case %#", async (path, fields, code) => {
    const record = { name: 'a', modelName: 'a', providerName: 'a', ...fields };
    expect(await refusal(admin.call('POST', path, record))).toBe(code);
  });

  test('is shut out when it is disabled', async () => {
    const { closed } = await openSocket(otherGateway, admin.token);
    await operator.call('PUT', '/system/tenant', { id: 'acme', status: '1' });
    expect(await closed).toBe(4401);
    expect(await logIn('admin', password, 'acme')).toBe('not_logged_in');
  });
});

describe('browsers and proxies', async () => {
  const origin = 'https://app.example';
  const proxied = await addGateway({
    TALLYBUS_CORS_ORIGINS: origin,
    TALLYBUS_PUBLIC_URL: 'https://tallybus.example',
    TALLYBUS_TRUSTED_PROXIES: 'loopback',
    TALLYBUS_ADDRESS_LOGINS_PER_MINUTE: '1',
  });
  const preflight = async (gateway, from) => {
    const headers = { origin: from, 'access-control-request-method': 'POST' };
    return (await send(gateway, 'OPTIONS /chat/send', { headers })).headers;
  };

  test('only a listed origin may read replies, refusals included', async () => {
    const allowed = 'access-control-allow-origin';
    expect((await preflight(url, origin)).get(allowed)).toBeNull();
    expect((await preflight(proxied, 'https://other.example')).get(allowed)).toBeNull();
    expect((await preflight(proxied, origin)).get(allowed)).toBe(origin);
    const refused = await send(proxied, 'POST /chat/send', { headers: { origin } });
    expect([refused.status, refused.headers.get(allowed)]).toEqual([401, origin]);
    expect(refused.headers.get('strict-transport-security')).toContain('max-age');
  });

  test('X-Forwarded-For counts only from a trusted proxy', async () => {
    const direct = await addGateway({ TALLYBUS_ADDRESS_LOGINS_PER_MINUTE: '1' });
    const attempt = async (gateway, address) => {
      const body = { username: crypto.randomUUID(), password };
      const headers = { 'x-forwarded-for': address };
      return (await send(gateway, 'POST /auth/login', { body, headers })).status;
    };
    expect(await attempt(proxied, '192.0.2.1')).toBe(401);
    expect(await attempt(proxied, '192.0.2.1')).toBe(429);
    await attempt(direct, '192.0.2.2');
    expect(await attempt(direct, '192.0.2.3')).toBe(429);
  });
});

describe('a socket', () => {
  test('refuses what is no frame, and closes with 1009 on one that is too large', async () => {
    const { socket, exchange, closed } = await openSocket(url, operator.token);
    const frames = ['', '[]', Buffer.from([0xff, 0]), '['.repeat(100_000) + ']'.repeat(100_000)];
    const chat = { type: 'chat', requestId: 'r', sessionId: 1, content: 'Hi' };
    const chats = [{ sessionId: 1e30 }, { content: 'x'.repeat(40_000) }, { agentId: {} }];
    for (const frame of [...frames, ...chats.map((fields) => ({ ...chat, ...fields }))]) {
      expect(await exchange(frame)).toMatchObject({ type: 'refused', error: 'invalid_request' });
    }
    socket.send('x'.repeat(300_000));
    expect(await closed).toBe(1009);
  });
});
