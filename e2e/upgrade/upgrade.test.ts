import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TallybusClient } from '@tallybus/client/client';
import { startDatabase } from '@tallybus/servers/database';
import { startNats } from '@tallybus/servers/nats';
import { findProgram, serverKinds } from '@tallybus/servers/programs';
import { type ScriptedModel, startScriptedModel } from '@tallybus/testing/scripted-model';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Command, type RunningStack } from './command.ts';
import {
  createSourceDatabase,
  executeScript,
  type Fixture,
  readFixture,
  restoreStreams,
  writeFiles,
} from './fixture.ts';
import * as scenario from './scenario.ts';

const { questions } = scenario;
const allTotals = [
  [1, '30.50'],
  [2, '400.25'],
];
const eastCustomers = [[1, '茶叶店 🍵']];

const hasServerPrograms = serverKinds.every((kind) => findProgram(kind));

describe.runIf(hasServerPrograms).each(['0.1.0'])('data stored by release %s', (version) => {
  const dataDirectory = mkdtempSync(join(tmpdir(), 'tallybus-upgrade-'));
  const command = new Command(join(import.meta.dirname, '../..'), dataDirectory);
  const clients = {};
  let model: ScriptedModel;
  let fixture: Fixture;
  let ids: Fixture['ids'];
  let stack: RunningStack;
  let admin: TallybusClient;
  let analyst: TallybusClient;

  beforeAll(async () => {
    model = await startScriptedModel(() => ({ text: 'Done.' }), { embed: scenario.embedByTopic });
    // `tallybus up` starts both again, with the same data and port.
    const [database, nats] = await Promise.all([
      startDatabase({ folder: join(dataDirectory, 'database'), durable: false }),
      startNats({ folder: join(dataDirectory, 'nats') }),
    ]);
    try {
      const sourceHost = new URL(database.url).host;
      fixture = readFixture(version, { sourceHost, modelUrl: model.url });
      await createSourceDatabase(database.url);
      await executeScript(database.url, fixture.databaseDump);
      await restoreStreams(nats.url, fixture.streams);
      writeFiles(dataDirectory, fixture.files);
    } finally {
      await Promise.all([database.stop(), nats.stop()]);
    }

    stack = await command.startStack();
    for (const userName of ['admin', 'analyst']) {
      clients[userName] = new TallybusClient({ url: stack.url });
      await clients[userName].login(userName, scenario.password);
    }
    ({ admin, analyst } = clients);
    ({ ids } = fixture);
  }, 180_000);

  afterAll(async () => {
    for (const client of Object.values(clients)) client.close();
    await stack?.stop();
    await model?.stop();
    rmSync(dataDirectory, { recursive: true, force: true });
  });

  function findModelRequests(question) {
    return model.requests.filter(({ messages }) => JSON.stringify(messages).includes(question));
  }

  /** The public events in the run's log, as the release wrote them. */
  function getRecordedEvents(runId) {
    return fixture.streams
      .flatMap(({ messages }) => messages)
      .filter(({ subject }) => subject === `tallybus.log.${runId}`)
      .flatMap(({ data }) => JSON.parse(data))
      .flatMap(({ event }) => event ?? []);
  }

  test('every record, conversation and result has the fields that the release returned', async () => {
    expect.hasAssertions();
    for (const [userName, responses] of Object.entries(fixture.responses)) {
      for (const [path, expected] of Object.entries(responses)) {
        const actual = await clients[userName].call('GET', path).catch((error) => error);
        expect.soft(actual, `${userName}: GET ${path}`).toMatchObject(expected);
      }
    }
  });

  test('the log of a finished run replays', async () => {
    const { events } = await admin.subscribe(ids.chartRun).collect();
    expect(events).toMatchObject(getRecordedEvents(ids.chartRun));
    expect(events.find(({ type }) => type === 'table').result.rows).toEqual(allTotals);
  });

  test('an API key authenticates', async () => {
    const client = new TallybusClient({ url: stack.url, token: fixture.apiKey });
    expect(await client.agents()).toMatchObject([{ agentName: 'Billing' }]);
  });

  test("pins run with the source's sealed password, under its policy", async () => {
    expect(await admin.call('POST', `/agent/pin/${ids.pin}/run`)).toMatchObject({
      result: { rows: allTotals },
      option: { series: [{ type: 'bar', data: [30.5, 400.25] }] },
    });
    const { result } = await analyst.call('POST', `/agent/pin/${ids.filteredPin}/run`);
    expect(result.rows).toEqual(eastCustomers);
  });

  test('a stored policy filters a related table, and withholds a result that ignored it', async () => {
    const resultPath = `/agent/result/${ids.leakedResult}`;
    await expect(analyst.call('GET', resultPath)).rejects.toMatchObject({
      code: 'access_narrowed',
    });
    const { tables } = await admin.call('POST', `/agent/datasource/${ids.source}/policy-preview`, {
      userId: ids.user,
    });
    expect(tables).toMatchObject([
      { table: 'customers', visibleRowCount: 1, totalRowCount: 2 },
      { table: 'invoices', visibleRowCount: 2, totalRowCount: 3 },
    ]);
  });

  test('a report and a workflow run', async () => {
    const { result } = await admin.runReport(ids.report, { metrics: ['billed'] });
    expect(result.rows).toEqual([['430.75']]);

    const stream = await admin.ask({
      content: 'Run it',
      sessionId: await admin.createSession(),
      enableWorkFlow: true,
      workFlowRunner: { uuid: ids.workflow },
    });
    const { events } = await stream.collect();
    expect(events.find(({ type }) => type === 'table').result.rows).toEqual(allTotals);
  });

  test('knowledge is retrieved by its stored vectors, and parsed again from its stored file', async () => {
    const search = async (query) => {
      const body = { knowledgeId: ids.knowledge, query };
      const passages = await admin.call('POST', '/system/fragment/retrieval', body);
      return passages.map(({ content }) => content);
    };
    expect(await search('money back')).toEqual([scenario.passages[0]]);
    const embeddedTexts = model.embeddingRequests.flatMap(({ input }) => input);
    expect(embeddedTexts.join()).not.toContain(scenario.passages[0]);

    await admin.call('PUT', '/system/info', { id: ids.knowledge, separator: '#' });
    await admin.call('POST', `/system/attach/reparse/knowledge/${ids.knowledge}`);
    await expect
      .poll(() => search('money back'), { timeout: 50_000 })
      .toEqual([scenario.passages.join('@')]);
  });

  test.each(['interrupted', 'queued'])('the %s run finishes', async (name) => {
    const { finished } = await admin.subscribe(ids[`${name}Run`]).collect();
    expect(finished).toMatchObject({ status: 'completed', content: 'Done.' });
    expect(findModelRequests(questions[name])).toHaveLength(1);
  });

  test('the run that waits for approval resumes from its log, and calls the tool once', async () => {
    const runId = ids.awaitingApprovalRun;
    const recordedEvents = getRecordedEvents(runId);
    expect(findModelRequests(questions.awaitingApproval)).toEqual([]);

    await admin.approve(runId, recordedEvents.at(-1).callId, true);
    const { events, finished } = await admin.subscribe(runId).collect();

    expect(finished).toMatchObject({ status: 'completed', usage: { modelCalls: 3 } });
    expect(finished.content).toMatch(/Requesting the refund\..*Done\./s);
    expect(events.slice(0, recordedEvents.length)).toMatchObject(recordedEvents);
    expect(events.filter(({ type }) => ['table', 'approval'].includes(type))).toHaveLength(2);
    const requests = findModelRequests(questions.awaitingApproval);
    expect(requests).toHaveLength(1);
    expect(requests[0].messages.slice(-4)).toMatchObject([
      { role: 'assistant', tool_calls: [{ function: { name: 'SqlAgent' } }] },
      { role: 'tool', content: expect.stringContaining('茶叶店 🍵') },
      { content: 'Requesting the refund.', tool_calls: [{ function: { name: 'WebSearchAgent' } }] },
      {
        role: 'tool',
        content: expect.stringContaining(`invoices [2] from account ${scenario.refundAccount}`),
      },
    ]);
  });

  test("a conversation continues with its history, and the model's sealed key", async () => {
    const content = 'And then?';
    const stream = await admin.ask({ content, sessionId: ids.chartSession, agentId: ids.agent });
    expect((await stream.collect()).finished.status).toBe('completed');
    const prompt = JSON.stringify(findModelRequests(content)[0].messages);
    for (const text of [questions.chart, 'SUM(amount)', 'In five days']) {
      expect(prompt).toContain(text);
    }
    expect(model.headers.at(-1).authorization).toBe(`Bearer ${scenario.modelKey}`);
  });

  test('ask --continue finds the last conversation', async () => {
    expect(await command.run('ask', '--continue', 'Hello again')).toContain('Done.');
    expect(findModelRequests(questions.commandLine)).toHaveLength(1);
  });
});
