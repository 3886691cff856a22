import type { Identity } from '@tallybus/contracts/identity';
import { runCancelled } from '@tallybus/contracts/job';
import { endLapsedApprovals } from '@tallybus/store/approvals';
import { runs } from '@tallybus/store/tables/runs';
import { eq } from 'drizzle-orm';
import type { Gateway } from '../../gateway.ts';
import { requireOwnRun } from './require-own-run.ts';

/** Persists the flag first, for a worker that misses the broadcast or resumes the run later. */
export async function cancelRun(
  { store, bus, jobs }: Gateway,
  identity: Identity,
  runId: string,
): Promise<void> {
  const { status } = await requireOwnRun(store, identity, runId);
  if (status !== 'running') return;
  await store.db.update(runs).set({ cancelRequested: true }).where(eq(runs.id, runId));
  bus.notify(runCancelled, { runId });
  await endLapsedApprovals({ store, jobs }, runId);
}
