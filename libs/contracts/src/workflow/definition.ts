import { z } from 'zod';
import { chartSpecSchema } from '../chart.ts';
import { conditionSchema } from '../report-definition.ts';
import { fieldSchema, nameSchema, scalarSchema } from './fields.ts';

/** YAML reads a value that starts with a bare reference as a map. */
export const quotingAdvice = 'Give a text. In YAML, quote one that starts with {{.';

export const maxSteps = 100;

const template = z.string({
  error: ({ input }) => (typeof input === 'object' ? quotingAdvice : undefined),
});
const text = template.min(1).max(8000);
const word = template.min(1).max(200);
const target = nameSchema.describe('The id of a step, or `end`');
const hidden = z.boolean().optional().describe('Leaves its table out of the answer');

const fieldsSchema = z
  .record(nameSchema, fieldSchema)
  .refine((fields) => Object.keys(fields).length <= 30, 'may have up to 30 fields');

const step = z.strictObject({
  id: nameSchema.describe('Later steps use its outputs as {{id.output}}'),
  label: z.string().min(1).max(100).optional().describe('What the user sees while it runs'),
  next: target.optional().describe('By default the step below; after an answer, the end'),
  onFailure: target.optional().describe('Where to go if it fails. By default the run fails'),
});

const extract = step
  .extend({
    kind: z.literal('extract'),
    fields: fieldsSchema.describe('Each becomes an output'),
    text: text.optional().describe('What to read; by default the question'),
  })
  .describe('The model fills in typed fields from a text');

const read = step
  .extend({
    kind: z.literal('read'),
    report: word.optional().describe("By name; by default any of the agent's reports"),
  })
  .describe('Reads the question as a request for a report, with or without a model');

const order = z.strictObject({ by: word, direction: z.enum(['asc', 'desc']).optional() });

const report = step
  .extend({
    kind: z.literal('report'),
    from: nameSchema.optional().describe('A `read` step whose request to run, as it is'),
    report: word.optional().describe("The name of one of the agent's reports"),
    metrics: z.array(word).max(20).optional(),
    dimensions: z.array(word).max(6).optional(),
    period: z
      .union([word, z.strictObject({ from: word.optional(), to: word.optional() })])
      .optional()
      .describe('Words such as `last month`, or dates of which `to` is the first left out'),
    filters: z.record(word, conditionSchema).optional(),
    order: z.union([z.array(order).max(6), order]).optional(),
    top: z.union([z.int().min(1).max(1000), word]).optional(),
    compare: z.enum(['previous_period', 'previous_year']).optional(),
    hidden,
  })
  .describe('Runs a governed report');

const sql = step
  .extend({
    kind: z.literal('sql'),
    sql: z.string().min(1).max(20_000).describe('One SELECT. Each {{reference}} is a parameter'),
    hidden,
  })
  .describe("Runs a fixed query on the agent's data source");

const knowledge = step
  .extend({
    kind: z.literal('knowledge'),
    query: text.optional().describe('By default the question'),
  })
  .describe("Searches the agent's knowledge bases");

const tool = step
  .extend({
    kind: z.literal('tool'),
    tool: word.describe("The function's name on its MCP server"),
    server: word.optional().describe("The server's name, if several have that function"),
    arguments: z.record(z.string(), z.unknown()).optional(),
  })
  .describe("Calls one of the agent's tools");

const subagent = step
  .extend({
    kind: z.literal('subagent'),
    agent: z.enum([
      'SqlAgent',
      'EchartsAgent',
      'ChartGenerationAgent',
      'WebSearchAgent',
      'ChitChatAgent',
    ]),
    task: text,
  })
  .describe('Gives a task to a subagent');

const branch = step
  .extend({
    kind: z.literal('branch'),
    cases: z
      .array(
        z.strictObject({
          when: z
            .record(word, conditionSchema)
            .refine((tests) => Object.keys(tests).length > 0, 'needs a condition')
            .describe('By reference, as in `sales.rowCount: {gt: 0}`. All must hold'),
          next: target,
        }),
      )
      .min(1)
      .max(20),
  })
  .describe('Follows the first case that holds, or else `next`');

const chart = step
  .extend({
    kind: z.literal('chart'),
    of: nameSchema.describe('The step whose rows to draw'),
    chart: z
      .strictObject(chartSpecSchema.shape)
      .partial()
      .optional()
      .describe("For a report's rows, code chooses whatever is left out"),
  })
  .describe("Draws an earlier step's rows");

const approval = step
  .extend({
    kind: z.literal('approval'),
    title: z.string().min(1).max(300).describe('What is to be approved'),
    details: z.record(word, scalarSchema).optional().describe('Values shown with it'),
    expiresInSeconds: z.int().min(1).max(604_800).optional(),
  })
  .describe("Waits for the user's consent, and fails without it");

const answer = step
  .extend({ kind: z.literal('answer'), text: text.describe('Markdown') })
  .describe('Says something, and ends the workflow unless it has `next`');

export const workflowStepSchema = z.discriminatedUnion('kind', [
  extract,
  read,
  report,
  sql,
  knowledge,
  tool,
  subagent,
  branch,
  chart,
  approval,
  answer,
]);
export type WorkflowStep = z.infer<typeof workflowStepSchema>;
export type StepOf<Kind extends WorkflowStep['kind']> = Extract<WorkflowStep, { kind: Kind }>;

/** The shape alone. `findProblems` checks how the steps fit together. */
export const workflowDefinitionSchema = z.strictObject({
  inputs: fieldsSchema.optional().describe('Given with each run, and used as {{inputs.name}}'),
  steps: z.array(workflowStepSchema).min(1).max(maxSteps).describe('A run starts at the first'),
});
export type WorkflowDefinition = z.infer<typeof workflowDefinitionSchema>;

export const problemSchema = z.object({
  step: z.string().optional().describe("The step's id, unless the fault is in no one step"),
  path: z.array(z.union([z.string(), z.int()])).describe('The place within the definition'),
  message: z.string(),
});
export type Problem = z.infer<typeof problemSchema>;
export type Path = Problem['path'];
