import { readFileSync } from 'node:fs';
import { jetstreamManager } from '@nats-io/jetstream';
import { connectToNats } from '@tallybus/bus/connect';
import { startCommand } from '@tallybus/cli/test-command';
import { TallybusClient } from '@tallybus/client/client';
import { packagePath } from '@tallybus/runtime/package-path';
import { freePort } from '@tallybus/servers/free-port';
import { startConfiguredNats } from '@tallybus/testing/configured-nats';
import { KnowledgeApi } from '@tallybus/testing/knowledge-api';
import { createPrivateDatabase } from '@tallybus/testing/private-database';
import { startScriptedModel } from '@tallybus/testing/scripted-model';
import { startTestServer } from '@tallybus/testing/test-servers';
import { afterAll, expect, test, vi } from 'vitest';
import { inspect } from '../demo-stack.ts';
import { august, augustRows, barChart, call } from '../sales-script.ts';
import { startTraceReceiver } from './trace-receiver.ts';

// One deployment, brought up in the worst order and then used. The tests follow each other.

const names = ['gateway', 'supervisor', 'sql-tool', 'chart', 'rag', 'mcp-broker'];
const passwords = Object.fromEntries(
  ['admin', ...names].map((name) => [
    `NATS_${name.toUpperCase().replace('-', '_')}_PASSWORD`,
    `of-${name}`,
  ]),
);
const permissions = readFileSync(packagePath('deploy/nats/permissions.conf'), 'utf8');
const [nats, redis, control, sales, model] = await Promise.all([
  startConfiguredNats(permissions, passwords),
  startTestServer('redis'),
  createPrivateDatabase(),
  createPrivateDatabase(),
  startScriptedModel(),
]);
await sales.connection.query(readFileSync(packagePath('deploy/demo/sales.sql'), 'utf8'));
const reader = await sales.createReader();
await nats.process.stop();

const traces = await startTraceReceiver();
const gatewayUrl = `http://127.0.0.1:${await freePort()}`;
const natsAs = (name) => ({ TALLYBUS_NATS_URL: nats.url.replace('//', `//${name}:of-${name}@`) });
const shared = {
  TALLYBUS_DATABASE_URL: control.url,
  TALLYBUS_REDIS_URL: redis.url,
  TALLYBUS_SECRET_KEY: 'the-key-that-seals-all-the-secrets',
  TALLYBUS_PORT: new URL(gatewayUrl).port,
  TALLYBUS_LOG_LEVEL: 'debug',
  TALLYBUS_DRAIN_SECONDS: '30',
  OTEL_METRICS_EXPORTER: 'prometheus',
  ...traces.env,
};
const services = {};
for (const name of names) {
  const [health, metrics] = [await freePort(), await freePort()];
  const ports = { TALLYBUS_HEALTH_PORT: `${health}`, OTEL_EXPORTER_PROMETHEUS_PORT: `${metrics}` };
  const command = startCommand(['serve', name], { ...shared, ...natsAs(name), ...ports });
  services[name] = { ...command, health, metrics };
}
const client = new TallybusClient({ url: gatewayUrl });
let agentId: string;

afterAll(async () => {
  client.close();
  for (const { child } of Object.values(services)) child.kill('SIGKILL');
  traces.stop();
  await Promise.all([nats.remove(), redis.remove(), control.drop(), sales.drop(), model.stop()]);
});

async function get(port: number, path: string): Promise<string> {
  const response = await fetch(`http://127.0.0.1:${port}${path}`);
  return `${response.status} ${await response.text()}`;
}
const pollValue = (read) => expect.poll(read, { timeout: 50_000, interval: 100 });
const readiness = (name) => pollValue(() => get(services[name].health, '/readyz'));
const getMetrics = async (name) =>
  (await get(services[name].metrics, '/metrics')).replace(/,?otel_scope_name="\w+"/g, '');
const allLogs = () => names.map((name) => services[name].output.stderr).join('');

async function ask(content: string) {
  return client.ask({ content, agentId, sessionId: await client.createSession() });
}

