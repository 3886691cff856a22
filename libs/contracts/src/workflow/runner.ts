import { z } from 'zod';
import { recordId } from '../ids.ts';
import { workflowDefinitionSchema } from './definition.ts';
import { fieldValuesSchema } from './fields.ts';

const ruoyiInput = z.object({
  name: z.string().max(100),
  content: z.object({ value: z.unknown().optional() }).nullish(),
});

/** Which workflow a chat request runs, and with what. */
export const workFlowRunnerSchema = z.object({
  uuid: recordId.optional().describe("The workflow's id"),
  inputs: z
    .union([z.array(ruoyiInput).max(100), z.record(z.string().max(100), z.unknown())])
    .nullish()
    .describe("Values by name, or RuoYi's list"),
});
export type WorkFlowRunner = z.output<typeof workFlowRunnerSchema>;

/** The workflow as it was at admission: an edit applies to the next run. */
export const workflowSnapshotSchema = z.object({
  id: z.string(),
  name: z.string(),
  definition: workflowDefinitionSchema,
  inputs: fieldValuesSchema,
  /** The agent's reports, which steps know by name. */
  reports: z.array(z.object({ id: z.string(), name: z.string() })),
});
export type WorkflowSnapshot = z.infer<typeof workflowSnapshotSchema>;
