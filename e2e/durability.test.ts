import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { jetstreamManager } from '@nats-io/jetstream';
import { connectToNats } from '@tallybus/bus/connect';
import { loadService } from '@tallybus/cli/stack/services';
import { TallybusClient } from '@tallybus/client/client';
import { runQueue } from '@tallybus/contracts/job';
import { removeOldAuditEntries, removeOldRuns } from '@tallybus/store/retention';
import { auditEntries } from '@tallybus/store/tables/audit';
import { results } from '@tallybus/store/tables/results';
import { runs } from '@tallybus/store/tables/runs';
import { sessions } from '@tallybus/store/tables/sessions';
import { waitUntil } from '@tallybus/testing/wait-until';
import { eq } from 'drizzle-orm';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { inspect, startDemoStack } from './demo-stack.ts';
import { august, augustRows, call, chartAugust } from './sales-script.ts';

let stack: Awaited<ReturnType<typeof startDemoStack>>;
beforeAll(async () => {
  stack = await startDemoStack({ TALLYBUS_DRAIN_SECONDS: '0' }, { without: ['supervisor', 'rag'] });
});
afterAll(() => stack.stop());

const silence = { text: 'One moment', hangAfter: 2 };

async function start(name: string, env = {}) {
  const service = await (await loadService(name))({ ...stack, env: { ...stack.env, ...env } });
  let stopping: Promise<void> | undefined;
  const stop = () => (stopping ??= service.stop());
  onTestFinished(stop);
  return { url: service.url as string, stop };
}

function getClient({ url }) {
  const client = new TallybusClient({ url, token: stack.client.token });
  onTestFinished(() => client.close());
  return client;
}

async function ask(client = stack.client, fields = {}) {
  const sessionId = fields.sessionId ?? (await client.createSession());
  return client.ask({ content: 'Sales?', agentId: stack.agentId, sessionId, ...fields });
}

function script(replies) {
  stack.model.script(replies);
  stack.model.requests.length = 0;
  stack.model.abortedRequests.length = 0;
  return (count: number) => waitUntil(() => expect(stack.model.requests).toHaveLength(count));
}

async function storedRun(runId: string) {
  return (await stack.store.db.select().from(runs).where(eq(runs.id, runId)))[0];
}

