// Usage: node e2e/upgrade/record-fixture.ts RELEASE_DIRECTORY
// Runs a built release, fills it through its public API, and dumps what it stored.
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { TallybusClient } from '@tallybus/client/client';
import { KnowledgeApi } from '@tallybus/testing/knowledge-api';
import { startScriptedModel } from '@tallybus/testing/scripted-model';
import { call } from '../sales-script.ts';
import { Command } from './command.ts';
import { dumpDatabases, dumpStreams } from './dump.ts';
import { createSourceDatabase, getFixtureDirectory, type Manifest, writeFiles } from './fixture.ts';
import * as scenario from './scenario.ts';

const { password, questions, invoiceTotalsSql } = scenario;
assert(process.argv[2], 'RELEASE_DIRECTORY is required: the path of a built release checkout.');
const releaseDirectory = resolve(process.argv[2]);
const { version } = JSON.parse(readFileSync(join(releaseDirectory, 'package.json'), 'utf8'));
const dataDirectory = mkdtempSync(join(tmpdir(), 'tallybus-fixture-'));
const readDataFile = (name: string) => readFileSync(join(dataDirectory, name), 'utf8');

const model = await startScriptedModel([], { embed: scenario.embedByTopic });
const command = new Command(releaseDirectory, dataDirectory, {
  TALLYBUS_ADMIN_PASSWORD: password,
  // One blocked run then keeps the next one in the queue.
  TALLYBUS_RUN_CONCURRENCY: '1',
});
const stack = await command.startStack();
process.on('exit', () => void stack.stop('SIGKILL'));
const { TALLYBUS_DATABASE_URL: databaseUrl, TALLYBUS_NATS_URL: natsUrl } = JSON.parse(
  readDataFile('stack.json'),
).settings;
await createSourceDatabase(databaseUrl);
const sourceHost = new URL(databaseUrl).host;

const clients = { admin: new TallybusClient(stack), analyst: new TallybusClient(stack) };
const { admin, analyst } = clients;
await admin.login('admin', password);

// The demo's records would only make the fixture larger.
for (const kind of ['workflow', 'agent', 'report', 'example', 'datasource']) {
  const { rows } = await admin.call('GET', `/agent/${kind}/list`);
  for (const { id } of rows) await admin.call('DELETE', `/agent/${kind}/${id}`);
}

const readPaths = { admin: [], analyst: [] };
const ids: Manifest['ids'] = {};

async function createRecord(name: string, path: string, body: object, user = 'admin') {
  ids[name] = await clients[user].call('POST', path, body);
  readPaths[user].push(`${path}/${ids[name]}`);
  return ids[name];
}

await createRecord('role', '/system/role', { roleKey: 'finance', roleName: 'Finance' });
await createRecord('user', '/system/user', {
  userName: 'analyst',
  password,
  roles: ['user'],
  attributes: { regions: ['East'] },
});
await analyst.login('analyst', password);
const { key: apiKey } = await admin.call('POST', '/system/apikey', { name: 'nightly export' });
assert(apiKey);

const modelAccess = { apiHost: model.url, apiKey: scenario.modelKey };
const modelId = await createRecord('model', '/system/model', { modelName: 'chat', ...modelAccess });
await createRecord('embeddingModel', '/system/model', {
  modelName: 'topics',
  category: 'vector',
  ...modelAccess,
});
const dataSourceId = await createRecord('source', '/agent/datasource', {
  name: 'shop',
  url: `mysql://${sourceHost}/shop?allowPublicKeyRetrieval=true`,
  username: 'shop_reader',
  password: 'source-password',
  allowedTables: ['customers', 'invoices'],
  maxRows: 500,
  descriptions: [{ table: 'customers', column: 'region', description: 'Sales territory' }],
  policies: [
    {
      table: 'customers',
      rowFilter: 'region IN (:user.regions)',
      hiddenColumns: ['phone'],
      exemptRoles: ['admin'],
    },
  ],
});
const reportId = await createRecord('report', '/agent/report', {
  name: 'billing',
  dataSourceId,
  definition: {
    table: 'invoices',
    time: { column: 'issued_at' },
    metrics: { billed: { aggregate: 'sum', column: 'amount', unit: 'EUR' } },
    dimensions: { customer: { column: 'customer_id' } },
  },
});
await createRecord('example', '/agent/example', {
  question: 'Total for each customer',
  dataSourceId,
  sql: invoiceTotalsSql,
});
const toolId = await createRecord('tool', '/mcp/tool', {
  name: 'Refunds',
  type: 'LOCAL',
  configJson: {
    command: 'node',
    args: ['refund-server.ts'],
    env: { ACCOUNT: scenario.refundAccount },
  },
});
const knowledgeId = await createRecord('knowledge', '/system/info', {
  name: 'Handbook',
  embeddingModel: 'topics',
  separator: '@',
});
const knowledge = new KnowledgeApi(admin, knowledgeId);
ids.document = await knowledge.upload('handbook.txt', scenario.passages.join('@'));
await knowledge.settled();
const agentId = await createRecord('agent', '/agent/agent', {
  agentName: 'Billing',
  systemPrompt: 'You answer questions about invoices.',
  modelId,
  dataSourceId,
  reportIds: [reportId],
  mcpToolIds: [toolId],
  knowledgeIds: [knowledgeId],
});
await createRecord('workflow', '/agent/workflow', {
  name: 'totals',
  agentId,
  definition: { steps: [{ id: 'totals', kind: 'sql', sql: invoiceTotalsSql }] },
});

