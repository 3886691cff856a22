import { context, propagation, ROOT_CONTEXT } from '@opentelemetry/api';
import type { Verdict } from '@tallybus/contracts/approvals';
import type { Job } from '@tallybus/contracts/job';
import { and, eq, isNull, lte, ne, or } from 'drizzle-orm';
import type { Database } from './database.ts';
import { type Approval, approvals } from './tables/approvals.ts';
import { runs } from './tables/runs.ts';

/** Where a verdict is stored, and the queue that then resumes the run. */
export interface ApprovalDependencies {
  store: { db: Database };
  jobs: { publish(key: string, job: Job): Promise<void> };
}

/** Stores the wait unless it is known, and gives its verdict if it has one. */
export async function openApproval(
  db: Database,
  wait: Pick<Approval, 'callId' | 'runId' | 'expireTime'>,
): Promise<Verdict | null> {
  const traceContext = {};
  propagation.inject(context.active(), traceContext);
  await db
    .insert(approvals)
    .ignore()
    .values({ ...wait, traceContext, createTime: new Date() });
  const [stored] = await db.select().from(approvals).where(eq(approvals.callId, wait.callId));
  return stored?.verdict ?? null;
}

export function readApprovals(db: Database, runId: string): Promise<Approval[]> {
  return db.select().from(approvals).where(eq(approvals.runId, runId));
}

/** How long a run has spent waiting, which does not count towards its deadline. */
export async function timeWaited(db: Database, runId: string): Promise<number> {
  const waits = await readApprovals(db, runId);
  const now = new Date();
  return waits.reduce((sum, wait) => sum + (+(wait.decideTime ?? now) - +wait.createTime), 0);
}

/** Stores the verdict, then publishes the run's job again. False if there already was one. */
export async function decideApproval(
  { store: { db }, jobs }: ApprovalDependencies,
  { callId, runId, traceContext }: Approval,
  verdict: Verdict,
): Promise<boolean> {
  const [{ affectedRows }] = await db
    .update(approvals)
    .set({ verdict, decideTime: new Date() })
    .where(and(eq(approvals.callId, callId), isNull(approvals.verdict)));
  if (affectedRows === 0) return false;

  const [run] = await db.select({ job: runs.job }).from(runs).where(eq(runs.id, runId));
  const job = run?.job;
  if (job) {
    const trace = propagation.extract(ROOT_CONTEXT, traceContext);
    await context.with(trace, () => jobs.publish(runId, { ...job, resumed: true }));
  }
  return true;
}

/** Ends the waits that have expired, or whose run was cancelled: those of one run, or of all. */
export async function endLapsedApprovals(
  desk: ApprovalDependencies,
  runId?: string,
): Promise<void> {
  const now = new Date();
  const unwanted = or(eq(runs.cancelRequested, true), ne(runs.status, 'running'));
  const lapsed = await desk.store.db
    .select({ approval: approvals })
    .from(approvals)
    .innerJoin(runs, eq(runs.id, approvals.runId))
    .where(
      and(
        isNull(approvals.verdict),
        runId === undefined ? undefined : eq(approvals.runId, runId),
        or(lte(approvals.expireTime, now), unwanted),
      ),
    );
  for (const { approval } of lapsed) {
    await decideApproval(desk, approval, approval.expireTime <= now ? 'expired' : 'cancelled');
  }
}
