import { hasCode, TallybusError } from '@tallybus/contracts/errors';
import { callTool, type OfferedTool, type ToolOutput } from '@tallybus/contracts/mcp';
import { reserveSideEffect } from '@tallybus/store/side-effects';
import { awaitApproval, unapproved } from '../approvals/await-approval.ts';
import type { Journal } from '../log/journal.ts';
import { getToolAccess } from '../prompt-context/mcp-offer.ts';
import type { Run } from '../run/run.ts';
import type { Step } from '../run/step.ts';

/** A query's rows stay in the store, so the log holds only their id. */
export type LoggedOutput = Omit<ToolOutput, 'query'> & { resultId?: string };

type Arguments = Record<string, unknown>;

/** Calls one of the agent's tools. One that may change something is called at most once. */
export async function callMcpTool(
  step: Step,
  tool: OfferedTool,
  args: Arguments,
): Promise<LoggedOutput> {
  const label = getLabel(tool);
  if (tool.clearance === 'approval') {
    const verdict = await awaitApproval(step, { tool: label, arguments: args });
    if (verdict !== 'approved') {
      throw new TallybusError('approval_declined', `${label} was not run. ${unapproved[verdict]}`);
    }
  }
  const readOnly = tool.clearance === 'read';
  step.emit({ type: 'tool', tool: label, readOnly });
  const call = (): Promise<LoggedOutput> => send(step.run, tool, args);
  if (readOnly) return step.once(call);

  const output = await atMostOnce(step, call);
  if (output.status !== 'unknown') return output;
  // This ends the run, because a model that was told would be free to try again.
  throw new TallybusError(
    'outcome_unknown',
    `The outcome of ${label} is unknown: it may have taken effect, so it was not repeated. ${output.text} Check in ${tool.recordName} before you ask again.`,
  );
}

async function atMostOnce(step: Step, act: () => Promise<LoggedOutput>): Promise<LoggedOutput> {
  const { journal, job, supervisor } = step.run;
  const intent = step.nextKey();
  const wasInterrupted = journal.has(intent);
  await journal.once(intent, async () => true);

  return step.once(async () => {
    if (wasInterrupted) return { status: 'unknown', text: 'The run was interrupted in mid-call.' };
    const ordinal = await logNextOrdinal(journal);
    await journal.flush();
    // NATS acknowledges an append before it syncs it, so only the database survives a power failure.
    if (!(await reserveSideEffect(supervisor.store.db, job.runId, ordinal))) {
      return { status: 'unknown', text: "The run's log was lost after it had made a change." };
    }
    try {
      return await act();
    } catch (error) {
      // The broker refuses with any other code before it sends a call.
      if (step.run.signal.aborted || !hasCode(error, 'service_unavailable', 'internal'))
        throw error;
      return { status: 'unknown', text: 'No answer came back.' };
    }
  });
}

/** Numbers the run's calls with side effects from 1, in the order of its log. */
async function logNextOrdinal(journal: Journal): Promise<number> {
  const getKey = (ordinal: number): string =>
    ordinal === 1 ? 'first intent' : `intent ${ordinal}`;
  let ordinal = 1;
  while (journal.has(getKey(ordinal))) ordinal += 1;
  return journal.once(getKey(ordinal), async () => ordinal);
}

async function send(run: Run, tool: OfferedTool, args: Arguments): Promise<LoggedOutput> {
  const request = {
    access: getToolAccess(run),
    recordId: tool.recordId,
    function: tool.function,
    arguments: args,
    clearance: tool.clearance,
    dataSourceId: run.job.agent?.dataSourceId,
    runId: run.job.runId,
  };
  const idempotent = tool.clearance === 'read';
  const { query, ...output } = await run.request(callTool, request, { idempotent });
  return { ...output, resultId: query?.result.id };
}

/** A name that the model was given may be a digest, which tells a person nothing. */
function getLabel({ name, function: own, recordName }: OfferedTool): string {
  return name === own ? own : `${own} (${recordName})`;
}
