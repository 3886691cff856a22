import { hasCode } from '@tallybus/contracts/errors';
import { knowledgeBases, knowledgeDocuments } from '@tallybus/store/tables/knowledge';
import { desc, eq, gte, max, sum } from 'drizzle-orm';
import { getEmbedder } from '../embedder.ts';
import type { Rag } from '../rag.ts';
import type { Indexes } from './indexes.ts';

/** Brings a changed base's index up to date now, so that the next search need not wait for it. */
export async function followChange(
  { store, logger, stopping }: Rag,
  indexes: Indexes,
  knowledgeId: string,
): Promise<void> {
  try {
    const [base] = await store.db
      .select()
      .from(knowledgeBases)
      .where(eq(knowledgeBases.id, knowledgeId));
    if (!base) return indexes.drop(knowledgeId);
    if (base.revision === 0) return;
    const embedder = await getEmbedder(store, base);
    await indexes.of(base.id, embedder?.key).reach(base.revision);
  } catch (err) {
    if (stopping.aborted || hasCode(err, 'model_not_found')) return;
    logger.warn({ err, knowledgeId }, 'an index did not catch up');
  }
}

/** A smaller base is indexed in a second or two, and can wait for its first search. */
const largeBase = 2000;

/** For a new replica, whose first search of a large base would otherwise wait for all of it. */
export async function indexLargeBases(rag: Rag, indexes: Indexes, most: number): Promise<void> {
  const { knowledgeId, fragmentCount, updateTime } = knowledgeDocuments;
  const bases = await rag.store.db
    .select({ knowledgeId })
    .from(knowledgeDocuments)
    .groupBy(knowledgeId)
    .having(gte(sum(fragmentCount), largeBase))
    .orderBy(desc(max(updateTime)))
    .limit(most);
  for (const base of bases) await followChange(rag, indexes, base.knowledgeId);
}
