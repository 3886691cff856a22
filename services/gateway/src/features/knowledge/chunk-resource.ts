import { createFieldError } from '@tallybus/contracts/errors';
import { recordId } from '@tallybus/contracts/ids';
import { knowledgeChunks, knowledgeDocuments } from '@tallybus/store/tables/knowledge';
import { eq, max, sql } from 'drizzle-orm';
import { z } from 'zod';
import type { Change } from '../../crud/change.ts';
import { nameField, remarkField } from '../../crud/fields.ts';
import { contains, equals } from '../../crud/listing.ts';
import { findRecord } from '../../crud/read.ts';
import { defineResource } from '../../crud/resource.ts';
import { buildReadableBaseCondition } from './access.ts';
import { maxChunkLength } from './base-resource.ts';
import { incrementKnowledgeRevision } from './changes.ts';
import { documentResource } from './document-resource.ts';

const { id, docId, knowledgeId, idx, content, createTime } = knowledgeChunks;

export const chunkResource = defineResource({
  name: 'chunk',
  path: '/system/fragment',
  permission: 'system:fragment',
  table: knowledgeChunks,
  // Not `content`, because the label is copied to the audit log.
  label: 'idx',
  visibleTo: (identity) => buildReadableBaseCondition(knowledgeId, identity),
  fields: z.object({ docId: recordId, content: nameField(maxChunkLength), remark: remarkField }),
  async prepare(chunk, context) {
    const { db, caller, existing } = context;
    if (existing && existing.docId !== chunk.docId) {
      throw createFieldError('docId', 'immutable', 'a chunk stays in its document.');
    }
    const document = await findRecord(db, documentResource, caller.identity, chunk.docId);
    await updateDocumentRevision(
      context,
      { ...chunk, knowledgeId: document.knowledgeId },
      existing ? 0 : 1,
    );
    if (existing) {
      return chunk.content === existing.content ? {} : { embedding: null, embeddingKey: null };
    }
    const [lastChunk] = await db
      .select({ idx: max(idx) })
      .from(knowledgeChunks)
      .where(eq(docId, document.id));
    return { knowledgeId: document.knowledgeId, idx: (lastChunk?.idx ?? -1) + 1 };
  },
  async beforeRemove(chunks, change) {
    for (const chunk of chunks) await updateDocumentRevision(change, chunk, -1);
  },
  shown: {
    fid: z.string().describe('The same as `id`'),
    knowledgeId: z.string(),
    idx: z.int(),
    page: z.int().nullable(),
    section: z.string().nullable(),
  },
  show: (chunk) => ({ fid: chunk.id }),
  filters: {
    docId: equals(docId, recordId),
    knowledgeId: equals(knowledgeId, recordId),
    content: contains(content),
  },
  sortable: { id, idx, createTime },
  order: { by: id },
});

async function updateDocumentRevision(
  change: Change,
  chunk: { docId: string; knowledgeId: string },
  chunkCountDelta: number,
): Promise<void> {
  const revision = await incrementKnowledgeRevision(change, chunk.knowledgeId);
  await change.db
    .update(knowledgeDocuments)
    .set({ revision, fragmentCount: sql`${knowledgeDocuments.fragmentCount} + ${chunkCountDelta}` })
    .where(eq(knowledgeDocuments.id, chunk.docId));
}
