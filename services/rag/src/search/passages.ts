import type { Passage } from '@tallybus/contracts/knowledge';
import { type Database, prepared } from '@tallybus/store/database';
import { knowledgeChunks, knowledgeDocuments } from '@tallybus/store/tables/knowledge';
import { eq, sql } from 'drizzle-orm';
import type { Hit } from './fuse.ts';

const selectChunks = prepared((db) => {
  const { id, docId, knowledgeId, idx, content, page, section } = knowledgeChunks;
  const sourceName = knowledgeDocuments.name;
  return db
    .select({ id, docId, knowledgeId, idx, content, page, section, sourceName })
    .from(knowledgeChunks)
    .innerJoin(knowledgeDocuments, eq(knowledgeDocuments.id, docId))
    .where(sql`${id} IN (${sql.placeholder('ids')})`)
    .prepare();
});

/** The text comes from MySQL, so what was deleted is not returned even by an index that lags. */
export async function loadPassages(db: Database, hits: Hit[]): Promise<Passage[]> {
  if (hits.length === 0) return [];
  const rows = await selectChunks(db).execute({ ids: hits.map((hit) => hit.id) });
  const chunks = new Map(rows.map((row) => [row.id, row]));
  return hits.flatMap((hit, originalIndex) => {
    const chunk = chunks.get(hit.id);
    return chunk ? [{ ...chunk, score: hit.score, rawScore: hit.score, originalIndex }] : [];
  });
}