describe('a supervisor that stops', () => {
  test('hands over a run that stays on its fallback model, with the call that was text', async () => {
    const spare = { modelName: 'spare', apiHost: stack.model.url };
    const fallbackModelId = await stack.client.call('POST', '/system/model', spare);
    const text = JSON.stringify(call('SqlAgent', { sql: august }));
    const untilCalled = script([{ status: 401, body: {} }, { text }, silence, { text: '' }]);
    const first = await start('supervisor');
    const run = await ask(stack.client, { agentId: await stack.copyAgent({ fallbackModelId }) });
    await untilCalled(3);
    await first.stop();
    await start('supervisor');

    const { events, finished } = await run.collect();
    expect(finished.status).toBe('completed');
    expect(inspect(events).tables.map(({ rows }) => rows)).toEqual([augustRows]);
    expect(stack.model.requests[2].model).toBe('spare');
    expect(stack.model.requests[3]).toEqual(stack.model.requests[2]);
  });

  test('hands over, and the next repeats only the call that was in flight', async () => {
    const query = { reasoning: 'Sum it.', toolCalls: [call('SqlAgent', { sql: august })] };
    const untilCalled = script([query, silence, { text: '华东 leads.' }]);
    const first = await start('supervisor');
    const run = await ask();
    await untilCalled(2);
    await first.stop();
    await start('supervisor');

    const { events, finished } = await run.collect();
    expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
    expect(inspect(events).tables.map(({ rows }) => rows)).toEqual([augustRows]);
    // The interrupted call counts too.
    expect(finished).toMatchObject({ status: 'completed', usage: { modelCalls: 3 } });
    expect(finished.content).toMatch(/华东 leads\.$/);
    expect(finished.content).not.toContain('One');
    expect(stack.model.requests[2].messages).toEqual(stack.model.requests[1].messages);
    expect(stack.model.requests[2].messages.at(-2).reasoning_content).toBe('Sum it.');
  });

  test('during a repair gives the finding once, and keeps the faulty table intermediate', async () => {
    const sql = august.replace("'PAID'", "'SETTLED'");
    const untilCalled = script([
      { toolCalls: [call('SqlAgent', { sql: `SELECT COUNT(*) FROM (${sql}) q`, final: true })] },
      silence,
      { toolCalls: [call('executeSql', { sql: `SELECT COUNT(*) AS n FROM (${sql}) q` })] },
    ]);
    const first = await start('supervisor');
    const run = await ask();
    await untilCalled(2);
    await first.stop();
    await start('supervisor');

    const { events, finished } = await run.collect();
    expect(stack.model.requests[2].messages).toEqual(stack.model.requests[1].messages);
    const tables = events.filter(({ type }) => type === 'table');
    expect(tables.map(({ intermediate }) => intermediate)).toEqual([true, undefined]);
    expect(finished).toMatchObject({ status: 'completed', usage: { modelCalls: 3 } });
  });

  test('leaves its usage to a run that is cancelled before anyone takes over', async () => {
    const untilCalled = script([{ toolCalls: [call('SqlAgent', { sql: august })] }, silence]);
    const first = await start('supervisor');
    const run = await ask();
    await untilCalled(2);
    await first.stop();
    getClient(await start('gateway')).cancel(run.runId);
    await waitUntil(async () => expect((await storedRun(run.runId)).cancelRequested).toBe(true));
    await start('supervisor');

    const { finished } = await run.collect();
    expect(finished).toMatchObject({ error: { code: 'cancelled' }, usage: { modelCalls: 2 } });
    expect(stack.model.requests).toHaveLength(2);
  });

  test('ends a run that has stopped one worker after another', async () => {
    const untilCalled = script(() => silence);
    const run = await ask();
    for (let attempt = 1; attempt <= 8; attempt++) {
      const supervisor = await start('supervisor');
      await untilCalled(attempt);
      await supervisor.stop();
    }
    await start('supervisor');

    const { finished } = await run.collect();
    expect(finished).toMatchObject({ status: 'failed', error: { code: 'run_abandoned' } });
    expect(stack.model.requests).toHaveLength(8);
  });
});

test('a full queue refuses at once, but not a request that it already has', async () => {
  script(() => chartAugust);
  const client = getClient(await start('gateway', { TALLYBUS_QUEUE_LIMIT: '2' }));
  const request = { requestId: 'again', sessionId: await client.createSession() };
  const first = await ask(client, request);
  const second = await ask(client);
  await expect(ask(client)).rejects.toMatchObject({ code: 'queue_full' });
  const again = await ask(client, request);
  expect(again.runId).toBe(first.runId);

  await start('supervisor');
  await Promise.all([again.collect(), second.collect()]);
  expect((await (await ask(client)).collect()).finished.status).toBe('completed');
});

test('a gateway that stops tells its event streams so, and cancels no run', async () => {
  script([chartAugust]);
  const gateway = await start('gateway');
  const sessionId = await stack.client.createSession();
  const response = await fetch(`${gateway.url}/chat/send`, {
    method: 'POST',
    headers: { authorization: `Bearer ${stack.client.token}`, 'content-type': 'application/json' },
    body: JSON.stringify({ sessionId, agentId: stack.agentId, content: 'Sales?' }),
  });
  await gateway.stop();
  expect(await response.text()).toContain('The gateway is restarting.');

  await start('supervisor');
  const run = stack.client.subscribe(response.headers.get('tallybus-run-id'));
  expect((await run.collect()).finished.status).toBe('completed');
});

test('a run past its deadline fails, and its model request is closed', async () => {
  script([silence]);
  await start('supervisor', { TALLYBUS_RUN_TIMEOUT_SECONDS: '2' });
  const { finished } = await (await ask()).collect();
  expect(finished.error.code).toBe('deadline_exceeded');
  await waitUntil(() => expect(stack.model.abortedRequests).toEqual(stack.model.requests));
});

