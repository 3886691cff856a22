import { formatIssue, TallybusError, type ValidationIssue } from '@tallybus/contracts/errors';
import { recordId } from '@tallybus/contracts/ids';
import { type Problem, workflowDefinitionSchema } from '@tallybus/contracts/workflow/definition';
import { fieldSchema } from '@tallybus/contracts/workflow/fields';
import { agents } from '@tallybus/store/tables/agents';
import { workflows } from '@tallybus/store/tables/workflows';
import { z } from 'zod';
import { nameField, statusField } from '../../crud/fields.ts';
import { contains, equals } from '../../crud/listing.ts';
import { defineResource } from '../../crud/resource.ts';
import { roleReference } from '../roles/resource.ts';
import { checkWorkflow } from './check-workflow.ts';

const { id, name, agentId, status, createTime, updateTime } = workflows;
const maxReportedProblems = 10;

export const workflowResource = defineResource({
  name: 'workflow',
  path: '/agent/workflow',
  permission: 'agent:workflow',
  table: workflows,
  label: 'name',
  fields: z.object({
    name: nameField(200),
    description: z.string().max(500).optional(),
    agentId: recordId.describe('Whose model, source, reports, knowledge and tools the steps use'),
    definition: workflowDefinitionSchema,
    roles: z.array(nameField(100)).max(100).default([]).describe("Narrows the agent's roles"),
    suggestedQuestions: z.array(nameField(500)).max(20).default([]),
    status: statusField,
  }),
  references: [roleReference, { field: 'agentId', table: agents, noun: 'agent' }],
  async prepare(workflow, context) {
    // A disabled workflow skips the agent and database checks, so an outdated one can be disabled.
    const validationInput =
      workflow.status === '1' ? { definition: workflow.definition } : workflow;
    const problems = (await checkWorkflow(context, validationInput)).slice(0, maxReportedProblems);
    if (problems.length === 0) return {};
    const issues = problems.map(toValidationIssue);
    throw new TallybusError('invalid_request', issues.map(formatIssue).join('; '), { issues });
  },
  filters: { name: contains(name), agentId: equals(agentId, recordId), status: equals(status) },
  sortable: { id, name, status, createTime, updateTime },
  order: { by: updateTime, descending: true },
});

function toValidationIssue({ step, path, message }: Problem): ValidationIssue {
  return {
    path: ['definition', ...path],
    code: 'custom',
    values: { step },
    message: step ? `In step "${step}": ${message}` : message,
  };
}

export const workflowOptionSchema = z.object({
  id: z.string(),
  name: z.string(),
  description: z.string().nullable(),
  suggestedQuestions: z.array(z.string()),
  inputs: z.record(z.string(), fieldSchema),
});
