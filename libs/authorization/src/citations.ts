import type { Identity } from '@tallybus/contracts/identity';
import type { CitedPassage } from '@tallybus/contracts/knowledge';
import type { Database } from '@tallybus/store/database';
import type { Store } from '@tallybus/store/store';
import { citations } from '@tallybus/store/tables/citations';
import { knowledgeBases, knowledgeDocuments } from '@tallybus/store/tables/knowledge';
import { runs } from '@tallybus/store/tables/runs';
import { and, eq, inArray, or } from 'drizzle-orm';
import { buildReadableCondition, listAgentKnowledgeBases } from './knowledge-access.ts';

export async function saveCitations(
  db: Database,
  runId: string,
  cited: CitedPassage[],
): Promise<void> {
  if (cited.length === 0) return;
  const rows = cited.map((source) => ({
    runId,
    number: source.number,
    docId: source.docId,
    source,
  }));
  // A takeover saves them again, and a document may have been deleted during the run.
  await db.insert(citations).ignore().values(rows);
}

/** Returns citations from knowledge bases that the run's owner can still search with its agent. */
export async function readCitations(
  store: Store,
  owner: Identity,
  runId: string,
): Promise<CitedPassage[]> {
  const { db } = store;
  const [run] = await db.select({ agentId: runs.agentId }).from(runs).where(eq(runs.id, runId));
  const isAgentKnowledgeBase = inArray(
    knowledgeBases.id,
    await listAgentKnowledgeBases(store, owner, run?.agentId),
  );
  const rows = await db
    .select({ source: citations.source })
    .from(citations)
    .innerJoin(knowledgeDocuments, eq(knowledgeDocuments.id, citations.docId))
    .innerJoin(knowledgeBases, eq(knowledgeBases.id, knowledgeDocuments.knowledgeId))
    .where(
      and(
        eq(citations.runId, runId),
        or(buildReadableCondition(owner.userId), isAgentKnowledgeBase),
      ),
    )
    .orderBy(citations.number);
  return rows.map(({ source }) => source);
}