test('refuses while NATS is away, and finishes a run that it lost with its disk', async (test) => {
  const nats = stack.servers.nats.process;
  if (!nats) return test.skip('a container cannot be restarted');
  const untilCalled = script([silence, chartAugust]);
  const first = await start('supervisor');
  const { runId } = await ask(getClient(stack));
  await untilCalled(1);
  await first.stop();

  await nats.kill();
  await waitUntil(() => expect(stack.bus.connected).toBe(false));
  await expect(ask()).rejects.toMatchObject({ code: 'service_unavailable' });
  await rm(join(nats.folder, 'data'), { recursive: true });
  await nats.start();
  await waitUntil(() => expect(stack.bus.connected).toBe(true));
  await start('supervisor');

  const { events } = await stack.client.subscribe(runId).collect();
  expect(inspect(events).tables.map(({ rows }) => rows)).toEqual([augustRows]);
  expect((await storedRun(runId)).status).toBe('completed');
  const jobs = await stack.bus.openQueue(runQueue);
  await waitUntil(async () => expect(await jobs.keys()).toEqual(new Set()));
});

test('runs end although the consumer of their queue has stopped delivering', async () => {
  script(() => chartAugust);
  const connection = await connectToNats(stack.env, 'test');
  onTestFinished(() => connection.close());
  const manager = await jetstreamManager(connection);
  const consumer = await manager.jetstream().consumers.get('TALLYBUS_RUNS', 'workers');
  const stalledRuns = [await ask(), await ask(), await ask()];
  for (const _ of stalledRuns) (await consumer.next()).nak(3_600_000);
  await connection.flush();
  await start('supervisor');

  for (const run of stalledRuns) {
    const { events, finished } = await run.collect();
    expect(finished.status).toBe('completed');
    expect(inspect(events).tables.map(({ rows }) => rows)).toEqual([augustRows]);
  }
  expect(stack.model.requests).toHaveLength(3);
});

test('an answer that the database keeps refusing ends as a failed run', async () => {
  const { pool } = stack.store;
  await pool.query("ALTER TABLE runs ADD CONSTRAINT storable CHECK (answer <> 'Unstorable')");
  onTestFinished(() => pool.query('ALTER TABLE runs DROP CONSTRAINT storable'));
  script([{ text: 'Unstorable' }, { text: 'Fine' }]);
  await start('supervisor');

  const { finished, runId, sessionId } = await stack.ask('Hello');
  expect(finished).toMatchObject({ status: 'failed', error: { code: 'run_abandoned' } });
  expect((await storedRun(runId)).answer).toContain('kept refusing');
  expect((await stack.ask('Again', { sessionId })).finished.content).toBe('Fine');
});

test('retention deletes old runs with their results and emptied sessions, and nothing newer', async () => {
  script(() => chartAugust);
  await start('supervisor');
  const { db } = stack.store;
  const [old, mixed] = [await stack.ask('Sales?'), await stack.ask('Sales?')];
  const cutoff = new Date(Date.now() + 1);
  await waitUntil(() => expect(Date.now()).toBeGreaterThan(+cutoff));
  const recent = await stack.ask('Sales?', { sessionId: mixed.sessionId });

  while (await removeOldRuns(db, cutoff));
  while (await removeOldAuditEntries(db, cutoff));
  expect(await db.select({ id: runs.id }).from(runs)).toEqual([{ id: recent.runId }]);
  expect(await db.select({ id: results.runId }).from(results)).toEqual([{ id: recent.runId }]);
  expect(await db.$count(sessions, eq(sessions.id, old.sessionId))).toBe(0);
  expect(await db.$count(sessions, eq(sessions.id, mixed.sessionId))).toBe(1);
  await waitUntil(async () => {
    const kept = await db.select().from(auditEntries);
    expect(kept).not.toEqual([]);
    expect(kept.filter(({ createTime }) => createTime < cutoff)).toEqual([]);
  });
});
