import { createHash } from 'node:crypto';
import { knowledgeModel } from '@tallybus/store/knowledge-models';
import type { Store } from '@tallybus/store/store';
import type { KnowledgeBase } from '@tallybus/store/tables/knowledge';

export interface Embedder {
  /** Changes with anything that would change the vectors, but not with the model's API key. */
  key: string;
  embed(texts: string[], signal: AbortSignal, dimensions?: number): Promise<Float32Array[]>;
}

/** Kept, since even a module that is loaded already is resolved anew by each `import()`. */
let embeddings: Promise<typeof import('@tallybus/model/embeddings')> | undefined;

/** Undefined for a base that is searched by full text alone. */
export async function getEmbedder(
  store: Store,
  base: KnowledgeBase,
): Promise<Embedder | undefined> {
  if (!base.embeddingModel) return undefined;
  const configuration = await store.configuration(base.tenantId);
  const endpoint = await knowledgeModel(configuration, base.embeddingModel);
  embeddings ??= import('@tallybus/model/embeddings');
  const { embed } = await embeddings;
  const openSecret = (sealed: string): string => store.secrets.open(sealed);
  const identity = JSON.stringify([endpoint.name, endpoint.url, endpoint.extraBody]);
  return {
    key: createHash('sha256').update(identity).digest('hex').slice(0, 32),
    embed: (texts, signal, dimensions) =>
      embed({ endpoint, openSecret, texts, signal, dimensions }),
  };
}
