import type { Field } from '@tallybus/contracts/workflow/fields';
import type { Workflow } from '@tallybus/store/tables/workflows';
import { getExpectation, isRequired } from '@tallybus/workflow/field-values';
import { z } from 'zod';
import { formatTime, timeSchema } from '../../http/time.ts';

const userInputSchema = z.object({
  uuid: z.string(),
  name: z.string(),
  title: z.string(),
  type: z.int().describe('1 text, 2 number, 5 boolean'),
  required: z.boolean(),
});
type UserInput = z.infer<typeof userInputSchema>;

/** Exposes only the start node, because the steps contain prompts and SQL. */
export const ruoyiWorkflowSchema = z.object({
  id: z.string(),
  uuid: z.string(),
  title: z.string(),
  remark: z.string(),
  isPublic: z.boolean(),
  nodes: z.array(
    z.object({
      uuid: z.string(),
      title: z.string(),
      workflowComponentId: z.literal('1'),
      inputConfig: z.object({ user_inputs: z.array(userInputSchema) }),
    }),
  ),
  edges: z.array(z.never()),
  createTime: timeSchema,
  updateTime: timeSchema,
});

// RuoYi's form cannot submit its option type, so options and dates use text inputs.
const inputTypes = { text: 1, date: 1, number: 2, boolean: 5 };

/** First, because the client overwrites the first text input with each message. */
const questionInput = toUserInput('question', {
  type: 'text',
  label: '问题 Question (在对话中输入 / typed in the chat)',
  optional: true,
});

export function toRuoyiWorkflow(workflow: Workflow): z.infer<typeof ruoyiWorkflowSchema> {
  const { id, name, description, definition } = workflow;
  const inputs = Object.entries(definition.inputs ?? {}).map((input) => toUserInput(...input));
  const inputConfig = { user_inputs: [questionInput, ...inputs] };
  return {
    id,
    uuid: id,
    title: name,
    remark: description ?? '',
    isPublic: true,
    nodes: [{ uuid: 'start', title: 'Start', workflowComponentId: '1', inputConfig }],
    edges: [],
    createTime: formatTime(workflow.createTime),
    updateTime: formatTime(workflow.updateTime),
  };
}

function toUserInput(name: string, field: Field): UserInput {
  const hint = field.options || field.type === 'date' ? ` (${getExpectation(field)})` : '';
  const title = (field.label ?? name) + hint;
  return { uuid: name, name, title, type: inputTypes[field.type], required: isRequired(field) };
}
