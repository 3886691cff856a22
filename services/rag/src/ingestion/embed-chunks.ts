import { knowledgeChunks } from '@tallybus/store/tables/knowledge';
import { and, eq, isNull, ne, or } from 'drizzle-orm';
import { batches } from '../batches.ts';
import type { Chunk } from '../documents/chunk-blocks.ts';
import type { Embedder } from '../embedder.ts';
import { toBytes } from '../vector-bytes.ts';
import type { Ingestion } from './ingestion.ts';

const batchSize = 128;

/** Gives each batch of chunks with its vectors, which are as long as the base's others. */
export async function* embedInBatches<Item extends Pick<Chunk, 'content' | 'section'>>(
  ingestion: Ingestion,
  embedder: Embedder,
  chunks: Item[],
): AsyncGenerator<(Item & { embedding?: Buffer; embeddingKey: string })[]> {
  let dimensions = await storedDimensions(ingestion, embedder);
  let embedded = 0;
  for (const batch of batches(chunks, batchSize)) {
    await ingestion.report(10 + (85 * embedded) / chunks.length);
    const vectors = await embedder.embed(batch.map(embeddedText), ingestion.signal, dimensions);
    dimensions = vectors[0]?.length;
    embedded += batch.length;
    const bytes = vectors.map(toBytes);
    yield batch.map((chunk, at) => ({
      ...chunk,
      embedding: bytes[at],
      embeddingKey: embedder.key,
    }));
  }
}

/** Embeds the stored chunks that the base's model has not. A worker that takes over resumes. */
export async function embedStoredChunks(ingestion: Ingestion, embedder?: Embedder): Promise<void> {
  const { id, content, section, docId, embeddingKey } = knowledgeChunks;
  if (embedder) {
    const stale = or(isNull(embeddingKey), ne(embeddingKey, embedder.key));
    const chunks = await ingestion.db
      .select({ id, content, section })
      .from(knowledgeChunks)
      .where(and(eq(docId, ingestion.document.id), stale));
    for await (const batch of embedInBatches(ingestion, embedder, chunks)) {
      await ingestion.write(async (transaction) => {
        for (const chunk of batch) {
          await transaction
            .update(knowledgeChunks)
            .set({ embedding: chunk.embedding, embeddingKey: chunk.embeddingKey })

            // A chunk that was edited meanwhile needs another vector.
            .where(and(eq(id, chunk.id), eq(content, chunk.content)));
        }
      });
    }
  }
  await ingestion.finish();
}

/** The first chunk of a section already starts with its heading. */
function embeddedText({ content, section }: Pick<Chunk, 'content' | 'section'>): string {
  return section && !content.startsWith(section) ? `${section}\n\n${content}` : content;
}

async function storedDimensions(
  { db, base, document }: Ingestion,
  { key }: Embedder,
): Promise<number | undefined> {
  const { knowledgeId, embeddingKey, embedding, docId } = knowledgeChunks;
  // A document that is parsed again loses its own vectors, so they set no length.
  const kept = document.task === 'parse' ? ne(docId, document.id) : undefined;
  const [stored] = await db
    .select({ embedding })
    .from(knowledgeChunks)
    .where(and(eq(knowledgeId, base.id), eq(embeddingKey, key), kept))
    .limit(1);
  return stored?.embedding ? stored.embedding.length / Float32Array.BYTES_PER_ELEMENT : undefined;
}
