import { inArray, type SQL } from 'drizzle-orm';
import type { Database } from './database.ts';
import { scheduleLogPurges } from './log-purges.ts';
import { approvals } from './tables/approvals.ts';
import { removedRuns } from './tables/removed-runs.ts';
import { results } from './tables/results.ts';
import { runs } from './tables/runs.ts';

/** Deletes runs with all that they made, but keeps their usage. Call it in a transaction. */
export async function removeRuns(db: Database, which: SQL): Promise<void> {
  const { id, tenantId, userId, agentId, modelCalls, inputTokens, outputTokens, createTime } = runs;
  const usage = {
    id,
    tenantId,
    userId,
    agentId,
    modelCalls,
    inputTokens,
    outputTokens,
    cachedInputTokens: runs.cachedInputTokens,
    createTime,
  };
  const found = await db.select(usage).from(runs).where(which).for('update');
  if (found.length === 0) return;
  const ids = found.map((run) => run.id);
  await db.insert(removedRuns).select(db.select(usage).from(runs).where(inArray(id, ids)));
  await scheduleLogPurges(db, inArray(id, ids));
  await db.delete(results).where(inArray(results.runId, ids));
  await db.delete(approvals).where(inArray(approvals.runId, ids));
  await db.delete(runs).where(inArray(id, ids));
}
