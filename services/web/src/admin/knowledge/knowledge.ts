import type { ChunkRecord, DocumentRecord, KnowledgeBaseRecord } from '@tallybus/gateway/api-types';
import { BookOpen, FileText, TextQuote } from 'lucide-react';
import type { Kind } from '../records/kind.ts';
import { useChunkTexts, useDocumentTexts } from './document-texts.ts';
import { useBaseTexts } from './texts.ts';

export type KnowledgeBase = KnowledgeBaseRecord;

export const knowledgeBases: Kind<KnowledgeBase> = {
  path: '/system/info',
  permission: 'system:info',
  page: '/admin/knowledge',
  icon: BookOpen,
  label: 'name',
  blank: {
    textBlockSize: 1000,
    retrieveLimit: 10,
    similarityThreshold: 0.5,
    enableHybrid: 1,
    hybridAlpha: 0.5,
  },
  useTexts: useBaseTexts,
};

export const documentStates = ['waiting', 'parsing', 'done', 'failed'] as const;

export type KnowledgeDocument = DocumentRecord & {
  /** An index into `documentStates`. */
  status: 0 | 1 | 2 | 3;
};

export const documents: Kind<KnowledgeDocument> = {
  path: '/system/attach',
  permission: 'system:attach',
  page: '/admin/knowledge/documents',
  icon: FileText,
  label: 'name',
  blank: {},
  useTexts: useDocumentTexts,
};

export type Chunk = ChunkRecord;

export const chunks: Kind<Chunk> = {
  path: '/system/fragment',
  permission: 'system:fragment',
  page: '/admin/knowledge/chunks',
  icon: TextQuote,
  label: 'content',
  blank: {},
  useTexts: useChunkTexts,
};

export function placeInDocument({
  idx,
  page,
  section,
}: Pick<Chunk, 'idx' | 'page' | 'section'>): string {
  const t = useChunkTexts.current();
  return [t.chunk(idx + 1), page && t.page(page), section].filter(Boolean).join(' · ');
}
