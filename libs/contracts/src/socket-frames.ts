import { z } from 'zod';
import { decisionSchema } from './approvals.ts';
import { failureSchema } from './errors.ts';
import type { RunEvent } from './events.ts';
import { recordId } from './ids.ts';
import { workFlowRunnerSchema } from './workflow/runner.ts';

export const maxQuestionLength = 32_000;

/** RuoYi's client sends an empty string or null for a field that it leaves out. */
function omissible<Schema extends z.ZodType>(
  schema: Schema,
): z.ZodType<z.output<Schema> | undefined, z.input<Schema> | '' | null | undefined> {
  return z
    .union([z.literal('').transform(() => undefined), schema])
    .nullish()
    .transform((value) => value ?? undefined);
}

/** The body of `POST /chat/send`, and the fields of a `chat` frame. */
export const chatRequestSchema = z.object({
  /** Asking again with the same one gives the same run. */
  requestId: z.string().min(1).max(128).optional(),
  sessionId: recordId,
  content: z.string().max(maxQuestionLength).regex(/\S/, 'must not be empty'),
  agentId: omissible(recordId).optional(),
  knowledgeId: omissible(recordId).optional(),
  /** A model's name, for plain chat. An agent's own model wins. */
  model: omissible(z.string().max(200)).optional(),
  enableThinking: z.boolean().nullish(),
  enableWorkFlow: z.boolean().nullish(),
  workFlowRunner: workFlowRunnerSchema.nullish(),
  /** With false, a run that needs an approval fails at once instead of waiting for it. */
  canApprove: z.boolean().optional(),
});
export type ChatRequest = z.output<typeof chatRequestSchema>;

const runId = z.string().max(64);

export const clientFrameSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('auth'), token: z.string().max(512) }),
  chatRequestSchema.required({ requestId: true }).extend({ type: z.literal('chat') }),
  z.object({ type: z.literal('subscribe'), runId, after: z.int().nonnegative().default(0) }),
  z.object({ type: z.literal('unsubscribe'), runId }),
  z.object({ type: z.literal('cancel'), runId }),
  decisionSchema.extend({ type: z.literal('approve'), runId }),
  z.object({ type: z.literal('ping') }),
]);
export type ClientFrame = z.input<typeof clientFrameSchema>;

/** What the server sends besides a run's events. */
export const replyFrameSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('pong') }),
  z.object({ type: z.literal('accepted'), requestId: z.string(), runId }),
  z.object({
    type: z.literal('refused'),
    requestId: z.string().optional(),
    runId: runId.optional(),
    error: failureSchema.shape.code,
    msg: z.string(),
    retryAfterSeconds: z.number().optional(),
    issues: failureSchema.shape.issues,
  }),
]);

export type ServerFrame = z.infer<typeof replyFrameSchema> | RunEvent;

export type RefusedFrame = Extract<ServerFrame, { type: 'refused' }>;

/** The socket's close code when its login has ended. */
export const loginEnded = 4401;
