import { hasCode } from '@tallybus/contracts/errors';
import { checkSql } from '@tallybus/contracts/sql-admin';
import {
  type Problem,
  type WorkflowStep,
  workflowDefinitionSchema,
} from '@tallybus/contracts/workflow/definition';
import { agents } from '@tallybus/store/tables/agents';
import { reports } from '@tallybus/store/tables/reports';
import { findProblems } from '@tallybus/workflow/find-problems';
import { fillTemplate } from '@tallybus/workflow/template';
import { inArray } from 'drizzle-orm';
import type { Change } from '../../crud/change.ts';
import { findRecord } from '../../crud/read.ts';
import { createSourceCheck } from '../data-sources/source-check.ts';

/** Validates `definition`, and its compatibility with the agent if `agentId` is set. */
export async function checkWorkflow(
  change: Change,
  { agentId, definition }: { agentId?: string; definition: unknown },
): Promise<Problem[]> {
  if (!agentId) return findProblems(definition);
  const { db, caller } = change;
  const agent = await findRecord(db, { name: 'agent', table: agents }, caller.identity, agentId);
  const sourceId = agent.reportsOnly ? null : agent.dataSourceId;
  const agentReports = await db.select().from(reports).where(inArray(reports.id, agent.reportIds));
  const problems = findProblems(definition, {
    model: agent.modelId !== null,
    sql: sourceId !== null,
    knowledge: agent.knowledgeIds.length > 0,
    tools: agent.mcpToolIds.length > 0,
    reports: new Map(agentReports.map((report) => [report.name, report.definition])),
  });
  if (problems.length > 0 || !sourceId) return problems;
  return checkQueries(change, sourceId, workflowDefinitionSchema.parse(definition).steps);
}

async function checkQueries(
  change: Change,
  sourceId: string,
  steps: WorkflowStep[],
): Promise<Problem[]> {
  const access = await createSourceCheck(change, sourceId);
  const problems: Problem[] = [];
  for (const [index, step] of steps.entries()) {
    if (step.kind !== 'sql') continue;
    try {
      await change.gateway.bus.request(checkSql, {
        ...access,
        sql: replaceParametersWithLiterals(step.sql),
      });
    } catch (error) {
      if (!hasCode(error, 'sql_refused', 'sql_failed', 'table_not_allowed')) throw error;
      problems.push({ step: step.id, path: ['steps', index, 'sql'], message: error.message });
    }
  }
  return problems;
}

/** NULL is valid for a parameter of any type, except in LIMIT and OFFSET. */
function replaceParametersWithLiterals(sql: string): string {
  return fillTemplate(sql, () => ' NULL ').replace(/\b(limit|offset)\s+NULL\b/gi, '$1 1');
}
