import { and, eq, inArray, isNotNull, isNull, lt, notExists } from 'drizzle-orm';
import type { Database } from './database.ts';
import { raiseHistoryVersion } from './history-version.ts';
import { removeRuns } from './remove-runs.ts';
import { auditEntries } from './tables/audit.ts';
import { results } from './tables/results.ts';
import { runs } from './tables/runs.ts';
import { sessions } from './tables/sessions.ts';

// Each function deletes one short batch, so that no lock is held for long, and says how many.
// Rows are taken in the order of their key, which is the order of age and needs no other index.
const batchSize = 200;

/** A session goes with its last run, since its title quotes a question. */
export async function removeOldRuns(db: Database, before: Date): Promise<number> {
  const { id, tenantId, sessionId, createTime } = runs;
  const oldest = await db
    .select({ id, tenantId, sessionId, createTime })
    .from(runs)
    .where(isNotNull(runs.finishTime))
    .orderBy(runs.number)
    .limit(batchSize);
  const old = oldest.filter((run) => run.createTime < before);
  if (old.length === 0) return 0;
  const runIds = old.map((run) => run.id);
  const sessionIds = old.map((run) => run.sessionId);
  const remaining = db.select({ id: runs.id }).from(runs).where(eq(runs.sessionId, sessions.id));
  await db.transaction(async (transaction) => {
    await removeRuns(transaction, inArray(runs.id, runIds));
    await transaction
      .delete(sessions)
      .where(and(inArray(sessions.id, sessionIds), notExists(remaining)));
    await raiseHistoryVersion(transaction, old);
  });
  return old.length;
}

/** Those that belong to no run, such as the SQL console's. */
export async function removeOldResults(db: Database, before: Date): Promise<number> {
  const [{ affectedRows }] = await db
    .delete(results)
    .where(and(isNull(results.runId), lt(results.createTime, before)))
    .limit(batchSize);
  return affectedRows;
}

export async function removeOldAuditEntries(db: Database, before: Date): Promise<number> {
  const { id, tenantId, createTime } = auditEntries;
  const oldest = await db
    .select({ id, tenantId, createTime })
    .from(auditEntries)
    .orderBy(id)
    .limit(batchSize);
  const old = oldest.filter((entry) => entry.createTime < before);
  if (old.length === 0) return 0;
  const ids = old.map((entry) => entry.id);
  await db.transaction(async (transaction) => {
    await transaction.delete(auditEntries).where(inArray(id, ids));
    await raiseHistoryVersion(transaction, old);
  });
  return old.length;
}
