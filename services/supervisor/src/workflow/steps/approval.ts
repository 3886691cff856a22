import { TallybusError } from '@tallybus/contracts/errors';
import type { StepOf } from '@tallybus/contracts/workflow/definition';
import { awaitApproval, unapproved } from '../../approvals/await-approval.ts';
import type { Step } from '../../run/step.ts';
import { type Done, done, type Flow } from '../flow.ts';

export async function approvalStep(
  step: Step,
  { title, details = {}, expiresInSeconds }: StepOf<'approval'>,
  flow: Flow,
): Promise<Done> {
  const shown = Object.entries(details).map(([name, value]) => [name, flow.text(String(value))]);
  const verdict = await awaitApproval(step, {
    tool: flow.text(title),
    arguments: Object.fromEntries(shown),
    expiresInMs: expiresInSeconds && expiresInSeconds * 1000,
  });
  if (verdict === 'approved') return done();
  throw new TallybusError('approval_declined', unapproved[verdict]);
}
