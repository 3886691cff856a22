import { loadFile } from '@tallybus/store/knowledge-files';
import { knowledgeChunks } from '@tallybus/store/tables/knowledge';
import { eq } from 'drizzle-orm';
import type { Chunk } from '../documents/chunk-blocks.ts';
import type { DocumentReaders } from '../documents/document-readers.ts';
import type { Embedder } from '../embedder.ts';
import { embedInBatches } from './embed-chunks.ts';
import type { Ingestion } from './ingestion.ts';

type NewChunk = Chunk & { idx: number; embedding?: Buffer };

const statementBytes = 1024 * 1024;

/** Reads, chunks and embeds the file. Until all of that has succeeded, the old chunks stay. */
export async function parseDocument(
  ingestion: Ingestion,
  readers: DocumentReaders,
  embedder?: Embedder,
): Promise<void> {
  const { db, base, document, signal } = ingestion;
  const chunking = {
    size: base.textBlockSize,
    overlap: base.overlapChar,
    separator: base.separator?.replaceAll('\\n', '\n'),
  };
  const file = await loadFile(db, document.id);
  const read = await readers.read({ type: document.type, file, chunking }, signal);
  const numbered = read.map((chunk, idx) => ({ ...chunk, idx }));
  const chunks = embedder ? await withVectors(ingestion, embedder, numbered) : numbered;

  const owner = { tenantId: base.tenantId, knowledgeId: base.id, docId: document.id };
  await ingestion.finish(
    async (transaction) => {
      await transaction.delete(knowledgeChunks).where(eq(knowledgeChunks.docId, document.id));
      for (const rows of getStatements(chunks)) {
        await transaction.insert(knowledgeChunks).values(rows.map((row) => ({ ...row, ...owner })));
      }
    },
    { fragmentCount: chunks.length },
  );
}

async function withVectors(
  ingestion: Ingestion,
  embedder: Embedder,
  chunks: NewChunk[],
): Promise<NewChunk[]> {
  const embedded: NewChunk[] = [];
  for await (const batch of embedInBatches(ingestion, embedder, chunks)) embedded.push(...batch);
  return embedded;
}

/** Groups that fit a small `max_allowed_packet`, and take the event loop only a moment to send. */
function* getStatements(chunks: NewChunk[]): Generator<NewChunk[]> {
  let rows: NewChunk[] = [];
  let bytes = 0;
  for (const chunk of chunks) {
    if (bytes > statementBytes) {
      yield rows;
      rows = [];
      bytes = 0;
    }
    rows.push(chunk);
    bytes += 2000 + 3 * chunk.content.length + 2 * (chunk.embedding?.length ?? 0);
  }
  yield rows;
}
