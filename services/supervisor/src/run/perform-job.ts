import type { Delivery } from '@tallybus/bus/queue-worker';
import { RunSuspended } from '@tallybus/contracts/approvals';
import { TallybusError } from '@tallybus/contracts/errors';
import type { Job } from '@tallybus/contracts/job';
import { inSpan, markFailed } from '@tallybus/runtime/spans';
import { timeWaited } from '@tallybus/store/approvals';
import { readRunStates } from '@tallybus/store/runs';
import { claimRun, countClaimsWithoutProgress } from '../log/claim-run.ts';
import { Journal } from '../log/journal.ts';
import { type Logs, LogWriter, Superseded } from '../log/log-writer.ts';
import type { Supervisor } from '../supervisor.ts';
import { cancelled } from './active-runs.ts';
import { completeRun } from './complete-run.ts';
import { Run } from './run.ts';
import { measureRun } from './run-metrics.ts';
import { agentSpan } from './span-attributes.ts';

/** A job that brings down every worker that tries it must not be tried for ever. */
const maxClaimsWithoutProgress = 8;

/** Takes a run from wherever its log stands to its end. Throwing has the job delivered again. */
export async function performJob(
  supervisor: Supervisor,
  job: Job,
  delivery: Delivery,
): Promise<'done' | 'taken'> {
  const { activeRuns, limits, store } = supervisor;
  const waitedMs = isFresh(supervisor, job, delivery) ? 0 : await timeWaited(store.db, job.runId);
  const controller = activeRuns.enter(job.runId);
  const deadline = setTimeout(
    () => controller.abort(deadlineExceeded(limits.timeoutMs)),
    Math.max(0, job.admittedAt + waitedMs + limits.timeoutMs - Date.now()),
  );
  try {
    const run = await takeRun(supervisor, job, delivery, controller);
    if (run) await traceRun(run);
    return 'done';
  } catch (error) {
    if (error instanceof RunSuspended) return 'done';
    if (!(error instanceof Superseded)) throw error;
    // The new owner may hold a second copy of the job, and then ours is not needed.
    return error.by.jobId === delivery.jobId ? 'taken' : 'done';
  } finally {
    clearTimeout(deadline);
    activeRuns.leave(job.runId);
  }
}

/** Whether the job can be taken on trust, with no look at the store. */
function isFresh({ activeRuns }: Supervisor, job: Job, { attempt }: Delivery): boolean {
  return attempt === 1 && !job.resumed && activeRuns.hasWatched(job);
}

function deadlineExceeded(timeoutMs: number): TallybusError {
  const message = `The run was stopped after ${timeoutMs / 1000} seconds. Try a narrower question.`;
  return new TallybusError('deadline_exceeded', message);
}

function abandoned(): TallybusError {
  const message = `The run was given up after ${maxClaimsWithoutProgress} workers in a row stopped at the same step.`;
  return new TallybusError('run_abandoned', message);
}

/** Gives nothing if the run is over. */
async function takeRun(
  supervisor: Supervisor,
  job: Job,
  delivery: Delivery,
  controller: AbortController,
): Promise<Run | undefined> {
  const { store, logs, worker } = supervisor;
  const { runId, traceId } = job;
  if (!isFresh(supervisor, job, delivery)) {
    const [state] = await readRunStates(store.db, [runId]);
    // With its ending logged it may still lack `run.finished`. Without, it would be answered again.
    if (state?.finishTime && !(await hasLoggedEnding(logs, runId))) return undefined;
    if (!state || state.cancelRequested) controller.abort(cancelled());
  }

  const claimedAt = Date.now();
  const claimed = await claimRun(logs, { runId, traceId, worker, jobId: delivery.jobId });
  if (claimed === 'finished') return undefined;
  if (countClaimsWithoutProgress(claimed.entries) >= maxClaimsWithoutProgress)
    controller.abort(abandoned());
  const onLost = (reason: unknown): void => controller.abort(reason);
  const writer = new LogWriter({ logs, runId, position: claimed.position, claimedAt, onLost });
  const journal = new Journal(runId, claimed.entries, writer);
  return new Run({ supervisor, job, journal, signal: controller.signal });
}

async function hasLoggedEnding(logs: Logs, runId: string): Promise<boolean> {
  for await (const { entries } of logs.read(runId)) {
    if (entries.some((entry) => entry.kind === 'record' && entry.key === 'ending')) return true;
  }
  return false;
}

function traceRun(run: Run): Promise<void> {
  const { job } = run;
  return inSpan(...agentSpan(job.agent?.name ?? 'Chat', job), async (span) => {
    const outcome = await completeRun(run);
    measureRun(run, outcome);
    const { status, error, usage } = outcome;
    if (error) markFailed(span, error.code);
    const fields = { status, error: error?.code, ...usage, ms: Date.now() - job.admittedAt };
    run.supervisor.logger.info(
      { runId: job.runId, traceId: job.traceId, ...fields },
      'run finished',
    );
  });
}
