import type { Job } from '@tallybus/contracts/job';
import { and, eq, gt, inArray, isNotNull, isNull, lt, notExists, or } from 'drizzle-orm';
import type { Database } from './database.ts';
import { approvals } from './tables/approvals.ts';
import { runs } from './tables/runs.ts';

/** The unfinished runs whose job should have been in the queue since `since` or before. */
export async function listDueRuns(db: Database, since: Date): Promise<string[]> {
  const due = await db.select({ id: runs.id }).from(runs).where(isDue(db, since));
  return due.map(({ id }) => id);
}

/** The jobs of those of the runs that are still due. */
export async function readDueJobs(db: Database, since: Date, runIds: string[]): Promise<Job[]> {
  const due = await db
    .select({ job: runs.job })
    .from(runs)
    .where(and(inArray(runs.id, runIds), isDue(db, since)));
  return due.flatMap(({ job }) => job ?? []);
}

function isDue(db: Database, since: Date): ReturnType<typeof and> {
  const waitsForUser = or(isNull(approvals.verdict), gt(approvals.decideTime, since));
  const waits = db
    .select({ callId: approvals.callId })
    .from(approvals)
    .where(and(eq(approvals.runId, runs.id), waitsForUser));
  return and(isNotNull(runs.activeSessionId), lt(runs.createTime, since), notExists(waits));
}
