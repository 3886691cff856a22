import { z } from 'zod';
import { createModelError } from './api-errors.ts';
import { replacePathSuffix } from './endpoint-url.ts';
import { createJsonReader } from './json-reader.ts';
import { inModelSpan, type Route } from './model-span.ts';
import { fetchJson, type ModelCall, sendRequest } from './transport.ts';

export interface RerankOptions extends ModelCall {
  query: string;
  documents: string[];
  /** How many to keep; by default all. */
  top?: number;
}

export interface Ranked {
  /** The document's index in the request. */
  index: number;
  score: number;
}

const ranking = z.array(z.object({ index: z.int().nonnegative(), relevance_score: z.number() }));
const rerankReply = z.union([
  z.object({ results: ranking }).transform(({ results }) => results),
  z.object({ data: ranking }).transform(({ data }) => data),
]);

/** Alibaba serves reranking under another prefix than chat and embeddings. */
function getRerankUrl({ baseUrl }: Route): URL {
  const alibabaPrefix = /\/compatible-(mode|api)\/v1$/;
  return alibabaPrefix.test(baseUrl.pathname)
    ? replacePathSuffix(baseUrl, alibabaPrefix, '/compatible-api/v1/reranks')
    : replacePathSuffix(baseUrl, /$/, '/rerank');
}

/** Scores documents against a query at a Cohere-style `/rerank` endpoint; the best comes first. */
export async function rerank(options: RerankOptions): Promise<Ranked[]> {
  const { endpoint, query, documents, top } = options;
  if (documents.length === 0) return [];
  return inModelSpan('rerank', endpoint, async (route) => {
    const results = await sendRequest(options, route, {
      send: (connection) =>
        fetchJson(connection, getRerankUrl(route), {
          ...endpoint.extraBody,
          model: endpoint.name,
          query,
          documents,
        }),
      createReader: () => createJsonReader(rerankReply),
    });
    const indexes = new Set(results.map(({ index }) => index));
    if (indexes.size < results.length || results.some(({ index }) => index >= documents.length)) {
      throw createModelError(`The model ${endpoint.name} ranked documents that it was not given.`);
    }
    return results
      .map(({ index, relevance_score: score }) => ({ index, score }))
      .sort((a, b) => b.score - a.score)
      .slice(0, top);
  });
}