test('services wait for NATS and for the migration, and say so', async () => {
  await readiness('chart').toMatch(/^503 Cannot connect to NATS/);
  expect(await get(services.chart.health, '/healthz')).toMatch(/^200/);
  await nats.process.start();
  await readiness('chart').toMatch(/^200/);
  await readiness('rag').toMatch(/^503 The control database needs migrating/);
  expect(services.rag.output.stderr).toMatch(/Run: tallybus migrate.*waiting to start/);

  const migration = startCommand(['migrate'], {
    ...shared,
    TALLYBUS_ADMIN_PASSWORD: 'password-of-the-admin',
    TALLYBUS_MODEL: 'scripted',
    TALLYBUS_MODEL_URL: model.url,
    TALLYBUS_MODEL_KEY: 'key-of-the-model',
    AGENT_DB_URL: sales.url.replace(/\/\/.*@/, `//${reader.username}:${reader.password}@`),
    AGENT_ALLOWED_TABLES: 'demo_agent_sales_order',
  });
  expect(await migration.finished).toMatchObject({ code: 0 });
  for (const name of names) await readiness(name).toMatch(/^200/);
  await client.login('admin', 'password-of-the-admin');
  [{ id: agentId }] = await client.call('GET', '/agent/agent/agentOptions');
}, 120_000);

test('a question is answered as one trace, with GenAI attributes', async () => {
  const steps = [
    call('SqlAgent', { sql: august }),
    call('ChartGenerationAgent', { chart: barChart }),
  ];
  model.script([{ toolCalls: steps }]);
  const { events, finished } = await (await ask('A confidential question')).collect();
  const run = inspect(events);
  expect(run.steps).toEqual(['SqlAgent completed', 'ChartGenerationAgent completed']);
  expect(run.tables[0].rows).toEqual(augustRows);
  expect(run.charts[0].option.series[0].data).toEqual([4000, 2400, 2000, 1200]);

  const agent = 'tallybus-supervisor: invoke_agent';
  const parents = {
    'tallybus-gateway: admit run': undefined,
    [`${agent} Data Assistant`]: 'tallybus-gateway: admit run',
    'tallybus-supervisor: chat scripted': `${agent} Data Assistant`,
    [`${agent} SqlAgent`]: `${agent} Data Assistant`,
    'tallybus-supervisor: execute_tool executeSql': `${agent} SqlAgent`,
    'tallybus-sql-tool: tallybus.sql.execute': 'tallybus-supervisor: execute_tool executeSql',
    [`${agent} ChartGenerationAgent`]: `${agent} Data Assistant`,
    'tallybus-supervisor: execute_tool drawChart': `${agent} ChartGenerationAgent`,
    'tallybus-chart: tallybus.chart.bind': 'tallybus-supervisor: execute_tool drawChart',
  };
  await vi.waitFor(() => expect(traces.parents()).toMatchObject(parents), 20_000);
  expect([...new Set(traces.spans().map(({ traceId }) => traceId))]).toEqual([events[0].traceId]);
  expect(traces.spans().find(({ name }) => name === 'chat scripted').attributes).toMatchObject({
    'gen_ai.operation.name': 'chat',
    'gen_ai.request.model': 'scripted',
    'gen_ai.usage.input_tokens': finished.usage.inputTokens,
    'gen_ai.response.time_to_first_chunk': expect.anything(),
  });

  const supervisor = await getMetrics('supervisor');
  expect(supervisor).toContain('tallybus_runs_total{status="completed"} 1');
  expect(supervisor).toContain('tallybus_step_seconds_count{step="SqlAgent",status="completed"} 1');
  expect(supervisor).toContain(`tokens_total{direction="input"} ${finished.usage.inputTokens}`);
  for (const sample of [
    'gen_ai_client_inference_duration_count{.*gen_ai_request_model="scripted".*} 1',
    'gen_ai_client_inference_time_to_first_chunk_count{.*} 1',
    `gen_ai_client_inference_usage_input_tokens_total{.*} ${finished.usage.inputTokens}`,
    'gen_ai_execute_tool_duration_count{.*gen_ai_tool_name="executeSql".*} 1',
    'gen_ai_invoke_agent_duration_count{.*} 1',
  ]) {
    expect(supervisor).toMatch(new RegExp(`^${sample}$`, 'm'));
  }
  expect(await getMetrics('gateway')).toMatch(/first_event_seconds_count(\{\})? 1/);
  expect(await getMetrics('gateway')).toMatch(/first_output_seconds_count(\{\})? 1/);
});

