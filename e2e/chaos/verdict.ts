import assert from 'node:assert/strict';
import { AnswerText } from '@tallybus/answer/answer-text';
import { connectBus } from '@tallybus/bus/bus';
import type { RunEvent } from '@tallybus/contracts/events';
import type { LogEntry } from '@tallybus/contracts/log-entry';
import { createLogger } from '@tallybus/runtime/logger';
import { Store } from '@tallybus/store/store';
import { type AuditEntry, auditEntries } from '@tallybus/store/tables/audit';
import { type Run, runs } from '@tallybus/store/tables/runs';
import type { Asked } from './asker.ts';
import type { Strike } from './faults.ts';
import type { ModelCall, Scene } from './scene.ts';
import { getKind, rightRows } from './workload.ts';

export interface Verdict {
  takenOver: number;
  /** From the kill of a supervisor to the next claim on one of its runs. */
  slowestTakeoverMs: number;
  /** Those that were interrupted, and reported as such. */
  unknownPayments: number;
  /** A paused worker can have a request half sent. It goes out on waking, and its reply is dropped. */
  callsFromWokenWorkers: number;
  faults: string[];
}

/** Compares what each client saw with the run's log, the database, the audit log, the model and the bank. */
export async function judge(
  scene: Scene,
  everyAsked: Asked[],
  strikes: Strike[],
): Promise<Verdict> {
  const { env } = scene.cluster;
  const store = new Store(env);
  const bus = await connectBus({ env, logger: createLogger(env), name: 'chaos' });
  const [logs, stored] = await Promise.all([bus.openRunLogs(), store.db.select().from(runs)]);
  const auditByRun = Map.groupBy(
    await store.db.select().from(auditEntries),
    ({ detail }) => detail.runId,
  );
  const verdict: Verdict = {
    takenOver: 0,
    slowestTakeoverMs: 0,
    unknownPayments: 0,
    callsFromWokenWorkers: 0,
    faults: [],
  };
  for (const asked of everyAsked) {
    const log: LogEntry[] = [];
    for await (const { entries } of logs.read(asked.runId ?? 'none')) log.push(...entries);
    const claims = log.filter((entry) => entry.kind === 'claim');
    if (claims.length > 1) verdict.takenOver += 1;
    const interruptions = claims
      .slice(1)
      .flatMap((next, index) =>
        strikes
          .filter(({ pid, at }) => claims[index]?.worker.endsWith(`/${pid}`) && at < next.at)
          .map((strike) => ({ ...strike, takeoverMs: next.at - strike.at })),
      );
    for (const { takeoverMs } of interruptions.filter(({ name }) => name.startsWith('kill'))) {
      verdict.slowestTakeoverMs = Math.max(verdict.slowestTakeoverMs, takeoverMs);
    }
    try {
      checkEvents(asked, log);
      const run = checkStored(asked, stored);
      for (const call of repeatedCalls(scene.modelCalls, asked, log)) {
        assert(
          interruptions.some((strike) => followsWaking(call, strike)),
          'a logged model call was repeated',
        );
        verdict.callsFromWokenWorkers += 1;
      }
      if (run.error?.code === 'outcome_unknown') verdict.unknownPayments += 1;
      checkOutcome(scene, asked, run);
      checkAudit(scene, asked, auditByRun.get(run.id) ?? []);
    } catch (error) {
      verdict.faults.push(
        `Request ${asked.number} (${asked.runId}): ${(error as Error).message.split('\n')[0]}`,
      );
    }
  }
  await Promise.all([bus.close(), store.close()]);
  return verdict;
}

function eventsIn(log: LogEntry[]): RunEvent[] {
  return log.flatMap((entry) => (entry.kind === 'event' ? entry.event : []));
}

function checkEvents({ events, refusal }: Asked, log: LogEntry[]): void {
  assert(!refusal, refusal);
  const gap = events.findIndex(({ seq }, index) => seq !== index + 1);
  assert.equal(gap, -1, `seq is out of step at event ${gap + 1}`);
  assert.deepEqual(events, eventsIn(log), 'the client did not see the logged events');
  const endings = events.filter(({ type }) => type === 'run.finished');
  assert.equal(endings.length, 1, `${endings.length} endings`);
}

function checkStored({ sessionId, events }: Asked, stored: Run[]): Run {
  const [run, ...others] = stored.filter((it) => it.sessionId === sessionId);
  assert(run && others.length === 0, 'not exactly one stored run');
  const finished = events.at(-1);
  assert(finished?.type === 'run.finished');
  assert.deepEqual([run.status, run.answer], [finished.status, finished.content]);
  const shown = new AnswerText('en');
  for (const event of events) shown.add(event);
  assert(finished.content.startsWith(shown.content), 'the streamed answer is not the stored one');
  return run;
}

function followsWaking({ at }: ModelCall, { name, endedAt }: Strike): boolean {
  return name.startsWith('pause') && at >= endedAt && at < endedAt + 1000;
}

function repeatedCalls(everyCall: ModelCall[], { number }: Asked, log: LogEntry[]): ModelCall[] {
  const calls = everyCall.filter((call) => call.number === number);
  const loggedCalls = calls.flatMap((call) => {
    const index = log.findIndex(
      (entry) => entry.kind === 'record' && JSON.stringify(entry).includes(call.mark),
    );
    return index < 0 ? [] : { ...call, loggedAt: eventsIn(log.slice(index))[0]?.at ?? 0 };
  });
  assert.equal(loggedCalls.length, log.filter(({ kind }) => kind === 'usage').length);
  return calls.filter(({ turn, at }) =>
    loggedCalls.some((it) => it.turn === turn && at > it.loggedAt),
  );
}

function checkOutcome({ payments }: Scene, { number, events }: Asked, run: Run): void {
  const kind = getKind(number);
  const paid = payments.filter((it) => it === number).length;
  assert(paid <= 1, `paid ${paid} times`);
  if (kind === 'payment' && run.error?.code === 'outcome_unknown') return;
  assert.equal(run.status, 'completed', run.error?.message);
  const setback = events.find((it) => it.type === 'notice' || ('error' in it && it.error));
  assert(!setback, JSON.stringify(setback));
  assert.equal(paid, kind === 'payment' ? 1 : 0, `paid ${paid} times`);
  assert.equal(run.modelCalls, kind === 'chart' ? 1 : 2);

  const rows = rightRows(number);
  const tables = events.flatMap((it) => (it.type === 'table' ? [it.result.rows] : []));
  assert.deepEqual(tables, kind === 'payment' ? [] : [rows]);
  const bars = events
    .flatMap((it) => (it.type === 'chart' ? (it.option.series as { data: number[] }[]) : []))
    .map(({ data }) => data);
  assert.deepEqual(bars, kind === 'chart' ? [rows.map(([, amount]) => Number(amount))] : []);
}

function checkAudit({ payments }: Scene, { number, events }: Asked, entries: AuditEntry[]): void {
  const queries = entries.filter(
    ({ action, outcome }) => action === 'sql.query' && outcome === 'ok',
  );
  for (const { result } of events.filter((event) => event.type === 'table')) {
    const isAudited = queries.some(({ detail }) => detail.resultId === result.id);
    assert(isAudited, `result ${result.id} has no audit entry`);
  }
  const hasAttempt = entries.some(({ action }) => action === 'tool.attempt');
  assert(hasAttempt || !payments.includes(number), 'the payment has no audit entry');
}
