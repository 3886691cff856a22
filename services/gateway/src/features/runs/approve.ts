import type { Decision } from '@tallybus/contracts/approvals';
import { TallybusError } from '@tallybus/contracts/errors';
import type { Identity } from '@tallybus/contracts/identity';
import { decideApproval, readApprovals } from '@tallybus/store/approvals';
import type { Approval } from '@tallybus/store/tables/approvals';
import type { Gateway } from '../../gateway.ts';
import { requireOwnRun } from './require-own-run.ts';

/** The first decision is final. Repeating the same decision is idempotent. */
export async function approveCall(
  gateway: Gateway,
  identity: Identity,
  runId: string,
  { callId, approved }: Decision,
): Promise<void> {
  const { cancelRequested } = await requireOwnRun(gateway.store, identity, runId);
  const approval = await findApproval(gateway, runId, callId);
  const requestedVerdict = approved ? 'approved' : 'declined';
  const forcedVerdict = cancelRequested
    ? 'cancelled'
    : approval.expireTime <= new Date() && 'expired';
  await decideApproval(gateway, approval, forcedVerdict || requestedVerdict);

  const { verdict } = await findApproval(gateway, runId, callId);
  if (verdict !== requestedVerdict)
    throw new TallybusError('conflict', `This call is already ${verdict}.`);
}

async function findApproval({ store }: Gateway, runId: string, callId: string): Promise<Approval> {
  const approval = (await readApprovals(store.db, runId)).find(
    (candidate) => candidate.callId === callId,
  );
  if (approval) return approval;
  throw new TallybusError('not_found', 'This run has asked for no approval with that callId.');
}
