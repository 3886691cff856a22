import { jetstreamManager } from '@nats-io/jetstream';
import { connectBus } from '@tallybus/bus/bus';
import { connectToNats } from '@tallybus/bus/connect';
import { issueToken } from '@tallybus/cli/stack/local-login';
import { loadService } from '@tallybus/cli/stack/services';
import { getLoginKey } from '@tallybus/store/logins';
import { removeOldRuns } from '@tallybus/store/retention';
import { Store } from '@tallybus/store/store';
import { runs } from '@tallybus/store/tables/runs';
import { hashToken } from '@tallybus/store/tokens';
import { startConfiguredNats } from '@tallybus/testing/configured-nats';
import { eq } from 'drizzle-orm';
import { Redis } from 'ioredis';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { getCallers, password, send } from './access/callers.ts';
import { startDemoStack } from './demo-stack.ts';

const stack = await startDemoStack(
  { TALLYBUS_CORS_ORIGINS: 'https://app.example' },
  { without: ['rag'] },
);
const { addUser, clientFor, stop } = getCallers(stack);
const redis = new Redis(stack.env.TALLYBUS_REDIS_URL);
const nats = await connectToNats(stack.env, 'test');
const { streams } = await jetstreamManager(nats);
afterAll(async () => {
  redis.disconnect();
  await nats.close();
  await stop();
});

const waitOptions = { timeout: 30_000, interval: 50 };
const getStatus = async (token) =>
  (await send(stack.url, 'GET /system/user/getInfo', { token })).status;
/** One chunk, because the scripted model would send four characters in each. */
const createReply = (delta) => ({
  chunks: [{ choices: [{ delta, finish_reason: 'stop' }] }, 'data: [DONE]\n\n'],
});

describe('after Redis returns to an older snapshot', () => {
  async function snapshotLogin(token) {
    const key = getLoginKey(hashToken(token));
    const dump = await redis.dumpBuffer(key);
    return () => redis.restore(key, 60_000, dump, 'REPLACE');
  }

  test('a logged-out token is refused, and other logins work', async () => {
    const other = await addUser('logged-out');
    const client = clientFor();
    await client.login('logged-out', password);
    const { token } = client;
    const restoreSnapshot = await snapshotLogin(token);
    await client.call('POST', '/auth/logout');
    await restoreSnapshot();
    expect([await getStatus(token), await getStatus(other.token)]).toEqual([401, 200]);
  });

  test('a command-line login that a password reset ended is refused', async () => {
    const { tenantId, userId } = await addUser('reset');
    const token = await issueToken(stack.env, { tenantId, userId });
    const restoreSnapshot = await snapshotLogin(token);
    expect(await getStatus(token)).toBe(200);
    await stack.client.call('PUT', '/system/user/resetPwd', {
      userId,
      password: `new-${password}`,
    });
    await restoreSnapshot();
    expect(await getStatus(token)).toBe(401);
  });
});

test.each([
  ['POST', undefined, 200],
  ['POST', 'https://app.example', 200],
  ['POST', 'self', 200],
  ['POST', 'https://other.example', 403],
  ['POST', 'https://app.example.other.example', 403],
  ['POST', 'http://app.example', 403],
  ['POST', 'http://127.0.0.1:1', 403],
  ['POST', 'null', 403],
  ['GET', 'https://other.example', 403],
  ['DELETE', 'https://other.example', 403],
])('%s /mcp with Origin %s gets %i', async (method, origin, expectedStatus) => {
  const response = await send(stack.url, `${method} /mcp`, {
    token: stack.client.token,
    body: method === 'POST' ? { jsonrpc: '2.0', id: 1, method: 'ping' } : undefined,
    headers: {
      accept: 'application/json, text/event-stream',
      ...(origin && { origin: origin === 'self' ? stack.url : origin }),
    },
  });
  await response.text();
  expect(response.status).toBe(expectedStatus);
});

describe('NATS keeps nothing of a run after the deletion of', () => {
  const hasLog = async (runId) =>
    (await streams.getMessage('TALLYBUS_LOG', { last_by_subj: `tallybus.log.${runId}` })) !== null;
  async function countPayloadChunks() {
    const filter = { subjects_filter: '$O.tallybus-logged.C.>' };
    const { state } = await streams.info('OBJ_tallybus-logged', filter);
    return Object.keys(state.subjects ?? {}).length;
  }

  const deletions = {
    'its conversation': (user, { sessionId }) =>
      user.call('DELETE', `/system/session/${sessionId}`),
    async 'its message'(user, { sessionId }) {
      const path = `GET /system/message/list?sessionId=${sessionId}`;
      const { rows } = await (await send(stack.url, path, { token: user.token })).json();
      await user.call('DELETE', `/system/message/${rows[0].id}`);
    },
    'its user': (user) => stack.client.call('DELETE', `/system/user/${user.userId}`),
    'runs past their retention': (_user, _run, cutoff) => removeOldRuns(stack.store.db, cutoff),
  };

  test.each(Object.keys(deletions))('%s', async (name) => {
    stack.model.script([createReply({ content: 'x'.repeat(300_000) }), { text: 'Kept' }]);
    const user = await addUser(name.replaceAll(' ', '-'));
    const deleted = await stack.ask('Hello', {}, user);
    const cutoff = new Date();
    const kept = await stack.ask('Hello');
    expect(await hasLog(deleted.runId)).toBe(true);
    expect(await countPayloadChunks()).toBeGreaterThan(0);

    await deletions[name](user, deleted, cutoff);

    await vi.waitFor(async () => expect(await countPayloadChunks()).toBe(0), waitOptions);
    expect([await hasLog(deleted.runId), await hasLog(kept.runId)]).toEqual([false, true]);
  });
});

