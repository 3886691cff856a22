import { TallybusError } from '@tallybus/contracts/errors';
import { usageSchema } from '@tallybus/contracts/events';
import { recordId } from '@tallybus/contracts/ids';
import type { Configuration } from '@tallybus/store/configuration';
import { removedRuns } from '@tallybus/store/tables/removed-runs';
import { runs } from '@tallybus/store/tables/runs';
import { and, count, eq, gte, lt, sql, sum } from 'drizzle-orm';
import { unionAll } from 'drizzle-orm/mysql-core';
import { z } from 'zod';
import { optionalUnlessBlank } from '../../crud/listing.ts';
import { selectAgentName, selectUserName } from '../../crud/name-columns.ts';
import { dayField, formatTime, getStartOfDay } from '../../http/time.ts';

const defaultDays = 30;
const maxDays = 366;
const groupings = ['day', 'user', 'agent'] as const;

export const usageQuerySchema = z.object({
  from: optionalUnlessBlank(dayField).describe(
    `The first day; by default, ${defaultDays} days in all`,
  ),
  to: optionalUnlessBlank(dayField).describe('The last day; by default today'),
  userId: optionalUnlessBlank(recordId),
  agentId: optionalUnlessBlank(recordId),
  groupBy: z
    .string()
    .default(groupings.join())
    .transform((list) => list.split(',').filter(Boolean))
    .pipe(z.array(z.enum(groupings)))
    .describe('Any of `day`, `user` and `agent`, separated by commas'),
});
type UsageQuery = z.infer<typeof usageQuerySchema>;

/** Dimensions absent from `groupBy` are null, as is `agentId` for plain chat. */
export const usageRowSchema = usageSchema.required().extend({
  day: z.string().nullable(),
  userId: z.string().nullable(),
  userName: z.string().nullable(),
  agentId: z.string().nullable(),
  agentName: z.string().nullable(),
  runs: z.int(),
});

/** The start of each day in the range, plus the range's end. Day length varies with DST. */
function getDayBoundaries(query: UsageQuery): [Date, ...Date[]] {
  const end = getStartOfDay(query.to ?? new Date(), 1);
  const dayBoundaries: [Date, ...Date[]] = [query.from ?? getStartOfDay(end, -defaultDays)];
  for (let day = dayBoundaries[0]; day < end && dayBoundaries.length <= maxDays + 1; ) {
    day = getStartOfDay(day, 1);
    dayBoundaries.push(day);
  }
  if (dayBoundaries.length > 1 && dayBoundaries.length <= maxDays + 1) return dayBoundaries;
  throw new TallybusError('invalid_request', `from and to must span 1 to ${maxDays} days.`);
}

export async function readUsage(
  configuration: Configuration,
  query: UsageQuery,
): Promise<z.infer<typeof usageRowSchema>[]> {
  const { db, tenantId } = configuration;
  const dayBoundaries = getDayBoundaries(query);
  const [start] = dayBoundaries;

  const selectRunsInRange = (table: typeof runs | typeof removedRuns) => {
    const { userId, agentId, modelCalls, inputTokens, outputTokens, createTime } = table;
    const conditions = and(
      eq(table.tenantId, tenantId),
      gte(createTime, start),
      lt(createTime, dayBoundaries.at(-1) ?? start),
      query.userId === undefined ? undefined : eq(userId, query.userId),
      query.agentId === undefined ? undefined : eq(agentId, query.agentId),
    );
    const columns = { userId, agentId, modelCalls, inputTokens, outputTokens, createTime };
    return db
      .select({ ...columns, cachedInputTokens: table.cachedInputTokens })
      .from(table)
      .where(conditions);
  };
  const allRuns = unionAll(selectRunsInRange(runs), selectRunsInRange(removedRuns)).as('every_run');

  const seconds = dayBoundaries.map((boundary) => boundary.getTime() / 1000);
  const epochSeconds = sql`timestampdiff(second, '1970-01-01', ${allRuns.createTime})`;
  const keys = {
    day: sql`interval(${epochSeconds}, ${sql.join(seconds, sql`, `)})`,
    user: sql`${allRuns.userId}`,
    agent: sql`${allRuns.agentId}`,
  };
  const getGroupKey = (name: keyof typeof keys) =>
    (query.groupBy.includes(name) ? keys[name] : sql`null`).mapWith(String).as(name);
  const [day, userId, agentId] = [getGroupKey('day'), getGroupKey('user'), getGroupKey('agent')];

  const totals = await db
    .select({
      ...{ day, userId, agentId },
      runs: count(),
      modelCalls: sum(allRuns.modelCalls).mapWith(Number),
      inputTokens: sum(allRuns.inputTokens).mapWith(Number),
      cachedInputTokens: sum(allRuns.cachedInputTokens).mapWith(Number),
      outputTokens: sum(allRuns.outputTokens).mapWith(Number),
    })
    .from(allRuns)
    .groupBy(day, userId, agentId)
    .orderBy(day, userId, agentId);

  const days = dayBoundaries.map((boundary) => formatTime(boundary).slice(0, 10));
  return Promise.all(
    totals.map(async (total) => ({
      ...total,
      day: days[Number(total.day) - 1] ?? null,
      userName: await selectUserName(configuration, total.userId),
      agentName: await selectAgentName(configuration, total.agentId),
    })),
  );
}
