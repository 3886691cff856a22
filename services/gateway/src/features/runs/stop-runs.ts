import { setTimeout as sleep } from 'node:timers/promises';
import type { Identity } from '@tallybus/contracts/identity';
import { runs } from '@tallybus/store/tables/runs';
import { and, eq, type SQL } from 'drizzle-orm';
import type { Gateway } from '../../gateway.ts';
import { cancelRun } from './cancel.ts';

const stopTimeoutMs = 3000;
const pollIntervalMs = 25;

/**
 * Cancels the user's runs that match `condition`, and waits up to `stopTimeoutMs` for them to
 * finish. A finished run has recorded its usage and stores no further result, so it can be
 * deleted.
 */
export async function stopRuns(
  gateway: Gateway,
  identity: Identity,
  condition: SQL,
): Promise<void> {
  const { db } = gateway.store;
  const running = and(condition, eq(runs.userId, identity.userId), eq(runs.status, 'running'));
  const activeRuns = await db.select({ id: runs.id }).from(runs).where(running);
  if (activeRuns.length === 0) return;
  for (const { id } of activeRuns) await cancelRun(gateway, identity, id);
  const deadline = Date.now() + stopTimeoutMs;
  while (Date.now() < deadline && (await db.$count(runs, running)) > 0) await sleep(pollIntervalMs);
}