test('large results, exports, documents and tools pass the permissions too', async () => {
  const large = "SELECT REPEAT('wide', 10000) AS a FROM demo_agent_sales_order";
  const failing = 'SELECT confidential FROM demo_agent_sales_order';
  model.script([
    { toolCalls: [call('SqlAgent', { sql: large })] },
    { toolCalls: [call('SqlAgent', { sql: failing })] },
    { text: 'A confidential excuse' },
    { text: 'A confidential answer' },
  ]);
  const { events, finished } = await (await ask('Everything')).collect();
  expect(finished.status).toBe('completed');
  const [table] = inspect(events).tables;
  expect(table.rowCount * 40_000).toBeGreaterThan(256 * 1024);
  const exported = await client.request('GET', `/agent/result/${table.id}/export`);
  expect((await exported.text()).length).toBeGreaterThan(256 * 1024);
  const handbook = await KnowledgeApi.create(client);
  await handbook.upload('refunds.txt', 'Refunds are confidential.');
  await handbook.settled();
  expect(await handbook.search('refunds')).toHaveLength(1);
  expect(await client.call('GET', '/agent/agent/skillOptions')).not.toEqual([]);
  expect(await getMetrics('sql-tool')).toMatch(
    /request_seconds_count\{.*execute",error_type="\w+"\} 1/,
  );
  expect(allLogs()).not.toMatch(/NATS refused/);
});

test('the supervisor may purge the logs and large payloads of deleted conversations', async () => {
  const connection = await connectToNats(natsAs('admin'), 'admin');
  const { streams } = await jetstreamManager(connection);
  const countSubjects = async (stream, filter) =>
    Object.keys((await streams.info(stream, { subjects_filter: filter })).state.subjects ?? {})
      .length;
  const countPayloads = () => countSubjects('OBJ_tallybus-logged', '$O.tallybus-logged.C.>');
  const countLogs = () => countSubjects('TALLYBUS_LOG', 'tallybus.log.*');
  const delta = { content: 'x'.repeat(300_000) };
  model.script([{ chunks: [{ choices: [{ delta, finish_reason: 'stop' }] }] }]);
  const logCount = await countLogs();
  const sessionId = await client.createSession();
  await (await client.ask({ content: 'Hello', agentId, sessionId })).collect();
  expect(await countPayloads()).toBeGreaterThan(0);

  await client.call('DELETE', `/system/session/${sessionId}`);
  await pollValue(countPayloads).toBe(0);
  expect(await countLogs()).toBe(logCount);
  await connection.close();
  expect(allLogs()).not.toMatch(/NATS refused/);
});

test("a step of text is a span of its own run, though it shares the model's connection", async () => {
  model.script([{ text: 'A confidential greeting' }]);
  const { events } = await (await ask('Hello')).collect();
  const spansOfRun = () => traces.spans().filter(({ traceId }) => traceId === events[0].traceId);
  const getSpan = (agent) => spansOfRun().find(({ name }) => name === `invoke_agent ${agent}`);
  await pollValue(() => getSpan('Data Assistant')).toBeDefined();
  expect(getSpan('ChitChatAgent')?.parentSpanId).toBe(getSpan('Data Assistant').spanId);
});

test('neither spans nor logs hold a question, SQL, a row or a secret', async () => {
  expect(allLogs()).toContain('run finished');
  const secrets = [reader.password, shared.TALLYBUS_SECRET_KEY, 'key-of-the', 'password-of-the'];
  const data = ['confidential', '华东', '4000.00', 'paid_amount', 'widewide', 'of-gateway'];
  for (const text of [...secrets, ...data]) expect(traces.text() + allLogs()).not.toContain(text);
});

test.each([
  ['chart', 'publish', 'tallybus.sql.execute'],
  ['gateway', 'publish', 'tallybus.mcp.call'],
  ['gateway', 'publish', 'tallybus.log.run'],
  ['supervisor', 'publish', '$JS.API.STREAM.DELETE.TALLYBUS_LOG'],
  ['supervisor', 'publish', '$JS.API.STREAM.PURGE.TALLYBUS_RUNS'],
  ['mcp-broker', 'subscribe', '_INBOX.supervisor.>'],
])('%s may not %s to %s', async (name, verb, subject) => {
  const connection = await connectToNats(natsAs(name), name);
  const statuses = connection.status()[Symbol.asyncIterator]();
  connection[verb](subject);
  expect((await statuses.next()).value.error.message).toMatch(/Permissions Violation/);
  await connection.close();
});

test('the workers of both queues may repair a stall, and count it', async () => {
  const connection = await connectToNats(natsAs('admin'), 'admin');
  const manager = await jetstreamManager(connection);
  const workers = { runs: 'supervisor', ingestion: 'rag' };
  for (const queue of Object.keys(workers)) {
    const stream = `TALLYBUS_${queue.toUpperCase()}`;
    const { config } = await manager.consumers.info(stream, 'workers');
    // With this filter the consumer delivers no job.
    const filter_subject = `tallybus.queue.${queue}.none`;
    await manager.consumers.delete(stream, 'workers');
    await manager.consumers.add(stream, { ...config, filter_subject });
  }
  model.script([{ text: 'Done' }]);
  const run = await ask('Hello');
  // An upload would open the queue again, which removes the filter.
  await manager.jetstream().publish('tallybus.queue.ingestion.0', '{"documentId":"0"}');

  expect((await run.collect()).finished.status).toBe('completed');
  await pollValue(() => manager.streams.info('TALLYBUS_INGESTION')).toMatchObject({
    state: { messages: 0 },
  });
  await connection.close();
  for (const [queue, name] of Object.entries(workers)) {
    expect(await getMetrics(name)).toContain(`tallybus_queue_stalls_total{queue="${queue}"} 1`);
    await readiness(name).toMatch(/^200/);
  }
  expect(allLogs()).not.toMatch(/NATS refused/);
});

test('a service is not ready while a server that it needs is away', async () => {
  await Promise.all([nats.process.kill(), redis.process.kill()]);
  await readiness('gateway').toMatch(/^503 NATS and Redis are unreachable/);
  await readiness('sql-tool').toMatch(/^503 NATS is unreachable/);
  await Promise.all([nats.process.start(), redis.process.start()]);
  for (const name of names) await readiness(name).toMatch(/^200/);
  // Redis has lost its logins.
  client.close();
  await client.login('admin', 'password-of-the-admin');
});

test('a draining supervisor is alive but not ready, and the queue behind it is measured', async () => {
  const { promise: released, resolve: release } = Promise.withResolvers<void>();
  model.script(() => released.then(() => ({ text: 'Done' })));
  const held = await ask('A slow question');
  await pollValue(() => getMetrics('gateway')).toContain('{queue="runs",state="working"} 1');
  services.supervisor.child.kill('SIGTERM');
  await readiness('supervisor').toMatch(/^503 Draining/);
  expect(await get(services.supervisor.health, '/healthz')).toMatch(/^200/);
  release();
  expect((await held.collect()).finished.status).toBe('completed');
  expect(await services.supervisor.finished).toMatchObject({ code: 0 });

  const sessionId = await client.createSession();
  await client.ask({ content: 'Anybody there?', agentId, sessionId });
  await expect(client.ask({ content: 'Hello?', agentId, sessionId })).rejects.toThrow(/still/);
  const gateway = await getMetrics('gateway');
  expect(gateway).toContain('tallybus_queue_jobs{queue="runs",state="waiting"} 1');
  expect(Number(/queue_age_seconds\{queue="runs"\} (\S+)/.exec(gateway)[1])).toBeGreaterThan(0);
  expect(gateway).toContain('tallybus_refusals_total{error_type="session_busy"} 1');
});

test('a bad setting ends a service at once, and a signal ends one that waits', async () => {
  const refused = await startCommand(['serve', 'chart'], {}).finished;
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringMatching(/TALLYBUS_NATS_URL/) });
  const waiting = startCommand(['serve', 'chart'], { TALLYBUS_NATS_URL: nats.url });
  await pollValue(() => waiting.output.stderr).toMatch(/Authorization Violation.*waiting/);
  waiting.child.kill('SIGTERM');
  expect(await waiting.finished).toMatchObject({ code: 0 });
});
