import { newId } from '@tallybus/contracts/ids';
import { startTestPlatform } from '@tallybus/testing/test-platform';
import * as fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { claimRun } from './claim-run.ts';
import { Journal } from './journal.ts';
import { LogWriter, Superseded } from './log-writer.ts';

const platform = await startTestPlatform();
const logs = await platform.bus.openRunLogs();
afterAll(() => platform.stop());

async function takeOver(runId, through = logs) {
  const claimed = await claimRun(logs, { runId, traceId: 't', worker: 'w', jobId: 1 });
  if (claimed === 'finished') throw new Error('finished');
  const writer = new LogWriter({
    logs: through,
    runId,
    position: claimed.position,
    claimedAt: 0,
    onLost() {},
  });
  return new Journal(runId, claimed.entries, writer);
}

async function readLog(runId) {
  const entries = [];
  for await (const batch of logs.read(runId)) entries.push(...batch.entries);
  return entries;
}

const getEvents = (entries) => entries.flatMap((entry) => entry.event ?? []);

test('whoever is replaced and when, the log reads as one unbroken run', async () => {
  const program = fc.array(fc.array(fc.string({ minLength: 1 }), { maxLength: 4 }), {
    maxLength: 6,
  });
  const owners = fc.array(fc.record({ steps: fc.nat(6), flushes: fc.boolean() }), { maxLength: 3 });
  const property = fc.property(program, owners, async (steps, earlierOwners) => {
    const runId = newId();
    const play = async (journal, count) => {
      const done: number[] = [];
      for (const [index, deltas] of steps.slice(0, count).entries()) {
        const stepId = String(index);
        journal.emit({ type: 'step.started', stepId, agent: 'A' }, `started ${index}`);
        const value = await journal.once(stepId, async () => {
          done.push(index);
          for (const delta of deltas) journal.stream({ type: 'text', stepId, delta });
          return index;
        });
        expect(value).toBe(index);
      }
      return done;
    };

    const replaced = [];
    let surelyLogged = 0;
    for (const owner of earlierOwners) {
      const journal = await takeOver(runId);
      await play(journal, owner.steps);
      if (owner.flushes) await journal.flush();
      if (owner.flushes) surelyLogged = Math.max(surelyLogged, owner.steps);
      replaced.push(journal);
    }
    const last = await takeOver(runId);
    for (const journal of replaced) {
      journal.emit({ type: 'text', stepId: 'stale', delta: 'stale' });
      await expect(journal.flush()).rejects.toBeInstanceOf(Superseded);
    }
    const redone = await play(last, steps.length);
    await last.flush();

    const entries = await readLog(runId);
    const events = getEvents(entries);
    expect(redone.filter((index) => index < surelyLogged)).toEqual([]);
    expect(events).toEqual(last.events);
    expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
    expect(events.filter(({ type }) => type === 'step.started')).toHaveLength(steps.length);
    expect(events.map(({ delta = '' }) => delta).join('')).toBe(steps.flat().join(''));
    expect(entries.flatMap(({ epoch }) => epoch ?? [])).toEqual(
      [...earlierOwners, last].map((_, index) => index + 1),
    );
  });
  await fc.assert(property, { seed: 7, numRuns: 60 });
});

test('a batch whose acknowledgement was lost is not written twice', async () => {
  const runId = newId();
  let lose = true;
  const journal = await takeOver(runId, {
    read: (...args) => logs.read(...args),
    async append(...args) {
      const position = await logs.append(...args);
      if (!lose) return position;
      lose = false;
      throw new Error('timeout');
    },
  });
  for (const delta of ['a', 'b']) {
    journal.emit({ type: 'text', stepId: '1', delta });
    await journal.flush();
  }
  expect(getEvents(await readLog(runId)).map(({ delta }) => delta)).toEqual([undefined, 'a', 'b']);
});

test('the first delta is sent alone and those close behind it are joined', async () => {
  const journal = await takeOver(newId());
  for (const delta of ['a', 'b', 'c']) journal.stream({ type: 'text', stepId: '1', delta });
  expect(journal.events.at(-1)).toMatchObject({ delta: 'a' });
  await journal.flush();
  expect(journal.events.slice(1).map(({ delta }) => delta)).toEqual(['a', 'bc']);
});

test('a finished run cannot be claimed', async () => {
  const runId = newId();
  const journal = await takeOver(runId);
  const usage = { modelCalls: 0, inputTokens: 0, outputTokens: 0, cachedInputTokens: 0 };
  journal.emit({ type: 'run.finished', status: 'completed', content: '', usage });
  await journal.flush();
  expect(await claimRun(logs, { runId, traceId: 't', worker: 'w', jobId: 2 })).toBe('finished');
});
