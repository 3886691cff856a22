import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { TallybusClient } from '@tallybus/client/client';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { startDemoStack } from './demo-stack.ts';
import { augustRows } from './sales-script.ts';

const stack = await startDemoStack({ TALLYBUS_USER_RUNS_AT_ONCE: '1' });
afterAll(() => stack.stop());
const { client: admin, model, agentId } = stack;

function getClient(options) {
  const client = new TallybusClient({ url: stack.url, token: admin.token, ...options });
  onTestFinished(() => client.close());
  return client;
}

const ask = async (client) =>
  client.ask({ sessionId: await admin.createSession(), agentId, content: 'Hello' });

/** A way to the gateway whose open connections can freeze, as those of a paused process do. */
async function startRelay() {
  const sockets = [];
  const server = createServer((near) => {
    const far = connect(Number(new URL(stack.url).port), '127.0.0.1');
    near.pipe(far).pipe(near);
    sockets.push(...[near, far].map((socket) => socket.on('error', () => {})));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const each = (act) => () => void sockets.map(act);
  const cut = each((socket) => socket.destroy());
  onTestFinished(() => void (server.close() && cut()));
  const freeze = each((socket) => socket.unpipe().pause());
  return { url: `http://127.0.0.1:${server.address().port}`, cut, freeze };
}

test.each(['freeze', 'cut'])('a run goes on whole after a %s', async (fault) => {
  const relay = await startRelay();
  const onReconnecting = vi.fn();
  const client = getClient({ url: relay.url, pingMs: 400, onReconnecting });
  const { promise: replied, resolve: reply } = Promise.withResolvers();
  model.script(() => replied);
  const run = await ask(client);
  relay[fault]();
  reply({ text: 'One, two, three.' });

  const { events, finished } = await run.collect();
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
  expect(finished.content).toBe('One, two, three.');
  expect(onReconnecting.mock.calls.slice(0, 2)).toEqual([[true], [false]]);
});

test('a refusal says when to try again, over the socket and over HTTP', async () => {
  model.script(() => ({ text: 'This never ends.', hangAfter: 1 }));
  const first = await ask(admin);
  const refusal = { code: 'rate_limited', retryAfterSeconds: 1 };
  await expect(ask(admin)).rejects.toMatchObject(refusal);
  const question = { sessionId: await admin.createSession(), agentId, content: 'Hello' };
  await expect(admin.call('POST', '/chat/send', question)).rejects.toMatchObject(refusal);

  const second = admin.subscribe(first.runId);
  await expect(first.collect()).rejects.toMatchObject({ code: 'conflict' });
  admin.cancel(first.runId);
  expect((await second.collect()).finished.status).toBe('cancelled');
});

test('manages a resource, and runs a report', async () => {
  const sessions = admin.resource('/system/session');
  const id = await sessions.create({ sessionTitle: 'Draft', remark: 'Kept' });
  await sessions.update(id, { sessionTitle: 'Final' });
  expect((await sessions.list({ sessionTitle: 'Final' })).rows).toMatchObject([{ remark: 'Kept' }]);
  await sessions.remove(id);
  await expect(sessions.get(id)).rejects.toThrow(id);

  const [report] = (await admin.resource('/agent/report').list()).rows;
  const { result } = await admin.runReport(report.id, {
    dimensions: ['region'],
    period: '2026-08',
  });
  expect((await admin.result(result.id)).rows).toEqual(augustRows.map((row) => row.slice(0, 2)));
});
