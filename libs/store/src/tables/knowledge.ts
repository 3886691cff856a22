import {
  char,
  customType,
  double,
  index,
  int,
  mysqlEnum,
  mysqlTable,
  primaryKey,
  text,
  tinyint,
  uniqueIndex,
  varchar,
} from 'drizzle-orm/mysql-core';
import { exactText, reference, tenantRecord } from '../columns.ts';

const bytes = customType<{ data: Buffer }>({ dataType: () => 'mediumblob' });

export const knowledgeBases = mysqlTable(
  'knowledge_bases',
  {
    ...tenantRecord,
    userId: reference().notNull(),
    name: varchar({ length: 200 }).notNull(),
    description: varchar({ length: 1000 }),
    /** 1 lets everyone in the tenant read it. */
    share: tinyint().notNull().default(0),
    separator: varchar({ length: 50 }),
    textBlockSize: int().notNull().default(1000),
    overlapChar: int().notNull().default(50),
    retrieveLimit: int().notNull().default(10),
    similarityThreshold: double().notNull().default(0.5),
    embeddingModel: varchar({ length: 200 }),
    enableHybrid: tinyint().notNull().default(1),
    hybridAlpha: double().notNull().default(0.5),
    enableRerank: tinyint().notNull().default(0),
    rerankModel: varchar({ length: 200 }),
    rerankTopN: int(),
    rerankScoreThreshold: double(),
    remark: varchar({ length: 500 }),
    /** Raised with every change to the base's chunks. An index knows the one that it has reached. */
    revision: int().notNull().default(0),
    /** The revision at which a document was last deleted. */
    lastRemoval: int().notNull().default(0),
  },
  (table) => [index('knowledge_bases_owner').on(table.tenantId, table.userId)],
);
export type KnowledgeBase = typeof knowledgeBases.$inferSelect;

export const knowledgeDocuments = mysqlTable(
  'knowledge_documents',
  {
    ...tenantRecord,
    knowledgeId: reference()
      .notNull()
      .references(() => knowledgeBases.id, { onDelete: 'cascade' }),
    name: varchar({ length: 255 }).notNull(),
    /** The file's suffix, in lower case. */
    type: varchar({ length: 20 }).notNull(),
    size: int().notNull(),
    sha256: char({ length: 64 }).notNull(),
    status: tinyint().notNull().default(0),
    /** Per cent. */
    progress: tinyint().notNull().default(0),
    failureReason: varchar({ length: 1000 }),
    fragmentCount: int().notNull().default(0),
    remark: varchar({ length: 500 }),
    /** Work that was asked for and is not done yet. */
    task: mysqlEnum(['parse', 'embed']),
    /** Raised with every request for work, so that a worker on an older one stores nothing. */
    ticket: int().notNull().default(0),
    /** The base's revision when this document's chunks last changed. */
    revision: int().notNull().default(0),
  },
  (table) => [
    uniqueIndex('knowledge_documents_content').on(table.knowledgeId, table.sha256),
    index('knowledge_documents_revision').on(table.knowledgeId, table.revision),
    index('knowledge_documents_task').on(table.task),
  ],
);
export type KnowledgeDocument = typeof knowledgeDocuments.$inferSelect;

/** An uploaded file, in parts that fit the smallest usual `max_allowed_packet`. */
export const knowledgeFiles = mysqlTable(
  'knowledge_files',
  {
    documentId: reference()
      .notNull()
      .references(() => knowledgeDocuments.id, { onDelete: 'cascade' }),
    part: int().notNull(),
    bytes: bytes().notNull(),
  },
  (table) => [primaryKey({ columns: [table.documentId, table.part] })],
);

export const knowledgeChunks = mysqlTable(
  'knowledge_chunks',
  {
    ...tenantRecord,
    knowledgeId: reference().notNull(),
    docId: reference()
      .notNull()
      .references(() => knowledgeDocuments.id, { onDelete: 'cascade' }),
    idx: int().notNull(),
    content: text().notNull(),
    page: int(),
    section: varchar({ length: 500 }),
    remark: varchar({ length: 500 }),
    /** 32-bit floats, exactly as the model gave them. */
    embedding: bytes(),
    /** Names the model that made `embedding`. Vectors with different keys are never compared. */
    embeddingKey: exactText({ length: 32 }),
  },
  (table) => [
    index('knowledge_chunks_order').on(table.docId, table.idx),
    index('knowledge_chunks_embedding').on(table.knowledgeId, table.embeddingKey),
  ],
);
