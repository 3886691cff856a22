import { setTimeout as sleep } from 'node:timers/promises';
import { requireSearchableBase } from '@tallybus/authorization/knowledge-access';
import type { SearchReply, SearchRequest } from '@tallybus/contracts/knowledge';
import type { KnowledgeBase } from '@tallybus/store/tables/knowledge';
import { getEmbedder } from '../embedder.ts';
import type { Rag } from '../rag.ts';
import type { BaseIndex } from './base-index.ts';
import { fuse, type Hit, relativeToBest } from './fuse.ts';
import type { Indexes } from './indexes.ts';
import { OptionalModels } from './optional-models.ts';
import { loadPassages } from './passages.ts';
import { rerankPassages } from './rerank-passages.ts';

const maxQueryLength = 2000;
const minCandidates = 40;
/** How long a search waits for new documents to be indexed before it goes on without them. */
const catchUpMs = 3000;

interface Settings {
  limit: number;
  candidates: number;
  threshold: number;
  hybrid: boolean;
  alpha: number;
  rerankModel: string | null;
}

/** Searches one base. A model that fails is left out, and the reply says why. */
export async function search(
  rag: Rag,
  indexes: Indexes,
  request: SearchRequest & { signal: AbortSignal },
): Promise<SearchReply> {
  const { store } = rag;
  const base = await requireSearchableBase(store, request);
  const query = request.query.slice(0, maxQueryLength).trim();
  if (!query || base.revision === 0) return { passages: [] };
  const settings = getSettings(base, request);
  const models = new OptionalModels(request.signal);

  const embedder = await models.attempt(() => getEmbedder(store, base));
  const index = indexes.of(base.id, embedder?.key);
  const [vectors] = await Promise.all([
    embedder && models.attempt((signal) => embedder.embed([query], signal)),
    catchUp(index, base),
  ]);
  const [given] = vectors ?? [];
  const vector = given && (await models.attempt(async () => index.comparable(given)));
  // The base has got another model meanwhile, or has been deleted.
  if (index.isDropped) return search(rag, indexes, request);
  const hits = await rank(index, { query, vector }, settings);

  const { limit, candidates, rerankModel: model } = settings;
  const passages = await loadPassages(store.db, hits.slice(0, model ? candidates : limit));
  const reranked = model
    ? await models.attempt((signal) =>
        rerankPassages(store, { base, model, query, passages, signal }),
      )
    : undefined;
  return { passages: (reranked ?? passages).slice(0, limit), setback: models.setback };
}

function getSettings(base: KnowledgeBase, { overrides }: SearchRequest): Settings {
  const limit = overrides.topK ?? base.retrieveLimit;
  const reranks = overrides.enableRerank ?? base.enableRerank === 1;
  return {
    limit,
    candidates: Math.max(limit, minCandidates),
    threshold: overrides.threshold ?? base.similarityThreshold,
    hybrid: overrides.enableHybrid ?? base.enableHybrid === 1,
    alpha: overrides.hybridAlpha ?? base.hybridAlpha,
    rerankModel: reranks ? overrides.rerankModel || base.rerankModel : null,
  };
}

async function catchUp(index: BaseIndex, { revision }: KnowledgeBase): Promise<void> {
  if (index.revision >= revision) return;
  const isBuilt = index.revision > 0;
  const reached = index.reach(revision);
  await (isBuilt ? Promise.race([reached, sleep(catchUpMs, null, { ref: false })]) : reached);
}

async function rank(
  index: BaseIndex,
  { query, vector }: { query: string; vector?: Float32Array },
  { hybrid, alpha, threshold, candidates: limit }: Settings,
): Promise<Hit[]> {
  // Chunks that wait for their vectors can be found only by their words.
  const text = hybrid || !vector || !index.hasAllVectors ? query : undefined;
  const { byText, byVector } = await index.search({ text, vector, limit });
  if (!vector) return relativeToBest(byText);
  const similar = byVector
    .filter(({ score }) => score >= threshold)
    .map(({ id, score }) => ({ id, score: Math.min(score, 1) }));
  if (!text) return similar;
  const weight = alpha === 1 && !index.hasAllVectors ? 0.5 : alpha;
  return fuse([
    { hits: byText, weight: 1 - weight },
    { hits: similar, weight },
  ]);
}