describe('an answer', () => {
  const readRun = async (runId) =>
    (await stack.store.db.select().from(runs).where(eq(runs.id, runId)))[0];

  test('is stored once, and its transcript has the whole text', async () => {
    const content = '华东 😀 leads. '.repeat(10_000).trim();
    stack.model.script([createReply({ content })]);
    const { runId, sessionId } = await stack.ask('Hello');
    const { answer, parts } = await readRun(runId);
    expect(answer).toBe(content);
    expect(JSON.stringify(parts).length).toBeLessThan(200);
    const path = `GET /system/session/${sessionId}/turns`;
    const { rows } = await (await send(stack.url, path, { token: stack.client.token })).json();
    expect(rows[0].parts).toMatchObject([{ type: 'text', text: content }]);
  });

  const runaway = 'x'.repeat(3_000_000);
  test.each([
    ['text', { content: runaway }],
    ['reasoning', { reasoning_content: runaway }],
    [
      'tool calls',
      {
        tool_calls: [
          {
            index: 0,
            id: 'a',
            function: { name: 'SqlAgent', arguments: JSON.stringify({ task: runaway }) },
          },
        ],
      },
    ],
  ])('ends at the limit on %s', async (channel, delta) => {
    stack.model.script([createReply(delta)]);
    const { runId, finished } = await stack.ask('Hello');
    expect(finished.error).toMatchObject({
      code: 'budget_exceeded',
      message: expect.stringContaining(`characters of ${channel}`),
    });
    expect(JSON.stringify(await readRun(runId)).length).toBeLessThan(520_000);
  });
});

describe('a gateway is not ready, and refuses questions with the cause,', () => {
  async function startGateway(overrides) {
    const gateway = await (await loadService('gateway'))({ ...stack, ...overrides });
    onTestFinished(gateway.stop);
    return gateway.url;
  }
  async function expectRefusal(url, cause) {
    const expected = { error: 'service_unavailable', msg: expect.stringMatching(cause) };
    await vi.waitFor(
      async () => expect(await (await send(url, 'GET /readyz')).json()).toMatchObject(expected),
      waitOptions,
    );
    const client = clientFor(stack.client.token, url);
    const question = { content: 'Hello', sessionId: await client.createSession() };
    await expect(client.ask({ ...question, agentId: stack.agentId })).rejects.toThrow(cause);
  }

  test('with a changed secret key, unless the old one is the fallback', async () => {
    const env = { ...stack.env, TALLYBUS_SECRET_KEY: 'k'.repeat(32) };
    const changed = new Store(env);
    const rotating = new Store({
      ...env,
      TALLYBUS_FALLBACK_SECRET_KEY: stack.env.TALLYBUS_SECRET_KEY,
    });
    onTestFinished(() => Promise.all([changed.close(), rotating.close()]));
    await expectRefusal(
      await startGateway({ store: changed }),
      /TALLYBUS_SECRET_KEY is not the key/,
    );
    expect((await send(await startGateway({ store: rotating }), 'GET /readyz')).status).toBe(200);
  });

  test('while MySQL reports a full disk', async () => {
    const { pool } = stack.store;
    await pool.query(
      "CREATE TRIGGER disk_full BEFORE INSERT ON write_probes FOR EACH ROW SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1114",
    );
    await expectRefusal(stack.url, /disk is full/).finally(() =>
      pool.query('DROP TRIGGER disk_full'),
    );
    await vi.waitUntil(async () => (await send(stack.url, 'GET /readyz')).ok, waitOptions);
  });

  test('when JetStream has no space left', async () => {
    const server = await startConfiguredNats(
      'jetstream { store_dir: data, max_file_store: 64000 }',
    );
    const env = { ...stack.env, TALLYBUS_NATS_URL: server.url };
    const bus = await connectBus({ env, logger: stack.logger, name: 'test' });
    onTestFinished(async () => {
      await bus.close();
      await server.remove();
    });
    const url = await startGateway({ bus });
    const logs = await bus.openRunLogs();
    // Fills the store to the byte: a large append is refused while a small one still fits.
    for (let index = 0; index < 1000; index++) {
      const entry = { kind: 'record', key: 'fill', value: 'x'.repeat(index < 50 ? 1000 : 1) };
      if (!(await logs.append(`run${index}`, [entry], 0).catch(() => false))) break;
    }
    await expectRefusal(url, /NATS cannot store messages/);
  });
});
