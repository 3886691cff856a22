import { areSnapshotsValid, createAccessNarrowedError } from '@tallybus/authorization/grant';
import { recordId } from '@tallybus/contracts/ids';
import { runs } from '@tallybus/store/tables/runs';
import { and, asc, desc, eq, inArray, isNotNull, type SQL } from 'drizzle-orm';
import { z } from 'zod';
import type { Caller } from '../../auth/caller.ts';
import {
  buildConditions,
  contains,
  equals,
  isFiltered,
  type ListQuery,
  readPage,
} from '../../crud/listing.ts';
import { countHistoryRecords } from '../../crud/totals.ts';
import { formatTime, timeSchema } from '../../http/time.ts';

const roles = ['user', 'assistant'] as const;

export const messageSchema = z.object({
  id: z.string(),
  runId: z.string(),
  sessionId: z.string(),
  userId: z.string(),
  agentId: z.string().nullable(),
  role: z.enum(roles),
  content: z.string(),
  modelName: z.string().nullable(),
  totalTokens: z.int(),
  createTime: timeSchema,
});
export type Message = z.infer<typeof messageSchema>;

/**
 * `role` and `content` select one of a run's two messages, so `buildRoleConditions` applies them.
 */
const postQueryFilter = { where: () => undefined };
export const messageFilters = {
  filters: {
    sessionId: equals(runs.sessionId, recordId),
    userId: equals(runs.userId, recordId),
    modelName: contains(runs.modelName),
    role: { ...postQueryFilter, schema: z.enum(roles) },
    content: { ...postQueryFilter, schema: z.string() },
  },
};

/** A run holds two messages: its question has the id 2n, and its answer 2n + 1. */
function getRunNumber(messageId: number): number {
  return Math.floor(messageId / 2);
}

/** Returns messages in the order of `ids`, omitting unknown ids and other users' messages. */
export async function readMessages(caller: Caller, ids: number[]): Promise<Message[]> {
  if (ids.length === 0) return [];
  const { number, id, sessionId, userId, agentId, modelName, question, answer, stamps } = runs;
  const { inputTokens, outputTokens, createTime, finishTime } = runs;
  const turns = await caller.configuration.db
    .select({
      shared: { runId: id, sessionId, userId, agentId, modelName },
      ...{ number, question, answer, stamps, inputTokens, outputTokens, createTime, finishTime },
    })
    .from(runs)
    .where(
      and(inArray(number, [...new Set(ids.map(getRunNumber))]), eq(userId, caller.identity.userId)),
    );

  const messages = new Map<number, Omit<Message, 'id'>>();
  for (const { shared, ...run } of turns) {
    messages.set(run.number * 2, {
      ...shared,
      role: 'user',
      content: run.question,
      totalTokens: 0,
      createTime: formatTime(run.createTime),
    });
    if (run.answer === null) continue;
    const visible = await areSnapshotsValid(caller.configuration, shared.userId, run.stamps ?? []);
    messages.set(run.number * 2 + 1, {
      ...shared,
      role: 'assistant',
      content: visible ? run.answer : createAccessNarrowedError().message,
      totalTokens: run.inputTokens + run.outputTokens,
      createTime: formatTime(run.finishTime ?? run.createTime),
    });
  }
  return ids.flatMap((id) => {
    const message = messages.get(id);
    return message ? { id: String(id), ...message } : [];
  });
}

/** For each role that `query` matches, the condition that selects runs with such a message. */
function buildRoleConditions(
  { identity }: Caller,
  query: ListQuery,
): { roleIndex: number; where?: SQL }[] {
  const ownerCondition = and(
    eq(runs.userId, identity.userId),
    ...buildConditions(messageFilters, query),
  );
  return [runs.question, runs.answer].flatMap((text, roleIndex) => {
    if (query.role !== undefined && query.role !== roles[roleIndex]) return [];
    const exists = text.notNull ? undefined : isNotNull(runs.finishTime);
    const matches = typeof query.content === 'string' ? eq(text, query.content) : undefined;
    return { roleIndex, where: and(ownerCondition, exists, matches) };
  });
}

async function countMessages({ identity, configuration }: Caller): Promise<number> {
  const ownerCondition = eq(runs.userId, identity.userId);
  const [turns, activeRunCount] = await Promise.all([
    countHistoryRecords(configuration, runs.number, ownerCondition),
    configuration.db.$count(runs, and(isNotNull(runs.activeSessionId), ownerCondition)),
  ]);
  return 2 * turns - activeRunCount;
}

/** Oldest first, unless `descending`. */
export async function listMessages(
  caller: Caller,
  query: ListQuery,
  descending: boolean,
): Promise<{ rows: Message[]; total: number }> {
  const { db } = caller.configuration;
  const roleConditions = buildRoleConditions(caller, query);

  async function readIds(limit: number, offset: number): Promise<number[]> {
    const idsByRole = await Promise.all(
      roleConditions.map(async ({ roleIndex, where }) => {
        const turns = await db
          .select({ number: runs.number })
          .from(runs)
          .where(where)
          .orderBy((descending ? desc : asc)(runs.number))
          .limit(Math.min(offset + limit, Number.MAX_SAFE_INTEGER));
        return turns.map(({ number }) => number * 2 + roleIndex);
      }),
    );
    const ids = idsByRole.flat().sort((a, b) => (descending ? b - a : a - b));
    return ids.slice(offset, offset + limit);
  }

  const { rows: ids, total } = await readPage(query, readIds, async () => {
    if (!isFiltered(messageFilters, query)) return countMessages(caller);
    const counts = await Promise.all(roleConditions.map(({ where }) => db.$count(runs, where)));
    return counts.reduce((sum, count) => sum + count, 0);
  });
  return { rows: await readMessages(caller, ids), total };
}
