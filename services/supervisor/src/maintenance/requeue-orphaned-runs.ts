import { randomBytes } from 'node:crypto';
import { context, ROOT_CONTEXT, TraceFlags, trace } from '@opentelemetry/api';
import type { WorkQueue } from '@tallybus/bus/work-queue';
import type { Job, jobSchema } from '@tallybus/contracts/job';
import { listDueRuns, readDueJobs } from '@tallybus/store/unattended-runs';
import type { Supervisor } from '../supervisor.ts';

/** Whoever stored a run or a verdict has this long to publish the job. */
const graceMs = 3000;
const maxConcurrency = 500;

/** Publishes the jobs that a gateway died before publishing, or that JetStream has lost. */
export async function requeueOrphanedRuns(
  { store: { db }, logger }: Supervisor,
  jobs: WorkQueue<typeof jobSchema>,
): Promise<void> {
  const since = new Date(Date.now() - graceMs);
  const due = await listDueRuns(db, since);
  if (due.length === 0) return;
  const queued = await jobs.keys();
  const missing = due.filter((runId) => !queued.has(runId)).slice(0, maxConcurrency);
  if (missing.length === 0) return;

  // Read again, because a job also leaves the queue when its run ends or starts to wait.
  for (const job of await readDueJobs(db, since, missing)) {
    const { runId, traceId } = job;
    if (await inTraceOf(job, () => jobs.publishIfAbsent(runId, job))) {
      logger.warn({ runId, traceId }, 'published the job of a stranded run');
    }
  }
}

/** Publishes a second job for each run whose job is in the queue and cannot be delivered. */
export async function republishUndeliverableRuns(
  { store: { db }, logger }: Supervisor,
  jobs: WorkQueue<typeof jobSchema>,
  runIds: string[],
): Promise<void> {
  for (const job of await readDueJobs(db, new Date(), runIds)) {
    const { runId, traceId } = job;
    await inTraceOf(job, () => jobs.publish(runId, job));
    logger.warn({ runId, traceId }, 'published a second job for a run whose job is undeliverable');
  }
}

function inTraceOf<Result>({ traceId }: Job, work: () => Result): Result {
  const spanId = randomBytes(8).toString('hex');
  const parent = { traceId, spanId, traceFlags: TraceFlags.SAMPLED, isRemote: true };
  return context.with(trace.setSpanContext(ROOT_CONTEXT, parent), work);
}
