import type { AccessSnapshot } from '@tallybus/contracts/data-access';
import type { Failure } from '@tallybus/contracts/errors';
import type { Job } from '@tallybus/contracts/job';
import type { StepSummary, TurnSummary } from '@tallybus/contracts/run-outcome';
import type { WorkflowSnapshot } from '@tallybus/contracts/workflow/runner';
import {
  bigint,
  boolean,
  char,
  index,
  int,
  longtext,
  mediumtext,
  mysqlEnum,
  mysqlTable,
  uniqueIndex,
  varchar,
} from 'drizzle-orm/mysql-core';
import { exactText, instant, jsonText, reference, tenantId } from '../columns.ts';
import type { StoredPart } from '../stored-parts.ts';

/**
 * One turn of a session. The question and the answer live in this row, so admitting and finishing
 * are one statement each, and a run cannot have two answers.
 */
export const runs = mysqlTable(
  'runs',
  {
    /** The order of admission. */
    number: bigint({ mode: 'number', unsigned: true }).autoincrement().primaryKey(),
    id: exactText({ length: 32 }).notNull(),
    tenantId: tenantId(),
    userId: reference().notNull(),
    sessionId: reference().notNull(),
    requestId: exactText({ length: 128 }).notNull(),
    /** The session's id until the run ends. Its unique index allows one active run a session. */
    activeSessionId: reference(),
    agentId: reference(),
    workflow: jsonText().$type<Pick<WorkflowSnapshot, 'id' | 'name' | 'inputs'>>(),
    modelName: varchar({ length: 200 }),
    traceId: char({ length: 32 }).notNull(),
    status: mysqlEnum(['running', 'completed', 'failed', 'cancelled']).notNull().default('running'),
    cancelRequested: boolean().notNull().default(false),
    /** It has called a tool with side effects, which holds even if its log is lost. */
    hasActed: boolean().notNull().default(false),
    /** Incremented before each call with side effects, so that a truncated log repeats none. */
    sideEffectCount: int().notNull().default(0),
    question: mediumtext().notNull(),
    /** Kept until the run ends, so that it can be published again. */
    job: jsonText().$type<Job>(),
    answer: longtext(),
    parts: jsonText().$type<StoredPart[]>(),
    error: jsonText().$type<Failure>(),
    steps: jsonText().$type<StepSummary[]>(),
    recollection: jsonText().$type<TurnSummary>(),
    /** Of the conversation up to this answer, where the caller keeps it and will send it again. */
    turnDigest: exactText({ length: 43 }),
    stamps: jsonText().$type<AccessSnapshot[]>(),
    modelCalls: int().notNull().default(0),
    inputTokens: int().notNull().default(0),
    outputTokens: int().notNull().default(0),
    /** The part of `inputTokens` that the provider read from its prompt cache. */
    cachedInputTokens: int().notNull().default(0),
    createTime: instant().notNull(),
    finishTime: instant(),
  },
  (table) => [
    uniqueIndex('runs_id').on(table.id),
    uniqueIndex('runs_request').on(table.sessionId, table.requestId),
    uniqueIndex('runs_active').on(table.activeSessionId),
    index('runs_session').on(table.sessionId, table.number),
    index('runs_owner').on(table.userId, table.number),
    index('runs_turn').on(table.userId, table.turnDigest),
    index('runs_recent').on(table.tenantId, table.createTime),
  ],
);
export type Run = typeof runs.$inferSelect;
