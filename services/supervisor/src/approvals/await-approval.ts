import { readStreamSettings } from '@tallybus/bus/stream-settings';
import { RunSuspended, type Verdict } from '@tallybus/contracts/approvals';
import { TallybusError } from '@tallybus/contracts/errors';
import { newId } from '@tallybus/contracts/ids';
import { openApproval } from '@tallybus/store/approvals';
import type { Run } from '../run/run.ts';
import type { Step } from '../run/step.ts';

/** A run resumes from its log, so a wait ends this long before the log's start would be dropped. */
const retentionMarginMs = 15 * 60_000;

export const unapproved = {
  declined: 'The user declined it.',
  expired: 'Nobody approved it in time.',
  cancelled: 'The run was cancelled.',
};

export interface ApprovalRequest {
  /** What is to be approved, as the user is shown it. */
  tool: string;
  arguments: Record<string, unknown>;
  /** By default TALLYBUS_APPROVAL_SECONDS. */
  expiresInMs?: number;
}

/**
 * Asks the run's user for consent, and gives their verdict. Until there is one it throws
 * `RunSuspended`, which must be left to reach the worker; the run is replayed to this point later.
 */
export async function awaitApproval(step: Step, request: ApprovalRequest): Promise<Verdict> {
  const { run } = step;
  const { job, journal } = run;
  if (job.canApprove === false) throw cannotApprove(request.tool);

  // The id is random, so that a verdict can never apply to another call, even if the log is lost.
  const { callId, expireMs } = await journal.once(step.nextKey(), async () => ({
    callId: newId(),
    expireMs: getExpiry(run, request),
  }));
  const verdict = await journal.once(`${callId}/verdict`, async () => {
    await journal.flush();
    const wait = { callId, runId: job.runId, expireTime: new Date(expireMs) };
    const given = await openApproval(run.supervisor.store.db, wait);
    const asked = { callId, tool: request.tool, arguments: request.arguments };
    const expiresAt = wait.expireTime.toISOString();
    journal.emit({ type: 'approval', stepId: step.id, ...asked, expiresAt }, `${callId}/asked`);
    if (given) return given;

    await journal.flush();
    throw new RunSuspended();
  });
  announce(run, { stepId: step.id, callId }, verdict);
  return verdict;
}

/** For a run that ends while it waits. */
export function closeOpenApprovals(run: Run): void {
  for (const event of run.journal.events.filter((logged) => logged.type === 'approval')) {
    announce(run, event, 'cancelled');
  }
}

function announce(
  { journal }: Run,
  { stepId, callId }: { stepId: string; callId: string },
  verdict: Verdict,
): void {
  const approved = verdict === 'approved';
  journal.emit(
    { type: 'approval.resolved', stepId, callId, approved, verdict },
    `${callId}/resolved`,
  );
}

function getExpiry({ job, supervisor }: Run, { expiresInMs }: ApprovalRequest): number {
  const logKeptUntil = job.admittedAt + readStreamSettings(supervisor.env).logRetentionMs;
  const wanted = Date.now() + (expiresInMs ?? supervisor.limits.approvalMs);
  return Math.min(wanted, logKeptUntil - retentionMarginMs);
}

function cannotApprove(tool: string): TallybusError {
  return new TallybusError(
    'approval_required',
    `${tool} needs your approval, which this client cannot give, so it was not run. Ask in the web app or on a terminal, or have an administrator allow it without approval.`,
  );
}
