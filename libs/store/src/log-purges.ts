import { and, eq, inArray, isNotNull, notExists, type SQL } from 'drizzle-orm';
import type { Database } from './database.ts';
import { pendingLogPurges } from './tables/pending-log-purges.ts';
import { runs } from './tables/runs.ts';

const batchSize = 200;

/** Has a supervisor purge the logs of the runs that match `condition`. Call it in a transaction. */
export async function scheduleLogPurges(db: Database, condition: SQL): Promise<void> {
  await db
    .insert(pendingLogPurges)
    .ignore()
    .select(db.select({ runId: runs.id }).from(runs).where(condition));
}

/** One batch of run ids. An unfinished run is left out, because it resumes from its log. */
export async function listDueLogPurges(db: Database): Promise<string[]> {
  const unfinishedRun = db
    .select({ id: runs.id })
    .from(runs)
    .where(and(eq(runs.id, pendingLogPurges.runId), isNotNull(runs.activeSessionId)));
  const rows = await db
    .select()
    .from(pendingLogPurges)
    .where(notExists(unfinishedRun))
    .limit(batchSize);
  return rows.map(({ runId }) => runId);
}

export async function completeLogPurges(db: Database, runIds: string[]): Promise<void> {
  await db.delete(pendingLogPurges).where(inArray(pendingLogPurges.runId, runIds));
}
