import { knowledgeDocuments } from '@tallybus/store/tables/knowledge';
import { eq } from 'drizzle-orm';
import { z } from 'zod';
import type { Change } from '../../crud/change.ts';
import { requireWritable } from './access.ts';
import { submitIngestion } from './changes.ts';

export const reparseResultSchema = z.object({
  submitted: z.int(),
  skipped: z.int(),
  total: z.int(),
});

export async function reparseDocuments(
  change: Change,
  baseId: string,
): Promise<z.infer<typeof reparseResultSchema>> {
  await requireWritable(change, baseId);
  const { id, task, knowledgeId } = knowledgeDocuments;
  const documents = await change.db
    .select({ id, task })
    .from(knowledgeDocuments)
    .where(eq(knowledgeId, baseId));
  const ids = documents
    .filter((document) => document.task !== 'parse')
    .map((document) => document.id);
  await submitIngestion(change, ids, 'parse');
  return { submitted: ids.length, skipped: documents.length - ids.length, total: documents.length };
}
