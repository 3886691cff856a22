import type { EarlierTurn, Job } from '@tallybus/contracts/job';
import type { RunOutcome } from '@tallybus/contracts/run-outcome';
import { and, desc, eq, inArray, isNotNull, sql } from 'drizzle-orm';
import { type Database, placeholders, prepared, serverErrorCode } from './database.ts';
import { encodeParts } from './stored-parts.ts';
import { type Run, runs } from './tables/runs.ts';

const insertRunStatement = prepared((db) =>
  db
    .insert(runs)
    .values(
      placeholders(runs, [
        'id',
        'tenantId',
        'userId',
        'sessionId',
        'requestId',
        'activeSessionId',
        'agentId',
        'workflow',
        'modelName',
        'traceId',
        'question',
        'job',
        'createTime',
      ]),
    )
    .prepare(),
);

/** Stores the question and claims the session. False if the request is known or the session busy. */
export async function insertRun(db: Database, job: Job, requestId: string): Promise<boolean> {
  const { workflow } = job;
  try {
    await insertRunStatement(db).execute({
      ...job.identity,
      id: job.runId,
      sessionId: job.sessionId,
      requestId,
      activeSessionId: job.sessionId,
      agentId: job.agent?.id ?? null,
      workflow: workflow ? { id: workflow.id, name: workflow.name, inputs: workflow.inputs } : null,
      modelName: job.model?.name ?? null,
      traceId: job.traceId,
      question: job.question,
      job,
      createTime: new Date(job.admittedAt),
    });
    return true;
  } catch (error) {
    if (serverErrorCode(error) === 'ER_DUP_ENTRY') return false;
    throw error;
  }
}

const updateOutcome = prepared((db) =>
  db
    .update(runs)
    .set({
      activeSessionId: null,
      job: null,
      ...placeholders(runs, [
        'status',
        'answer',
        'parts',
        'error',
        'steps',
        'recollection',
        'stamps',
        'modelCalls',
        'inputTokens',
        'outputTokens',
        'cachedInputTokens',
        'finishTime',
      ]),
    })
    .where(and(eq(runs.id, sql.placeholder('id')), eq(runs.status, 'running')))
    .prepare(),
);

/** Stores the answer and frees the session. Only the first call for a run changes anything. */
export async function saveRunOutcome(
  db: Database,
  runId: string,
  outcome: RunOutcome,
): Promise<void> {
  const { content, parts, error, usage, ...kept } = outcome;
  await updateOutcome(db).execute({
    ...kept,
    ...usage,
    cachedInputTokens: usage.cachedInputTokens ?? 0,
    id: runId,
    answer: content,
    parts: parts ? encodeParts(parts, content) : null,
    error: error ?? null,
    finishTime: new Date(),
  });
}

export async function saveRunModelName(
  db: Database,
  runId: string,
  modelName: string,
): Promise<void> {
  await db.update(runs).set({ modelName }).where(eq(runs.id, runId));
}

export type RunState = Pick<Run, 'id' | 'userId' | 'status' | 'cancelRequested' | 'finishTime'>;

export function readRunStates(db: Database, runIds: string[]): Promise<RunState[]> {
  const { id, userId, status, cancelRequested, finishTime } = runs;
  return db
    .select({ id, userId, status, cancelRequested, finishTime })
    .from(runs)
    .where(inArray(runs.id, runIds));
}

export type Turn = Pick<Run, 'question' | 'recollection' | 'stamps'>;

const turnColumns = {
  question: runs.question,
  recollection: runs.recollection,
  stamps: runs.stamps,
};

const selectTurns = prepared((db) =>
  db
    .select(turnColumns)
    .from(runs)
    .where(and(eq(runs.sessionId, sql.placeholder('sessionId')), isNotNull(runs.finishTime)))
    .orderBy(desc(runs.number))
    .limit(sql.placeholder('count'))
    .prepare(),
);

/** The session's latest finished turns, oldest first. */
export async function readTurns(db: Database, sessionId: string, count: number): Promise<Turn[]> {
  return (await selectTurns(db).execute({ sessionId, count })).reverse();
}

/** The user's own finished run that a caller's turn stands for, if it is still stored. */
export async function findTurn(
  db: Database,
  userId: string,
  { runId, digest }: EarlierTurn,
): Promise<Turn | undefined> {
  const named = runId ? eq(runs.id, runId) : digest && eq(runs.turnDigest, digest);
  if (!named) return undefined;
  const [turn] = await db
    .select(turnColumns)
    .from(runs)
    .where(and(named, eq(runs.userId, userId), isNotNull(runs.finishTime)))
    .orderBy(desc(runs.number))
    .limit(1);
  return turn;
}
