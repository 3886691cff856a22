import { TallybusError } from '@tallybus/contracts/errors';
import { knowledgeChanged } from '@tallybus/contracts/knowledge';
import { knowledgeBases, knowledgeDocuments } from '@tallybus/store/tables/knowledge';
import { eq } from 'drizzle-orm';
import type { DocumentReaders } from '../documents/document-readers.ts';
import { getEmbedder } from '../embedder.ts';
import type { Rag } from '../rag.ts';
import { embedStoredChunks } from './embed-chunks.ts';
import { Ingestion, Superseded } from './ingestion.ts';
import { parseDocument } from './parse-document.ts';

const maxAttempts = 10;

/** Does what a document's row asks for. Throwing has the job delivered again. */
export async function ingest(
  { bus, store, stopping }: Rag,
  readers: DocumentReaders,
  { documentId, attempt }: { documentId: string; attempt: number },
): Promise<void> {
  const [subject] = await store.db
    .select({ document: knowledgeDocuments, base: knowledgeBases })
    .from(knowledgeDocuments)
    .innerJoin(knowledgeBases, eq(knowledgeBases.id, knowledgeDocuments.knowledgeId))
    .where(eq(knowledgeDocuments.id, documentId));
  if (!subject?.document.task) return;

  const ingestion = new Ingestion(store.db, { ...subject, signal: stopping });
  if (attempt > maxAttempts) {
    return ingestion.fail('Ingestion was interrupted again and again. The log has the details.');
  }
  try {
    const embedder = await getEmbedder(store, subject.base);
    if (subject.document.task === 'parse') await parseDocument(ingestion, readers, embedder);
    else await embedStoredChunks(ingestion, embedder);
    bus.notify(knowledgeChanged, { knowledgeId: subject.base.id });
  } catch (error) {
    if (error instanceof Superseded) return;
    if (stopping.aborted || !(error instanceof TallybusError)) throw error;
    await ingestion.fail(error.message);
  }
}
