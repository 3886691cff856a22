import { TallybusError } from '@tallybus/contracts/errors';
import { recordId } from '@tallybus/contracts/ids';
import { knowledgeBases, knowledgeDocuments } from '@tallybus/store/tables/knowledge';
import { eq } from 'drizzle-orm';
import { z } from 'zod';
import { nameField, remarkField } from '../../crud/fields.ts';
import { contains, equals } from '../../crud/listing.ts';
import { defineResource } from '../../crud/resource.ts';
import { buildReadableBaseCondition } from './access.ts';
import { incrementKnowledgeRevision } from './changes.ts';

const { id, knowledgeId, name, type, status, size, createTime } = knowledgeDocuments;

export const documentResource = defineResource({
  name: 'document',
  path: '/system/attach',
  permission: 'system:attach',
  table: knowledgeDocuments,
  label: 'name',
  visibleTo: (identity) => buildReadableBaseCondition(knowledgeId, identity),
  fields: z.object({ name: nameField(255), remark: remarkField }),
  async prepare(document, context) {
    const { existing } = context;
    if (!existing) {
      throw new TallybusError('invalid_request', 'Add a document with POST /system/attach/upload.');
    }
    const revision = await incrementKnowledgeRevision(context, existing.knowledgeId);
    // The document name is indexed, so a rename needs a new revision.
    return document.name === existing.name ? {} : { revision };
  },
  async beforeRemove(documents, change) {
    for (const baseId of new Set(documents.map((document) => document.knowledgeId))) {
      const lastRemoval = await incrementKnowledgeRevision(change, baseId);
      await change.db
        .update(knowledgeBases)
        .set({ lastRemoval })
        .where(eq(knowledgeBases.id, baseId));
    }
  },
  shown: {
    knowledgeId: z.string(),
    docId: z.string().describe('The same as `id`'),
    type: z.string(),
    size: z.int(),
    status: z.int().describe('0 waiting, 1 parsing, 2 done, 3 failed'),
    progress: z.int().describe('Per cent'),
    failureReason: z.string().nullable(),
    fragmentCount: z.int(),
  },
  // RuoYi's admin client displays `remark` but not `failureReason`.
  show: (document) => ({ docId: document.id, remark: document.remark ?? document.failureReason }),
  filters: {
    knowledgeId: equals(knowledgeId, recordId),
    name: contains(name),
    type: equals(type),
    status: equals(status, z.coerce.number().int()),
  },
  sortable: { id, name, type, status, size, createTime },
  order: { by: id },
});
