import { hasRequiredRole } from '@tallybus/authorization/agent-access';
import { TallybusError } from '@tallybus/contracts/errors';
import type { WorkFlowRunner, WorkflowSnapshot } from '@tallybus/contracts/workflow/runner';
import { agents } from '@tallybus/store/tables/agents';
import { reports } from '@tallybus/store/tables/reports';
import { type Workflow, workflows } from '@tallybus/store/tables/workflows';
import { readFields } from '@tallybus/workflow/field-values';
import { and, desc, eq } from 'drizzle-orm';
import type { Caller } from '../../auth/caller.ts';

/** The workflows that the caller may run, the latest first. */
export async function listRunnableWorkflows({ configuration, user }: Caller): Promise<Workflow[]> {
  const { db, tenantId } = configuration;
  const enabledWorkflows = await configuration.cached('enabled workflows', async () =>
    db
      .select({ workflow: workflows, roles: agents.roles })
      .from(workflows)
      .innerJoin(agents, and(eq(agents.id, workflows.agentId), eq(agents.status, '0')))
      .where(and(eq(workflows.tenantId, tenantId), eq(workflows.status, '0')))
      .orderBy(desc(workflows.updateTime), desc(workflows.id)),
  );
  return enabledWorkflows
    .filter((row) => hasRequiredRole(user, row) && hasRequiredRole(user, row.workflow))
    .map(({ workflow }) => workflow);
}

/** Checks the workflow's roles and status. Its agent is authorized separately. */
export async function authorizeWorkflow(
  { configuration, user }: Caller,
  id: string,
): Promise<Workflow> {
  const workflow = await configuration.record(workflows, id);
  if (!workflow) throw new TallybusError('workflow_not_found', `There is no workflow ${id}.`);
  if (!hasRequiredRole(user, workflow)) {
    throw new TallybusError('forbidden', `The workflow ${id} is for roles that you do not hold.`);
  }
  if (workflow.status === '0') return workflow;
  throw new TallybusError('workflow_disabled', `The workflow "${workflow.name}" is disabled.`);
}

export async function snapshotWorkflow(
  { configuration }: Caller,
  { id, name, definition }: Workflow,
  { inputs, reportIds }: { inputs: WorkFlowRunner['inputs']; reportIds: string[] },
): Promise<WorkflowSnapshot> {
  const inputValues = new Map(
    Array.isArray(inputs)
      ? inputs.map((input) => [input.name, input.content?.value])
      : Object.entries(inputs ?? {}),
  );
  // RuoYi's client repeats the message as an input.
  inputValues.delete('question');
  const agentReports = await Promise.all(
    reportIds.map((reportId) => configuration.record(reports, reportId)),
  );
  return {
    id,
    name,
    definition,
    inputs: readFields(definition.inputs ?? {}, inputValues),
    reports: agentReports.flatMap((report) => (report ? { id: report.id, name: report.name } : [])),
  };
}
