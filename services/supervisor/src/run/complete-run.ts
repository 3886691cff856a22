import { summarizeSteps } from '@tallybus/answer/step-summaries';
import { RunSuspended } from '@tallybus/contracts/approvals';
import { isConnectionFault } from '@tallybus/contracts/connection-fault';
import { type Failure, hasCode, TallybusError, toFailure } from '@tallybus/contracts/errors';
import type { EndStatus } from '@tallybus/contracts/events';
import type { RunOutcome } from '@tallybus/contracts/run-outcome';
import { saveRunOutcome } from '@tallybus/store/runs';
import { closeOpenApprovals } from '../approvals/await-approval.ts';
import { dispatchRun } from '../dispatch-run.ts';
import { listProseNumbers } from '../numbers/verified-reply.ts';
import { withChangesNamed } from '../tools/mcp-changes.ts';
import { type Ending, getOutcome } from './outcome.ts';
import type { Run } from './run.ts';

/** The ending is logged, then stored, and only then announced, so a client never reads ahead. */
export async function completeRun(run: Run): Promise<RunOutcome> {
  const { journal } = run;
  const ending = await journal.once('ending', () => reachEnding(run));
  await journal.flush();

  const outcome = await storeOutcome(run, ending);

  const { status, content, error, usage, parts = [] } = outcome;
  const numbers = parts.flatMap((part) => (part.type === 'text' && part.numbers) || []);
  journal.emit({ type: 'run.finished', status, content, error, usage, numbers });
  await journal.flush();
  return outcome;
}

/** An answer that the database keeps refusing must not keep its session busy for ever. */
async function storeOutcome(run: Run, ending: Ending): Promise<RunOutcome> {
  const { job, journal, signal } = run;
  const store = async (outcome: RunOutcome): Promise<RunOutcome> => {
    await saveRunOutcome(run.supervisor.store.db, job.runId, outcome);
    return outcome;
  };
  return store(getOutcome(job, journal, ending)).catch((err: unknown) => {
    if (!hasCode(signal.reason, 'run_abandoned')) throw err;
    const message = 'The database kept refusing to store this answer. It may be too large.';
    const error = withChangesNamed({ code: 'run_abandoned', message }, journal.events);
    const bare = { events: [], stamps: journal.stamps };
    return store(getOutcome(job, bare, { status: 'failed', error, usage: ending.usage }));
  });
}

async function reachEnding(run: Run): Promise<Ending> {
  const failure = await getFailure(run);
  const error = failure && withChangesNamed(failure, run.journal.events);
  closeOpenApprovals(run);
  const status: EndStatus = !error
    ? 'completed'
    : error.code === 'cancelled'
      ? 'cancelled'
      : 'failed';
  for (const { stepId, agent, status: stepStatus } of summarizeSteps(run.journal.events)) {
    if (!stepStatus) run.journal.emit({ type: 'step.finished', stepId, agent, status, error });
  }
  const numbers = await listProseNumbers(run);
  return { status, error, usage: run.journal.usage, reportRequest: run.reportRequest, numbers };
}

/** Answers, and gives the reason if that failed. It throws if this worker must let go of the run. */
async function getFailure(run: Run): Promise<Failure | undefined> {
  const { signal } = run;
  try {
    signal.throwIfAborted();
    await dispatchRun(run);
    return undefined;
  } catch (thrown) {
    const err: unknown = signal.aborted ? signal.reason : thrown;
    if (err instanceof TallybusError) return toFailure(err);
    if (signal.aborted || err instanceof RunSuspended || isConnectionFault(err)) throw err;
    run.logger.error({ err }, 'run failed');
    return toFailure(err);
  }
}
