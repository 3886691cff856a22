import { documentStatus } from '@tallybus/contracts/knowledge';
import { eq, inArray, sql } from 'drizzle-orm';
import type { Database } from './database.ts';
import { knowledgeBases, knowledgeDocuments } from './tables/knowledge.ts';

/**
 * Comes first in every transaction that changes a base's chunks. The row's lock makes them take
 * turns, so revisions are committed in order and an index that follows them misses nothing.
 */
export async function nextRevision(transaction: Database, knowledgeId: string): Promise<number> {
  const { id, revision } = knowledgeBases;
  await transaction
    .update(knowledgeBases)
    .set({ revision: sql`${revision} + 1` })
    .where(eq(id, knowledgeId));
  const [base] = await transaction
    .select({ revision })
    .from(knowledgeBases)
    .where(eq(id, knowledgeId));
  return base?.revision ?? 0;
}

/** Records the work. The caller then publishes a job for each document. */
export async function requestIngestion(
  db: Database,
  documentIds: string[],
  task: 'parse' | 'embed',
): Promise<void> {
  await db
    .update(knowledgeDocuments)
    .set({
      // Parsing embeds too, so a request to embed never replaces one to parse.
      task: task === 'parse' ? task : sql`COALESCE(${knowledgeDocuments.task}, ${task})`,
      ticket: sql`${knowledgeDocuments.ticket} + 1`,
      status: documentStatus.parsing,
      progress: 0,
      failureReason: null,
    })
    .where(inArray(knowledgeDocuments.id, documentIds));
}
