import { once } from 'node:events';
import { createServer } from 'node:http';
import { startTestStack } from '@tallybus/cli/test-stack';
import { changeConfiguration } from '@tallybus/store/configuration';
import { users } from '@tallybus/store/tables/users';
import { eq } from 'drizzle-orm';
import Provider from 'oidc-provider';
import { afterAll, expect, test } from 'vitest';
import { getCallers, openSocket, send } from './callers.ts';

const publicUrl = 'http://tallybus.localhost';
const server = createServer().listen(0, '127.0.0.1');
await once(server, 'listening');
const issuer = `http://127.0.0.1:${server.address().port}`;

const people = {};
const provider = new Provider(issuer, {
  clients: [
    {
      client_id: 'tallybus',
      client_secret: 's',
      redirect_uris: [`${publicUrl}/auth/sso/callback`],
    },
  ],
  claims: { profile: ['preferred_username', 'groups', 'org'] },
  cookies: { keys: ['for-tests'] },
  ttl: { Interaction: 600, Session: 600, Grant: 600, AccessToken: 600, IdToken: 600 },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...people[sub] }) }),
});
server.on('request', provider.callback());

const stack = await startTestStack({
  TALLYBUS_PUBLIC_URL: publicUrl,
  TALLYBUS_OIDC_ISSUER: issuer,
  TALLYBUS_OIDC_CLIENT_ID: 'tallybus',
  TALLYBUS_OIDC_CLIENT_SECRET: 's',
  TALLYBUS_OIDC_ROLES: 'staff=user,finance=analyst',
  TALLYBUS_OIDC_ATTRIBUTES: 'org.regions=regions',
});
const { addGateway, clientFor, stop } = getCallers(stack);
afterAll(async () => {
  await stop();
  server.close().closeAllConnections();
});
await stack.client.call('POST', '/system/role', { roleKey: 'analyst' });
const gateways = [stack.url, await addGateway()];

/** Keeps cookies, and reaches the public address through each gateway in turn. */
function newBrowser() {
  const cookies = new Map();
  let turn = 0;
  return async (address: string, init = {}) => {
    const cookie = [...cookies].map((pair) => pair.join('=')).join('; ');
    const url = address.replace(publicUrl, () => gateways[turn++ % 2]);
    const response = await fetch(url, { redirect: 'manual', headers: { cookie }, ...init });
    for (const line of response.headers.getSetCookie()) cookies.set(...line.split(/[=;]/, 2));
    return response;
  };
}

/** Fills in the provider's pages, and gives the address to which it sends the browser back. */
async function callbackFor(login: string, browser): Promise<string> {
  let address = (await (await send(stack.url, 'GET /auth/sso')).json()).data.url;
  while (!address.startsWith(`${publicUrl}/auth/sso/callback`)) {
    let response = await browser(address);
    if (response.status === 200) {
      const [, prompt] = /name="prompt" value="(\w+)"/.exec(await response.text());
      const body = new URLSearchParams({ prompt, login, password: 'any' });
      response = await browser(address, { method: 'POST', body });
    }
    address = new URL(response.headers.get('location'), address).href;
  }
  return address;
}

async function finish(callback: string, browser) {
  expect((await browser(callback)).headers.get('location')).toBe(`${publicUrl}/#sso`);
  return (await browser(`${publicUrl}/auth/sso/token`, { method: 'POST' })).json();
}

async function signOn(login: string, claims) {
  people[login] = claims;
  const browser = newBrowser();
  const { data, error } = await finish(await callbackFor(login, browser), browser);
  if (error) return { error };
  const client = clientFor(data.access_token);
  return { token: client.token, ...(await client.call('GET', '/system/user/getInfo')) };
}

test('claims give roles and attributes, anew at each sign-on', async () => {
  const org = { regions: ['华东'] };
  const first = await signOn('one', { groups: ['staff', 'finance', 'admin'], org });
  expect(first.user).toMatchObject({ roles: ['user', 'analyst'], attributes: org, sso: true });

  const second = await signOn('one', { groups: ['staff'] });
  expect(second.user).toMatchObject({ userId: first.user.userId, roles: ['user'] });
  expect(second.user.attributes).toEqual({});

  const { closed } = await openSocket(stack.url, second.token);
  expect(await signOn('one', { groups: [] })).toEqual({ error: 'forbidden' });
  expect(await closed).toBe(4401);
});

test('a name at the provider never opens the local account of that name', async () => {
  const { user } = await signOn('two', { groups: ['staff'], preferred_username: 'admin' });
  expect(user).toMatchObject({ userName: expect.stringMatching(/^admin-/), operator: false });

  await stack.client.call('PUT', '/system/user/changeStatus', { userId: user.userId, status: '1' });
  expect(await signOn('two', people.two)).toEqual({ error: 'not_logged_in' });
});

test('an answer counts once, unaltered, and in the browser that asked', async () => {
  people.three = { groups: ['staff'] };
  const [asker, other, altering] = [newBrowser(), newBrowser(), newBrowser()];
  const callback = await callbackFor('three', asker);
  await other(`${publicUrl}/auth/sso/start`);
  expect((await finish(callback, other)).error).toBe('not_logged_in');
  expect((await finish(callback, asker)).data.access_token).toBeTypeOf('string');
  expect((await finish(callback, asker)).error).toBe('not_logged_in');

  const altered = (await callbackFor('three', altering)).replace('code=', 'code=x');
  expect((await finish(altered, altering)).msg).toContain('invalid_grant');
});

test('an API key works only for 30 days after its user last signed on', async () => {
  const { token, user } = await signOn('key-owner', { groups: ['staff'] });
  const { key } = await clientFor(token).call('POST', '/system/apikey', { name: 'script' });
  const callWithKey = async () =>
    (await send(stack.url, 'GET /system/user/getInfo', { token: key })).json();
  const setSignOnAge = (days: number) =>
    changeConfiguration(stack.store.db, '000000', async (db) =>
      db
        .update(users)
        .set({ lastSignOnTime: new Date(Date.now() - days * 86_400_000) })
        .where(eq(users.id, user.userId)),
    );

  const { rows } = await (await send(stack.url, 'GET /system/apikey/list', { token })).json();
  expect(rows[0].expireTime).toBeTypeOf('string');
  await setSignOnAge(29);
  expect((await callWithKey()).code).toBe(200);
  await setSignOnAge(31);
  expect(await callWithKey()).toMatchObject({
    error: 'not_logged_in',
    msg: expect.stringContaining('has not signed on for 30 days'),
  });
  await signOn('key-owner', { groups: ['staff'] });
  expect((await callWithKey()).code).toBe(200);
});