async function startRun(name: string, content: string, user = 'admin', sessionId?: string) {
  sessionId ??= await createRecord(
    `${name}Session`,
    '/system/session',
    { sessionTitle: name },
    user,
  );
  const stream = await clients[user].ask({ content, sessionId, agentId });
  ids[`${name}Run`] = stream.runId;
  return stream;
}

async function completeRun(name: string, content: string, reply, user = 'admin', session?: string) {
  model.script([reply, { text: 'That is all.' }]);
  const { events, finished } = await (await startRun(name, content, user, session)).collect();
  assert.equal(finished.status, 'completed', finished.content);
  const resultId = events.find(({ type }) => type === 'table')?.result.id;
  if (resultId) ids[`${name}Result`] = resultId;
  const sessionId = session ?? ids[`${name}Session`];
  // The test requires this result to be withheld, so no response is recorded for it.
  if (name === 'leaked') return;
  readPaths[user].push(
    `/agent/run/${ids[`${name}Run`]}`,
    `/system/session/${sessionId}/turns`,
    `/system/message/list?sessionId=${sessionId}`,
    resultId ? `/agent/result/${resultId}` : `/agent/run/${ids[`${name}Run`]}/sources`,
  );
}

const spec = { type: 'bar', x: 'customer_id', y: ['total'] };
const createSqlCall = (sql: string) => call('SqlAgent', { sql });
const customersCall = createSqlCall('SELECT id, name FROM customers ORDER BY id');
await completeRun('chart', questions.chart, {
  toolCalls: [call('EchartsAgent', { sql: invoiceTotalsSql, chart: spec })],
});
await completeRun(
  'citation',
  'When do I get my money back?',
  { text: 'In five days [1].' },
  'admin',
  ids.chartSession,
);
await completeRun('filtered', '列出客户', { toolCalls: [customersCall] }, 'analyst');
await completeRun('leaked', 'Totals', { toolCalls: [createSqlCall(invoiceTotalsSql)] }, 'analyst');
await createRecord('pin', '/agent/pin', { title: 'Totals', resultId: ids.chartResult, spec });
await createRecord(
  'filteredPin',
  '/agent/pin',
  { title: '客户', resultId: ids.filteredResult },
  'analyst',
);
model.script([{ text: 'Hello.' }]);
await command.run('ask', '--agent', 'Billing', questions.commandLine);

const refundCall = call('WebSearchAgent', { tool: 'refund', arguments: { invoice: 2 } });
model.script([
  { toolCalls: [call('SqlAgent', { ...customersCall.arguments, final: false })] },
  { text: 'Requesting the refund.', toolCalls: [refundCall] },
]);
for await (const event of await startRun('awaitingApproval', questions.awaitingApproval)) {
  assert.notEqual(event.type, 'run.finished');
  if (event.type === 'approval') break;
}

const blocked = Promise.withResolvers<void>();
model.script(() => {
  blocked.resolve();
  return new Promise(() => {});
});
await startRun('interrupted', questions.interrupted);
await blocked.promise;
await startRun('queued', questions.queued);
// Audit entries are written in the background.
await sleep(2000);

readPaths.admin.push(
  `/system/attach/${ids.document}`,
  `/system/fragment/list?docId=${ids.document}`,
  '/monitor/audit/list?action=datasource.create',
);
const responses: Manifest['responses'] = { admin: {}, analyst: {} };
for (const [user, paths] of Object.entries(readPaths)) {
  for (const path of paths) responses[user][path] = await clients[user].call('GET', path);
}

const manifest: Manifest = {
  recordedAt: new Date().toISOString(),
  sourceHost,
  modelUrl: model.url,
  files: Object.fromEntries(
    ['secret-key', 'last-conversation.json'].map((name) => [name, readDataFile(name)]),
  ),
  apiKey,
  ids,
  responses,
};
writeFiles(getFixtureDirectory(version), {
  'manifest.json': JSON.stringify(manifest),
  'databases.sql': await dumpDatabases(databaseUrl),
  'streams.json': JSON.stringify(await dumpStreams(natsUrl)),
});

for (const client of Object.values(clients)) client.close();
await model.stop();
await stack.stop();
await rm(dataDirectory, { recursive: true });
