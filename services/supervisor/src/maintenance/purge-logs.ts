import type { WorkQueue } from '@tallybus/bus/work-queue';
import type { jobSchema } from '@tallybus/contracts/job';
import { completeLogPurges, listDueLogPurges } from '@tallybus/store/log-purges';
import type { Supervisor } from '../supervisor.ts';

/** Purges the logs and large payloads of deleted runs. A failed purge stays in the outbox. */
export async function purgeDeletedLogs(
  { store: { db }, logs }: Supervisor,
  jobs: WorkQueue<typeof jobSchema>,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    const dueRunIds = await listDueLogPurges(db);
    if (dueRunIds.length === 0) return;
    // While a run's job is in the queue, a worker can still append to its log.
    const queuedRunIds = await jobs.keys();
    const runIds = dueRunIds.filter((runId) => !queuedRunIds.has(runId));
    if (runIds.length === 0) return;
    await logs.purge(runIds);
    await completeLogPurges(db, runIds);
  }
}
