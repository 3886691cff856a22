import { createFieldError, TallybusError } from '@tallybus/contracts/errors';
import { examples } from '@tallybus/store/tables/examples';
import type { StoredResult } from '@tallybus/store/tables/results';
import { runs } from '@tallybus/store/tables/runs';
import { and, eq } from 'drizzle-orm';
import { requirePermission } from '../../auth/require-login.ts';
import type { Change } from '../../crud/change.ts';
import { createRecord, updateRecord } from '../../crud/save.ts';
import { exampleResource } from './resource.ts';

/** Saves a result's SQL as the example for its question, replacing an existing example. */
export async function saveExample(
  change: Change,
  { data, dataSourceId, runId }: StoredResult,
  questionOverride: string | undefined,
): Promise<string> {
  if (!dataSourceId)
    throw createInvalidRequestError(
      'This result was not made by a query, so it has no SQL to keep.',
    );
  if (data.reading)
    throw createInvalidRequestError('This result comes from a report, which needs no example.');
  const question = questionOverride ?? (await loadRunQuestion(change, runId));
  const body = { dataSourceId, question, sql: data.sql };
  const [existingExample] = await change.db
    .select({ id: examples.id, sql: examples.sql })
    .from(examples)
    .where(and(eq(examples.dataSourceId, dataSourceId), eq(examples.question, question)));
  if (!existingExample) return createRecord(change, exampleResource, body);
  if (existingExample.sql === data.sql.trim()) return existingExample.id;
  requirePermission(change.caller, `${exampleResource.permission}:edit`);
  await updateRecord(change, exampleResource, { id: existingExample.id, body });
  return existingExample.id;
}

async function loadRunQuestion({ db }: Change, runId: string | null): Promise<string> {
  const [run] = runId
    ? await db.select({ question: runs.question }).from(runs).where(eq(runs.id, runId))
    : [];
  if (!run)
    throw createFieldError(
      'question',
      'required',
      'required, since no question led to this result.',
    );
  return run.question.trim();
}

function createInvalidRequestError(message: string): TallybusError {
  return new TallybusError('invalid_request', message);
}
