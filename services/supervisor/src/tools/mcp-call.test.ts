import { once } from 'node:events';
import { cp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { jetstreamManager } from '@nats-io/jetstream';
import { connectToNats } from '@tallybus/bus/connect';
import { newId } from '@tallybus/contracts/ids';
import { runCancelled, runQueue } from '@tallybus/contracts/job';
import { callTool, listTools } from '@tallybus/contracts/mcp';
import { decideApproval, readApprovals } from '@tallybus/store/approvals';
import { insertRun } from '@tallybus/store/runs';
import { runs } from '@tallybus/store/tables/runs';
import { startScriptedModel } from '@tallybus/testing/scripted-model';
import { startTestPlatform } from '@tallybus/testing/test-platform';
import { waitUntil } from '@tallybus/testing/wait-until';
import { eq } from 'drizzle-orm';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { startSupervisor } from '../service.ts';

const platform = await startTestPlatform({ TALLYBUS_DRAIN_SECONDS: '0' });
const { bus, store } = platform;
const jobs = await bus.openQueue(runQueue);
const model = await startScriptedModel(({ messages }) =>
  messages.at(-1).role === 'tool'
    ? { text: 'Paid.' }
    : { toolCalls: [{ name: 'WebSearchAgent', arguments: { tool: 'pay' } }] },
);
afterAll(async () => {
  await model.stop();
  await platform.stop();
});

let sessions = 0;

/** Starts a run that calls `pay`. With `hangs`, its first call lasts until the supervisor stops. */
async function startRun({ clearance, hangs = false, workflow, onCall = async () => {} }) {
  const pay = {
    name: 'pay',
    function: 'pay',
    recordId: '1',
    recordName: 'Bank',
    description: '',
    parameters: {},
  };
  const called = vi.fn(async (_, { signal }) => {
    await onCall(called.mock.calls.length, signal);
    if (hangs && called.mock.calls.length === 1) await once(signal, 'abort');
    return { status: 'ok', text: 'paid' };
  });
  const broker = [
    bus.serve(listTools, () => ({ tools: [{ ...pay, clearance }], unavailable: [] })),
    bus.serve(callTool, called),
  ];
  let supervisor = await startSupervisor(platform);
  onTestFinished(() => Promise.all([supervisor, ...broker].map((service) => service.stop())));

  const runId = newId();
  const job = {
    runId,
    traceId: '1'.repeat(32),
    identity: { tenantId: '000000', userId: '1' },
    sessionId: String(++sessions),
    question: 'Pay',
    admittedAt: Date.now(),
    hasHistory: false,
    enableThinking: false,
    workflow,
    agent: {
      id: '1',
      name: 'Payer',
      systemPrompt: '',
      reportIds: [],
      readerFirst: false,
      reportsOnly: false,
      mcpToolIds: ['1'],
    },
    model: {
      name: 'scripted',
      url: model.url,
      providerCode: 'openai',
      extraBody: {},
      trusted: true,
    },
  };
  await insertRun(store.db, job, runId);
  await jobs.publish(runId, job);

  return {
    runId,
    called,
    async restart(meanwhile = async () => {}) {
      await supervisor.stop();
      await meanwhile();
      supervisor = await startSupervisor(platform);
    },
    ended: () =>
      waitUntil(async () => {
        const [run] = await store.db.select().from(runs).where(eq(runs.id, runId));
        expect(run.status).not.toBe('running');
        return run;
      }),
  };
}

async function loseLog(runId) {
  const connection = await connectToNats(platform.env, 'test');
  const { streams } = await jetstreamManager(connection);
  await streams.purge('TALLYBUS_LOG', { filter: `tallybus.log.${runId}` });
  await connection.close();
}

test.each([
  ['a takeover', async () => {}],
  ['a takeover that has lost the log', loseLog],
])('%s never repeats a call with side effects, and reports it as unknown', async (_, meanwhile) => {
  const { runId, called, restart, ended } = await startRun({ clearance: 'write', hangs: true });
  await waitUntil(() => expect(called).toHaveBeenCalled());
  await restart(() => meanwhile(runId));
  expect(await ended()).toMatchObject({
    status: 'failed',
    error: { code: 'outcome_unknown' },
    answer: expect.stringContaining('Check in Bank'),
  });
  expect(called).toHaveBeenCalledTimes(1);
});

test('a run that is cancelled in mid-call says what it had set off', async () => {
  const { runId, called, ended } = await startRun({ clearance: 'write', hangs: true });
  await waitUntil(() => expect(called).toHaveBeenCalled());
  bus.notify(runCancelled, { runId });
  expect(await ended()).toMatchObject({
    status: 'cancelled',
    answer: expect.stringContaining('Already called, and not undone: pay'),
    steps: [{ tools: [{ tool: 'pay', readOnly: false }] }],
    recollection: { text: expect.stringContaining('<data kind="tool called">"pay"') },
  });
});

test('a takeover repeats a read-only call', async () => {
  const { called, restart, ended } = await startRun({ clearance: 'read', hangs: true });
  await waitUntil(() => expect(called).toHaveBeenCalled());
  await restart();
  expect(await ended()).toMatchObject({ status: 'completed', answer: 'Paid.' });
  expect(called).toHaveBeenCalledTimes(2);
});

test('an approval that is given while no supervisor runs is acted on by the next', async () => {
  const { runId, called, restart, ended } = await startRun({ clearance: 'approval' });
  await waitUntil(async () => expect(await readApprovals(store.db, runId)).toHaveLength(1));
  const askedBefore = model.requests.length;
  await restart(async () => {
    const [approval] = await readApprovals(store.db, runId);
    await decideApproval({ store, jobs }, approval, 'approved');
  });
  expect(await ended()).toMatchObject({ status: 'completed', answer: 'Paid.' });
  expect(called).toHaveBeenCalledTimes(1);
  expect(model.requests.length - askedBefore).toBe(1);
});

test.each([
  ['read', 2, { status: 'completed', answer: 'Paying.\n\npaid' }],
  ['write', 1, { status: 'failed', error: { code: 'outcome_unknown' } }],
])('a workflow is taken over in the middle of a %s call', async (clearance, calls, ending) => {
  const steps = [
    { id: 'before', kind: 'answer', text: 'Paying.', next: 'call' },
    { id: 'call', kind: 'tool', tool: 'pay', onFailure: 'end' },
    { id: 'after', kind: 'answer', text: '{{call.text}}' },
  ];
  const workflow = { id: '1', name: 'Pay', definition: { steps }, inputs: {}, reports: [] };
  const run = await startRun({ clearance, hangs: true, workflow });
  await waitUntil(() => expect(run.called).toHaveBeenCalled());
  await run.restart();
  expect(await run.ended()).toMatchObject(ending);
  expect(run.called).toHaveBeenCalledTimes(calls);
});

describe.skipIf(!platform.servers.nats.process)('after NATS loses acknowledged writes', () => {
  const nats = platform.servers.nats.process;
  const getPath = (name) => join(nats.folder, name);
  const saveNatsState = () => cp(getPath('data'), getPath('snapshot'), { recursive: true });

  async function restoreNatsState() {
    await nats.kill();
    await waitUntil(() => expect(bus.connected).toBe(false));
    await rm(getPath('data'), { recursive: true });
    await rename(getPath('snapshot'), getPath('data'));
    await nats.start();
    await waitUntil(() => expect(bus.connected).toBe(true));
  }

  /** Pays, waits for an approval, and pays again. NATS's state is saved during the wait. */
  async function startSecondPayment(onCall) {
    const steps = [
      { id: 'first', kind: 'tool', tool: 'pay', onFailure: 'end', next: 'confirm' },
      { id: 'confirm', kind: 'approval', title: 'Pay again?', next: 'second' },
      { id: 'second', kind: 'tool', tool: 'pay', onFailure: 'end', next: 'done' },
      { id: 'done', kind: 'answer', text: 'Paid twice.' },
    ];
    const workflow = { id: '1', name: 'Pay', definition: { steps }, inputs: {}, reports: [] };
    const run = await startRun({ clearance: 'write', workflow, onCall });
    await waitUntil(async () => expect(await readApprovals(store.db, run.runId)).toHaveLength(1));
    await waitUntil(async () => expect(await jobs.keys()).toEqual(new Set()));
    await run.restart(async () => {
      const [approval] = await readApprovals(store.db, run.runId);
      await decideApproval({ store, jobs }, approval, 'approved');
      await saveNatsState();
    });
    await waitUntil(() => expect(run.called).toHaveBeenCalledTimes(2));
    return run;
  }

  test('an approved call whose intent was lost is not repeated', async () => {
    const run = await startSecondPayment(async (callCount, signal) => {
      if (callCount === 2) await once(signal, 'abort');
    });
    await run.restart(async () => {
      // Otherwise the abort could be lost with NATS, and the call would never end.
      await waitUntil(() => expect(run.called.mock.calls[1][1].signal.aborted).toBe(true));
      await restoreNatsState();
    });
    expect(await run.ended()).toMatchObject({ error: { code: 'outcome_unknown' } });
    expect(run.called).toHaveBeenCalledTimes(2);
  });

  test('a finished run whose job reappears is not executed again', async () => {
    const run = await startSecondPayment();
    const stored = await run.ended();
    expect(stored.status).toBe('completed');
    await run.restart(async () => {
      await restoreNatsState();
      expect(await jobs.keys()).toEqual(new Set([run.runId]));
    });
    await waitUntil(async () => expect(await jobs.keys()).toEqual(new Set()));
    expect(run.called).toHaveBeenCalledTimes(2);
    expect(await run.ended()).toEqual(stored);
    const batches = await Array.fromAsync((await bus.openRunLogs()).read(run.runId));
    expect(JSON.stringify(batches)).not.toContain('run.finished');
  });
});
