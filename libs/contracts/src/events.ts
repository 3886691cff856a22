import { z } from 'zod';
import { verdictSchema } from './approvals.ts';
import { chartOptionSchema, chartSpecSchema } from './chart.ts';
import { failureSchema } from './errors.ts';
import { citedPassageSchema } from './knowledge.ts';
import { proseNumberSchema } from './prose-numbers.ts';
import { reportDataSchema } from './report-data.ts';

export const usageSchema = z.object({
  modelCalls: z.int(),
  inputTokens: z.int(),
  outputTokens: z.int(),
  /** The part of `inputTokens` read from the provider's prompt cache. Logs of 0.1.0 lack it. */
  cachedInputTokens: z.int().optional(),
});
export type Usage = z.infer<typeof usageSchema>;

export const stepStatusSchema = z.enum(['completed', 'empty', 'truncated', 'failed', 'cancelled']);
export type StepStatus = z.infer<typeof stepStatusSchema>;

export const endStatusSchema = z.enum(['completed', 'failed', 'cancelled']);
export type EndStatus = z.infer<typeof endStatusSchema>;

const event = z.object({
  runId: z.string(),
  /** Counts from 1 without gaps. */
  seq: z.int(),
  /** Milliseconds since the epoch. */
  at: z.number(),
});
const stepEvent = event.extend({ stepId: z.string() });

export const runEventSchema = z.discriminatedUnion('type', [
  event.extend({ type: z.literal('run.started'), traceId: z.string() }),
  stepEvent.extend({ type: z.literal('step.started'), agent: z.string() }),
  stepEvent.extend({
    type: z.literal('step.finished'),
    agent: z.string(),
    status: stepStatusSchema,
    error: failureSchema.optional(),
  }),
  stepEvent.extend({ type: z.literal('text'), delta: z.string() }),
  stepEvent.extend({ type: z.literal('text.reset') }),
  event.extend({ type: z.literal('reasoning'), stepId: z.string().optional(), delta: z.string() }),
  stepEvent.extend({
    type: z.literal('table'),
    result: reportDataSchema,
    /** An exploratory query, which is not part of the answer. */
    intermediate: z.boolean().optional(),
  }),
  stepEvent.extend({
    type: z.literal('chart'),
    resultId: z.string(),
    spec: chartSpecSchema,
    option: chartOptionSchema,
  }),
  /** One of the agent's MCP or built-in tools is being called. */
  stepEvent.extend({ type: z.literal('tool'), tool: z.string(), readOnly: z.boolean() }),
  stepEvent.extend({
    type: z.literal('approval'),
    callId: z.string(),
    tool: z.string(),
    arguments: z.record(z.string(), z.unknown()),
    /** An ISO 8601 instant. */
    expiresAt: z.string(),
  }),
  stepEvent.extend({
    type: z.literal('approval.resolved'),
    callId: z.string(),
    approved: z.boolean(),
    verdict: verdictSchema,
  }),
  event.extend({ type: z.literal('sources'), sources: z.array(citedPassageSchema) }),
  /** A setback that the run went on after, and that the user should know of. */
  event.extend({ type: z.literal('notice'), code: failureSchema.shape.code, message: z.string() }),
  event.extend({
    type: z.literal('run.finished'),
    status: endStatusSchema,
    /** The stored answer, as Markdown. */
    content: z.string(),
    error: failureSchema.optional(),
    usage: usageSchema,
    /** The numbers in the answer's prose. Absent in the logs of release 0.1.0. */
    numbers: z.array(proseNumberSchema).optional(),
  }),
]);
export type RunEvent = z.infer<typeof runEventSchema>;

export type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>;

type Unnumbered<Event> = Event extends unknown ? Omit<Event, 'runId' | 'seq' | 'at'> : never;

/** An event before the log's writer has numbered it. */
export type EventDraft = Unnumbered<RunEvent>;
