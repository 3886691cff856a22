import { z } from 'zod';
import { identitySchema } from './identity.ts';
import { modelEndpointSchema } from './model.ts';
import { defineBroadcast, defineQueue } from './subject.ts';
import { workflowSnapshotSchema } from './workflow/runner.ts';

/** The agent as it was at admission: an edit applies to the next run. */
export const agentSnapshotSchema = z.object({
  id: z.string(),
  name: z.string(),
  systemPrompt: z.string(),
  dataSourceId: z.string().optional(),
  reportIds: z.array(z.string()),
  readerFirst: z.boolean(),
  reportsOnly: z.boolean(),
  knowledgeIds: z.array(z.string()).optional(),
  requireGrounding: z.boolean().optional(),
  mcpToolIds: z.array(z.string()).optional(),
  skillNames: z.array(z.string()).optional(),
});
export type AgentSnapshot = z.infer<typeof agentSnapshotSchema>;

export const maxHistoryTurns = 10;

/** A turn of a conversation that the caller keeps. Its text counts if no stored run is found. */
const earlierTurnSchema = z.object({
  runId: z.string().optional(),
  digest: z.string().optional(),
  question: z.string().optional(),
  answer: z.string().optional(),
});
export type EarlierTurn = z.infer<typeof earlierTurnSchema>;

export const jobSchema = z.object({
  runId: z.string(),
  traceId: z.string(),
  identity: identitySchema,
  sessionId: z.string(),
  question: z.string(),
  /** Milliseconds since the epoch. The run's deadline counts from here. */
  admittedAt: z.number(),
  /** Whether the session had earlier turns; a first question needs no look at the history. */
  hasHistory: z.boolean(),
  /** The history of a run that belongs to no stored session, oldest first. */
  earlier: z.array(earlierTurnSchema).optional(),
  /** The base that the request named. An agent's own bases win over it. */
  knowledgeId: z.string().optional(),
  /** Absent for plain chat. */
  agent: agentSnapshotSchema.optional(),
  /** Its steps answer in the planner's place, with what `agent` has. */
  workflow: workflowSnapshotSchema.optional(),
  /** Absent for an agent that answers from its reports alone. */
  model: modelEndpointSchema.optional(),
  /** Takes over for the rest of the run when `model` fails. */
  fallbackModel: modelEndpointSchema.optional(),
  enableThinking: z.boolean(),
  /** False if the client cannot answer an `approval` event. */
  canApprove: z.boolean().optional(),
  /** Published again because a wait for approval has ended. */
  resumed: z.boolean().optional(),
});
export type Job = z.infer<typeof jobSchema>;

export const runQueue = defineQueue({ name: 'runs', job: jobSchema });

export const runCancelled = defineBroadcast({
  name: 'tallybus.notice.cancel',
  notice: z.object({ runId: z.string() }),
});
