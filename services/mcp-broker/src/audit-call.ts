import { hasCode, toFailure } from '@tallybus/contracts/errors';
import type { ToolCallRequest, ToolOutput } from '@tallybus/contracts/mcp';
import type { AuditEvent, AuditLog } from '@tallybus/store/audit';

/**
 * Records who called what, and how it ended. Arguments and output are data, and stay out.
 * No side effect happens, and no output is returned, without a committed entry.
 */
export async function auditCall(
  audit: AuditLog,
  { access, recordId, function: name, clearance, runId }: ToolCallRequest,
  callTool: () => Promise<ToolOutput>,
): Promise<ToolOutput> {
  const record = (action: string, outcome: AuditEvent['outcome'], ending?: string): Promise<void> =>
    audit.record({
      tenantId: access.tenantId,
      actorId: access.userId,
      action,
      target: `tool:${recordId}`,
      outcome,
      detail: { function: name, agentId: access.agentId, runId, clearance, ending },
    });
  const hasSideEffects = clearance !== 'read';
  if (hasSideEffects) await record('tool.attempt', 'ok');

  const output = await callTool().catch(async (error: unknown) => {
    const outcome = hasCode(error, 'forbidden', 'agent_disabled') ? 'refused' : 'failed';
    await record('tool.call', outcome, toFailure(error).code).catch(() => {});
    throw error;
  });
  await record('tool.call', output.status === 'ok' ? 'ok' : 'failed', output.status).catch(
    (error: unknown) => {
      // A call with side effects cannot be repeated, so its outcome must reach the run.
      if (!hasSideEffects) throw error;
    },
  );
  return output;
}
