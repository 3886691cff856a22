import { and, eq, lt } from 'drizzle-orm';
import type { Database } from './database.ts';
import { runs } from './tables/runs.ts';

/**
 * Commits a run's intent to make its `ordinal`th call with side effects, counted from 1. Returns
 * false if the run has already reserved that call or has ended: the call must not be made.
 */
export async function reserveSideEffect(
  db: Database,
  runId: string,
  ordinal: number,
): Promise<boolean> {
  const [{ affectedRows }] = await db
    .update(runs)
    .set({ hasActed: true, sideEffectCount: ordinal })
    .where(
      and(
        eq(runs.id, runId),
        eq(runs.status, 'running'),
        // Runs that were stored before `sideEffectCount` existed have only `hasActed`.
        ordinal === 1 ? eq(runs.hasActed, false) : lt(runs.sideEffectCount, ordinal),
      ),
    );
  return affectedRows === 1;
}
