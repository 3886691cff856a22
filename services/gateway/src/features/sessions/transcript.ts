import type { AnswerPart } from '@tallybus/contracts/answer-parts';
import { fieldValuesSchema } from '@tallybus/contracts/workflow/fields';
import { decodeParts } from '@tallybus/store/stored-parts';
import { runs } from '@tallybus/store/tables/runs';
import { and, desc, eq } from 'drizzle-orm';
import { z } from 'zod';
import type { Caller } from '../../auth/caller.ts';
import { readPage } from '../../crud/listing.ts';
import { listedColumns, ownRunSchema, toOwnRunView } from '../runs/history.ts';

export const turnSchema = ownRunSchema.extend({
  workflow: z.object({ id: z.string(), name: z.string(), inputs: fieldValuesSchema }).nullable(),
  parts: z
    .array(z.looseObject({ type: z.enum(['text', 'result', 'notice', 'sources']) }))
    .describe('The answer in order. A `result` has a `resultId`, and a `spec` if it was charted'),
});
type Turn = z.infer<typeof turnSchema>;

/** The latest turns of one of the caller's sessions, oldest first. */
export async function readTranscript(
  caller: Caller,
  sessionId: string,
  pageSize: number,
): Promise<{ rows: Turn[]; total: number }> {
  const { db } = caller.configuration;
  const ownerCondition = and(
    eq(runs.sessionId, sessionId),
    eq(runs.userId, caller.identity.userId),
  );
  const { rows, total } = await readPage(
    { pageSize },
    (limit) =>
      db
        .select({ ...listedColumns, parts: runs.parts, answer: runs.answer })
        .from(runs)
        .where(ownerCondition)
        .orderBy(desc(runs.number))
        .limit(limit),
    () => db.$count(runs, ownerCondition),
  );
  const turns = rows.reverse().map(async ({ answer, ...run }): Promise<Turn> => {
    const view = await toOwnRunView(run, caller);
    const parts: AnswerPart[] = view.withheld ? [] : decodeParts(run.parts ?? [], answer ?? '');
    return { ...view, workflow: run.workflow, parts };
  });
  return { rows: await Promise.all(turns), total };
}
