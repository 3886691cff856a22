import { changeConfiguration } from '@tallybus/store/configuration';
import { models } from '@tallybus/store/tables/models';
import { Redis } from 'ioredis';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { startDemoStack } from '../demo-stack.ts';
import { getCallers, openSocket, send } from './callers.ts';

const stack = await startDemoStack({
  TALLYBUS_USER_RUNS_AT_ONCE: '2',
  TALLYBUS_TENANT_RUNS_AT_ONCE: '3',
});
const { client: operator, model, url } = stack;
const { addUser, addTenant, addGateway, getLogin, stop } = getCallers(stack);
afterAll(stop);

async function start(client, fields = {}) {
  return client.ask({ sessionId: await client.createSession(), content: 'Hi', ...fields });
}

test('a full user or tenant is refused on every gateway, and holds up nobody else', async () => {
  const colleague = await addUser('colleague', {}, { url: await addGateway() });
  const neighbour = await addTenant('neighbour');
  const [{ id: _, ...scripted }] = await stack.store.db.select().from(models);
  await changeConfiguration(stack.store.db, 'neighbour', (db) =>
    db.insert(models).values({ ...scripted, tenantId: 'neighbour' }),
  );
  let release = () => {};
  const released = new Promise((resolve) => {
    release = () => resolve({ text: 'Late.' });
  });
  model.script(({ messages }) => (messages.at(-1).content === 'Hi' ? released : { text: 'Now.' }));

  const attempts = await Promise.allSettled([1, 2, 3, 4].map(() => start(operator)));
  const runs = attempts.flatMap(({ value }) => value ?? []);
  expect(runs).toHaveLength(2);
  await expect(start(operator)).rejects.toThrow('You may have 2 runs at once');
  runs.push(await start(colleague));
  await expect(start(colleague)).rejects.toThrow('Your tenant may have 3 runs at once');
  const { finished } = await (await start(neighbour, { content: 'Quick' })).collect();
  expect(finished.content).toBe('Now.');

  release();
  await Promise.all(runs.map((run) => run.collect()));
  for (const run of [await start(operator), await start(operator)]) await run.collect();
});

test('too many runs in a minute are refused, but never one that is only asked for again', async () => {
  const strict = await addGateway({ TALLYBUS_USER_RUNS_PER_MINUTE: '1' });
  const hasty = await addUser('hasty', {}, { url: strict });
  model.script([{ text: 'Once.' }]);
  const request = { sessionId: await hasty.createSession(), requestId: 'one', content: 'Hi' };
  const { events } = await (await hasty.ask(request)).collect();
  expect((await (await hasty.ask(request)).collect()).events).toEqual(events);

  const body = { ...request, requestId: 'two' };
  const refused = await send(strict, 'POST /chat/send', { token: hasty.token, body });
  expect(refused.status).toBe(429);
  expect(Number(refused.headers.get('retry-after'))).toBeGreaterThan(0);
});

test('queries outside a run count as runs, and give their slots back', async () => {
  const strict = await addGateway({ TALLYBUS_USER_RUNS_PER_MINUTE: '4' });
  const analyst = await addUser('analyst', { roles: ['admin'] }, { url: strict });
  const query = () => analyst.call('POST', '/agent/datasource/1/query', { sql: 'SELECT 1' });
  // More than the two slots that a user has.
  for (const _ of [1, 2, 3]) await query();
  const { id: resultId } = await query();

  const pin = await analyst.call('POST', '/agent/pin', { title: 'One', resultId });
  for (const [route, body] of [
    ['POST /agent/datasource/1/query', { sql: 'SELECT 1' }],
    [`POST /agent/pin/${pin}/run`],
    ['POST /agent/report/1/run', { metrics: ['sales'] }],
    [`GET /agent/result/${resultId}/export`],
  ]) {
    expect((await send(strict, route, { token: analyst.token, body })).status, route).toBe(429);
  }
});

test('queries that are under way fill the slots', async () => {
  const eager = await addUser('eager', { roles: ['admin'] });
  const locker = await stack.store.pool.getConnection();
  onTestFinished(() => locker.destroy());
  await locker.query('LOCK TABLES results WRITE');
  const queries = [1, 2, 3].map(() =>
    eager.call('POST', '/agent/datasource/1/query', { sql: 'SELECT 1' }),
  );
  await expect(Promise.race(queries)).rejects.toThrow('2 runs at once');
  await locker.query('UNLOCK TABLES');
  expect((await Promise.allSettled(queries)).filter(({ value }) => value)).toHaveLength(2);
});

test('admission over a socket sends Redis one command', async () => {
  const watcher = new Redis(stack.env.TALLYBUS_REDIS_URL);
  const monitor = await watcher.monitor();
  onTestFinished(() => {
    for (const connection of [monitor, watcher]) connection.disconnect();
  });
  const commands: string[] = [];
  monitor.on('monitor', (_, [name], source) => source !== 'lua' && commands.push(name));
  const mark = async (count) => {
    await watcher.echo('mark');
    await vi.waitUntil(() => commands.filter((name) => name === 'echo').length === count, 10_000);
  };
  // Nearing a limit would start a sweep.
  const roomy = await addGateway({
    TALLYBUS_USER_RUNS_AT_ONCE: '100',
    TALLYBUS_TENANT_RUNS_AT_ONCE: '100',
  });
  const asker = await getLogin('000000', stack.adminId, roomy);
  model.script(() => ({ text: 'Hello.' }));
  const request = { sessionId: await asker.createSession(), content: 'Hi' };
  await (await asker.ask(request)).collect();

  await mark(1);
  await (await asker.ask(request)).collect();
  await mark(2);
  expect(commands.slice(commands.indexOf('echo'))).toEqual(['echo', 'evalsha', 'echo']);
});

const redis = stack.servers.redis.process;

test.skipIf(!redis)('an outage of Redis is reported, closes no socket, and passes', async () => {
  const { key } = await operator.call('POST', '/system/apikey', { name: 'script' });
  const { exchange } = await openSocket(url, key);
  const chat = { type: 'chat', sessionId: await operator.createSession(), content: 'Hi' };

  await redis.kill();
  const [reply, frame] = await Promise.all([
    send(url, 'GET /system/user/getInfo', { token: operator.token }),
    exchange({ ...chat, requestId: 'during' }),
  ]);
  expect(reply.status).toBe(503);
  expect((await reply.json()).msg).toContain('Redis');
  expect(frame).toMatchObject({ type: 'refused', error: 'service_unavailable' });

  await redis.start();
  await vi.waitUntil(async () => (await send(url, 'GET /readyz')).ok, 20_000);
  model.script([{ text: 'Back.' }]);
  expect(await exchange({ ...chat, requestId: 'after' })).toMatchObject({ type: 'accepted' });
});
