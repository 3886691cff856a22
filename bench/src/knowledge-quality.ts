// Full-text retrieval on a labelled corpus, through the public API, with default settings.
// Arguments: DOCS.jsonl ({id, title, text}) QUERIES.jsonl ({question, qrels}) [--no-titles]
import { parseArgs } from 'node:util';
import { startTestStack } from '@tallybus/cli/test-stack';
import setUp from '@tallybus/testing/global-set-up';
import { KnowledgeApi } from '@tallybus/testing/knowledge-api';
import { readJsonLines } from './json-lines.ts';

interface Query {
  question: string;
  qrels: Record<string, number>;
}

function gain(relevances: number[]): number {
  return relevances.slice(0, 10).reduce((sum, value, at) => sum + value / Math.log2(at + 2), 0);
}

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { 'no-titles': { type: 'boolean' } },
});
const documents = readJsonLines<{ id: string; title: string; text: string }>(positionals[0]);
const queries = readJsonLines<Query>(positionals[1]);

const tearDown = await setUp();
const stack = await startTestStack();
try {
  const base = await KnowledgeApi.create(stack.client);
  const corpusIds = new Map<string, string>();
  let refused = 0;
  for (const { id, title, text } of documents) {
    // The file's name is searched too, so it must not give the id away.
    await base.upload('_.txt', values['no-titles'] ? text : `${title}\n\n${text}`).then(
      (docId) => corpusIds.set(docId, id),
      () => refused++,
    );
  }
  const stored = await base.settled(500);

  let [ndcg, firstRight] = [0, 0];
  for (const { question, qrels } of queries) {
    const passages = await base.search(question, { topK: 30 });
    const ranked = [...new Set(passages.map(({ docId }) => corpusIds.get(docId) ?? ''))];
    const relevances = ranked.map((id) => qrels[id] ?? 0);
    ndcg += gain(relevances) / (gain(Object.values(qrels).sort((a, b) => b - a)) || 1);
    firstRight += relevances[0] ? 1 : 0;
  }
  console.table({
    documents: documents.length,
    'refused or failed': refused + stored.filter(({ failureReason }) => failureReason).length,
    chunks: stored.reduce((sum, { fragmentCount }) => sum + fragmentCount, 0),
    queries: queries.length,
    'nDCG@10': Number((ndcg / queries.length).toFixed(4)),
    'first is relevant': Number((firstRight / queries.length).toFixed(4)),
  });
} finally {
  await stack.stop();
  await tearDown();
}
