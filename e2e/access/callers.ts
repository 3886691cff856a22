import { once } from 'node:events';
import { issueToken } from '@tallybus/cli/stack/local-login';
import { loadService } from '@tallybus/cli/stack/services';
import { TallybusClient } from '@tallybus/client/client';
import { onTestFinished } from 'vitest';
import { WebSocket } from 'ws';

export const password = 'a-password-for-tests';

/** A request as it is, where the client would hide the status and the headers. */
export function send(url: string, route: string, { token, body, headers } = {}) {
  const [method, path] = route.split(' ');
  return fetch(url + path, {
    method,
    redirect: 'manual',
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body !== undefined &&
        !(body instanceof FormData) && { 'content-type': 'application/json' }),
      ...headers,
    },
    body: typeof body === 'string' || body instanceof FormData ? body : JSON.stringify(body),
  });
}

/** A socket that has logged in, the frames that it gets next, and the code that will close it. */
export async function openSocket(url: string, token: string) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}/ws`);
  onTestFinished(() => socket.terminate());
  const closed = once(socket, 'close').then(([code]) => code);
  await once(socket, 'open');
  const exchange = async (frame) => {
    socket.send(
      typeof frame === 'string' || Buffer.isBuffer(frame) ? frame : JSON.stringify(frame),
    );
    return JSON.parse((await once(socket, 'message'))[0]);
  };
  const { type } = await exchange({ type: 'auth', token });
  if (type !== 'ready') throw new Error('The socket did not log in.');
  return { socket, closed, exchange };
}

/** Makes users, tenants and further gateways on a stack, through its API. */
export function getCallers(stack) {
  const opened: { close(): unknown }[] = [];

  function clientFor(token?: string, url = stack.url): TallybusClient {
    const client = new TallybusClient({ url, token });
    opened.push(client);
    return client;
  }

  /** Skips the password, whose hashing is slow on purpose. */
  async function getLogin(tenantId: string, userId: string, url?: string) {
    const client = clientFor(await issueToken(stack.env, { tenantId, userId }), url);
    await client.call('GET', '/system/user/getInfo');
    return Object.assign(client, { tenantId, userId });
  }

  return {
    clientFor,
    getLogin,

    async addUser(userName: string, fields = {}, { by = stack.client, url = stack.url } = {}) {
      const userId = await by.call('POST', '/system/user', { userName, password, ...fields });
      return getLogin(by.tenantId ?? '000000', userId, url);
    },

    /** Gives its administrator. */
    async addTenant(tenantId: string, url = stack.url) {
      await stack.client.call('POST', '/system/tenant', {
        tenantId,
        companyName: tenantId,
        password,
      });
      const client = clientFor(undefined, url);
      await client.login('admin', password, tenantId);
      const { user } = await client.call('GET', '/system/user/getInfo');
      return Object.assign(client, { tenantId, userId: user.userId });
    },

    async addGateway(env = {}): Promise<string> {
      const start = await loadService('gateway');
      const gateway = await start({ ...stack, env: { ...stack.env, ...env } });
      opened.push({ close: gateway.stop });
      return gateway.url;
    },

    async stop() {
      for (const it of opened.reverse()) await it.close();
      await stack.stop();
    },
  };
}
