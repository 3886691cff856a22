import { ingestionQueue, knowledgeChanged } from '@tallybus/contracts/knowledge';
import { nextRevision, requestIngestion } from '@tallybus/store/knowledge-changes';
import type { Change } from '../../crud/change.ts';
import { requireWritable } from './access.ts';

export function broadcastKnowledgeChange(
  { gateway, afterCommit }: Change,
  knowledgeId: string,
): void {
  afterCommit(() => gateway.bus.notify(knowledgeChanged, { knowledgeId }));
}

/** Authorizes a change to a base's indexed content, and returns the new revision. */
export async function incrementKnowledgeRevision(
  change: Change,
  knowledgeId: string,
): Promise<number> {
  await requireWritable(change, knowledgeId);
  broadcastKnowledgeChange(change, knowledgeId);
  return nextRevision(change.db, knowledgeId);
}

/** The request is stored in the transaction, so the rag service's sweep recovers lost jobs. */
export async function submitIngestion(
  { db, gateway, afterCommit }: Change,
  documentIds: string[],
  task: 'parse' | 'embed',
): Promise<void> {
  if (documentIds.length === 0) return;
  await requestIngestion(db, documentIds, task);
  afterCommit(async () => {
    const jobs = await gateway.bus.openQueue(ingestionQueue);
    for (const documentId of documentIds) await jobs.publish(documentId, { documentId });
  });
}
