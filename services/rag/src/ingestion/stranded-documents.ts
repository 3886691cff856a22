import { knowledgeDocuments } from '@tallybus/store/tables/knowledge';
import { and, eq, isNotNull, lt } from 'drizzle-orm';
import type { Rag } from '../rag.ts';

const strandedMs = 10 * 60_000;

/** Publishes again the work that nothing has touched for long, since its job may have been lost. */
export async function republishStranded({ store: { db }, jobs }: Rag): Promise<void> {
  const { id, task, updateTime } = knowledgeDocuments;
  const isStranded = and(isNotNull(task), lt(updateTime, new Date(Date.now() - strandedMs)));
  const stranded = await db.select({ id }).from(knowledgeDocuments).where(isStranded).limit(1000);
  for (const document of stranded) {
    const [claim] = await db
      .update(knowledgeDocuments)
      .set({ updateTime: new Date() })
      .where(and(eq(id, document.id), isStranded));
    if (claim.affectedRows > 0) await jobs.publish(document.id, { documentId: document.id });
  }
}
