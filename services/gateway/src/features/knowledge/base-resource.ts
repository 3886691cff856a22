import { buildReadableCondition } from '@tallybus/authorization/knowledge-access';
import { createFieldError } from '@tallybus/contracts/errors';
import { maxRetrieved } from '@tallybus/contracts/knowledge';
import { knowledgeBases, knowledgeDocuments } from '@tallybus/store/tables/knowledge';
import { models } from '@tallybus/store/tables/models';
import { and, eq, gt, isNotNull, ne, or } from 'drizzle-orm';
import { z } from 'zod';
import type { Change } from '../../crud/change.ts';
import { digitBooleanField, nameField, remarkField } from '../../crud/fields.ts';
import { contains, equals } from '../../crud/listing.ts';
import { defineResource } from '../../crud/resource.ts';
import { requireWritable } from './access.ts';
import { broadcastKnowledgeChange, submitIngestion } from './changes.ts';

export const maxChunkLength = 16_000;

const { id, name, description, share, embeddingModel, createTime, updateTime } = knowledgeBases;
const flagField = digitBooleanField.transform(Number).pipe(z.int());
const modelNameReference = {
  table: models,
  by: models.modelName,
  where: ne(models.category, 'chat'),
};

/** RuoYi's form sends an unset field as an empty string. */
function createOptionalTextField(maxLength: number): z.ZodType<string | undefined> {
  return z.preprocess((text) => text || undefined, z.string().max(maxLength).optional()).optional();
}

export const knowledgeBaseResource = defineResource({
  name: 'knowledge base',
  path: '/system/info',
  permission: 'system:info',
  table: knowledgeBases,
  label: 'name',
  visibleTo: ({ userId }) => buildReadableCondition(userId),
  fields: z.object({
    name: nameField(200),
    description: z.string().max(1000).optional(),
    share: flagField.default(0).describe('1 lets everyone in the tenant read it'),
    separator: createOptionalTextField(50).describe('Ends a chunk wherever it occurs'),
    textBlockSize: z.int().min(20).max(maxChunkLength).default(1000),
    overlapChar: z.int().min(0).optional().describe('By default 50, or less for small chunks'),
    retrieveLimit: z.int().min(1).max(maxRetrieved).default(10),
    similarityThreshold: z.number().min(-1).max(1).default(0.5).describe('The least cosine'),
    embeddingModel: createOptionalTextField(200).describe(
      "A model's name; without one, full text alone",
    ),
    enableHybrid: flagField.default(1),
    hybridAlpha: z.number().min(0).max(1).default(0.5).describe('The weight of the vectors'),
    enableRerank: flagField.default(0),
    rerankModel: createOptionalTextField(200),
    rerankTopN: z.int().min(1).max(maxRetrieved).optional(),
    rerankScoreThreshold: z.number().optional(),
    remark: remarkField,
  }),
  references: [
    { ...modelNameReference, field: 'embeddingModel', noun: 'embedding model' },
    { ...modelNameReference, field: 'rerankModel', noun: 'rerank model' },
  ],
  async prepare(base, context) {
    const { existing, caller } = context;
    const { overlapChar = Math.min(50, Math.floor(base.textBlockSize / 4)) } = base;
    if (existing) await requireWritable(context, existing.id);
    if (overlapChar >= base.textBlockSize) {
      throw createFieldError('overlapChar', 'too_big', 'must be less than textBlockSize.', {
        maximum: base.textBlockSize,
        inclusive: false,
      });
    }
    if (base.enableRerank && !base.rerankModel) {
      throw createFieldError('rerankModel', 'required', 'required with enableRerank.');
    }
    return { overlapChar, userId: existing?.userId ?? caller.identity.userId };
  },
  async afterSave(baseId, context) {
    const previousModel = context.existing?.embeddingModel ?? '';
    const hasNewModel = and(eq(id, baseId), ne(embeddingModel, previousModel));
    if (await context.db.$count(knowledgeBases, hasNewModel))
      await reembedDocuments(context, baseId);
    broadcastKnowledgeChange(context, baseId);
  },
  async beforeRemove(bases, change) {
    for (const base of bases) {
      await requireWritable(change, base.id);
      broadcastKnowledgeChange(change, base.id);
    }
  },
  shown: { userId: z.string(), documentCount: z.int() },
  show: async (base, { configuration: { db } }) => ({
    documentCount: await db.$count(knowledgeDocuments, eq(knowledgeDocuments.knowledgeId, base.id)),
  }),
  filters: {
    name: contains(name),
    description: contains(description),
    share: equals(share, flagField),
  },
  sortable: { id, name, share, createTime, updateTime },
  order: { by: id },
});

async function reembedDocuments(change: Change, baseId: string): Promise<void> {
  const { knowledgeId, fragmentCount, task } = knowledgeDocuments;
  const documents = await change.db
    .select({ id: knowledgeDocuments.id })
    .from(knowledgeDocuments)
    .where(and(eq(knowledgeId, baseId), or(gt(fragmentCount, 0), isNotNull(task))));
  const ids = documents.map((document) => document.id);
  await submitIngestion(change, ids, 'embed');
}
