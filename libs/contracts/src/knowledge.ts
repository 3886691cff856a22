import { z } from 'zod';
import { failureSchema } from './errors.ts';
import { identitySchema } from './identity.ts';
import { defineBroadcast, defineQueue, defineRequest } from './subject.ts';

export const maxFileBytes = 10 * 1024 * 1024;
export const maxRetrieved = 100;

/** RuoYi's codes. */
export const documentStatus = { waiting: 0, parsing: 1, done: 2, failed: 3 } as const;

/** A chunk that a search found. */
export const passageSchema = z.object({
  id: z.string(),
  docId: z.string(),
  knowledgeId: z.string(),
  /** Its place in the document, from 0. */
  idx: z.int(),
  content: z.string(),
  sourceName: z.string(),
  page: z.int().nullable(),
  /** The headings above it, or its sheet. */
  section: z.string().nullable(),
  /** What the results are ordered by. */
  score: z.number(),
  /** The score and the place before reranking. */
  rawScore: z.number(),
  originalIndex: z.int(),
});
export type Passage = z.infer<typeof passageSchema>;

/** A passage that a run's model was given. The answer refers to it as `[number]`. */
export const citedPassageSchema = passageSchema.extend({ number: z.int(), cited: z.boolean() });
export type CitedPassage = z.infer<typeof citedPassageSchema>;

/** For one search, in place of the base's own settings. */
export const searchOverridesSchema = z.object({
  topK: z.int().min(1).max(maxRetrieved).nullish(),
  threshold: z.number().min(-1).max(1).nullish(),
  enableHybrid: z.boolean().nullish(),
  hybridAlpha: z.number().min(0).max(1).nullish(),
  enableRerank: z.boolean().nullish(),
  rerankModel: z.string().max(200).nullish(),
});
export type SearchOverrides = z.infer<typeof searchOverridesSchema>;

/** Searches one base. */
export const searchKnowledge = defineRequest({
  name: 'tallybus.rag.search',
  request: z.object({
    identity: identitySchema,
    /** An agent lends its bases to whoever may use it. */
    agentId: z.string().optional(),
    knowledgeId: z.string(),
    query: z.string(),
    overrides: searchOverridesSchema.default({}),
  }),
  reply: z.object({
    passages: z.array(passageSchema),
    /** Why the embedding or the rerank model took no part. */
    setback: failureSchema.optional(),
  }),
  idempotent: true,
});
export type SearchRequest = z.output<typeof searchKnowledge.request>;
export type SearchReply = z.output<typeof searchKnowledge.reply>;

/** What there is to do is in the document's row, so a repeated job does nothing. */
export const ingestionQueue = defineQueue({
  name: 'ingestion',
  job: z.object({ documentId: z.string() }),
});

/** Lets replicas catch up before the next search would make them. */
export const knowledgeChanged = defineBroadcast({
  name: 'tallybus.notice.knowledge',
  notice: z.object({ knowledgeId: z.string() }),
});
