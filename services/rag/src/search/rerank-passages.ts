import type { Passage } from '@tallybus/contracts/knowledge';
import { knowledgeModel } from '@tallybus/store/knowledge-models';
import type { Store } from '@tallybus/store/store';
import type { KnowledgeBase } from '@tallybus/store/tables/knowledge';

interface Reranking {
  base: KnowledgeBase;
  model: string;
  query: string;
  passages: Passage[];
  signal: AbortSignal;
}

export async function rerankPassages(store: Store, reranking: Reranking): Promise<Passage[]> {
  const { base, model, query, passages, signal } = reranking;
  const { rerank } = await import('@tallybus/model/rerank');
  const ranked = await rerank({
    endpoint: await knowledgeModel(await store.configuration(base.tenantId), model),
    openSecret: (sealed) => store.secrets.open(sealed),
    query,
    documents: passages.map(({ content }) => content),
    top: base.rerankTopN ?? undefined,
    signal,
  });
  return ranked.flatMap(({ index, score }) => {
    const passage = passages[index];
    return passage && score >= (base.rerankScoreThreshold ?? score) ? [{ ...passage, score }] : [];
  });
}
