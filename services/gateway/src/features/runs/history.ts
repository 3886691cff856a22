import { areSnapshotsValid, createAccessNarrowedError } from '@tallybus/authorization/grant';
import { chartSpecSchema } from '@tallybus/contracts/chart';
import { failureSchema, TallybusError } from '@tallybus/contracts/errors';
import { stepStatusSchema, usageSchema } from '@tallybus/contracts/events';
import { recordId } from '@tallybus/contracts/ids';
import { type Run, runs } from '@tallybus/store/tables/runs';
import { and, eq, getTableColumns } from 'drizzle-orm';
import { z } from 'zod';
import type { Caller } from '../../auth/caller.ts';
import { equals, type Listing, timeFilters } from '../../crud/listing.ts';
import { selectAgentName, selectUserName } from '../../crud/name-columns.ts';
import { formatTime, timeSchema } from '../../http/time.ts';

const runStatusSchema = z.enum(runs.status.enumValues);

const stepSchema = z.looseObject({
  stepId: z.string(),
  agent: z.string(),
  status: stepStatusSchema.optional(),
  error: failureSchema.optional(),
  startedAt: z.number().describe('Milliseconds since 1970'),
  durationMs: z.number().optional(),
  queries: z.array(
    z.object({
      resultId: z.string(),
      sql: z.string(),
      rowCount: z.int(),
      intermediate: z.boolean(),
    }),
  ),
  charts: z.array(z.object({ resultId: z.string(), spec: chartSpecSchema })),
});

/** An administrator's view of any run. It excludes the question, queries and answer. */
export const runOutlineSchema = z.object({
  id: z.string(),
  sessionId: z.string(),
  userId: z.string(),
  userName: z.string().nullable(),
  agentId: z.string().nullable(),
  agentName: z.string().nullable(),
  modelName: z.string().nullable(),
  traceId: z.string(),
  status: runStatusSchema,
  error: failureSchema.pick({ code: true }).nullable(),
  steps: z.array(z.object(stepSchema.shape).omit({ error: true, queries: true, charts: true })),
  usage: usageSchema.required(),
  createTime: timeSchema,
  durationMs: z.number().nullable(),
});

export const ownRunSchema = runOutlineSchema.extend({
  question: z.string(),
  error: failureSchema.nullable(),
  steps: z.array(stepSchema).describe('Empty until the run ends'),
  withheld: z
    .boolean()
    .describe('Your access has narrowed, so queries and the answer are left out'),
});

export const runDetailSchema = ownRunSchema.extend({ content: z.string().nullable() });

/** List queries omit the large columns. */
const {
  job: _job,
  answer: _answer,
  parts: _parts,
  recollection: _recollection,
  ...listed
} = getTableColumns(runs);
export const listedColumns = listed;
type ListedRun = Pick<Run, keyof typeof listedColumns>;

const { number, createTime, inputTokens, outputTokens, modelCalls } = runs;

export const runListing: Listing = {
  filters: {
    sessionId: equals(runs.sessionId, recordId),
    agentId: equals(runs.agentId, recordId),
    userId: equals(runs.userId, recordId),
    status: equals(runs.status, runStatusSchema),
    traceId: equals(runs.traceId),
    ...timeFilters(createTime),
  },
  sortable: { createTime, inputTokens, outputTokens, modelCalls },
  order: { by: number, descending: true },
};

export async function toRunOutline(
  run: ListedRun,
  { configuration }: Caller,
): Promise<z.infer<typeof runOutlineSchema>> {
  const { id, sessionId, userId, agentId, modelName, traceId, status } = run;
  const { modelCalls, inputTokens, outputTokens, cachedInputTokens } = run;
  return {
    ...{ id, sessionId, userId, agentId, modelName, traceId, status },
    userName: await selectUserName(configuration, userId),
    agentName: await selectAgentName(configuration, agentId),
    error: run.error && { code: run.error.code },
    steps: (run.steps ?? []).map(({ stepId, agent, status, startedAt, durationMs }) => ({
      stepId,
      agent,
      status,
      startedAt,
      durationMs,
    })),
    usage: { modelCalls, inputTokens, outputTokens, cachedInputTokens },
    createTime: formatTime(run.createTime),
    durationMs: run.finishTime && run.finishTime.getTime() - run.createTime.getTime(),
  };
}

/** Queries and errors can quote earlier results, so they are withheld when access has narrowed. */
export async function toOwnRunView(
  run: ListedRun,
  caller: Caller,
): Promise<z.infer<typeof ownRunSchema>> {
  const outline = { ...(await toRunOutline(run, caller)), question: run.question };
  if (await areSnapshotsValid(caller.configuration, run.userId, run.stamps ?? [])) {
    const steps = (run.steps ?? []).map((step) => ({ ...step }));
    return { ...outline, error: run.error, steps, withheld: false };
  }
  return {
    ...outline,
    error: run.error && { code: run.error.code, message: createAccessNarrowedError().message },
    steps: outline.steps.map((step) => ({ ...step, queries: [], charts: [] })),
    withheld: true,
  };
}

export async function readOwnRun(
  caller: Caller,
  id: string,
): Promise<z.infer<typeof runDetailSchema>> {
  const [run] = await caller.configuration.db
    .select({ ...listedColumns, answer: runs.answer })
    .from(runs)
    .where(and(eq(runs.id, id), eq(runs.userId, caller.identity.userId)));
  if (!run) throw new TallybusError('run_not_found', 'You have no run with that id.');
  const view = await toOwnRunView(run, caller);
  return { ...view, content: view.withheld ? createAccessNarrowedError().message : run.answer };
}
